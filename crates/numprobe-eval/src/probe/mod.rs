//! The main job: ask a model about items and their variants, and store what comes of it.
//!
//! A run passes over the items three times: to find the prompts without a reply, to ask those,
//! and, close behind, to judge. Only the replies cost anything: the rest is made again from them.

mod ask;
mod grade;
mod job;
mod listing;
mod preview;
mod select;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use numprobe_core::data::Item;
use numprobe_core::{Error, Result};

use self::ask::Asking;
use self::job::{Job, Slot};
pub(crate) use self::listing::{Row, each_request};
pub use self::preview::Preview;
use crate::model::{Again, Model};
use crate::progress::{Event, Watch};
use crate::prompt::Prompt;
use crate::report;
use crate::results::Results;
use crate::run::{self, FORMAT, Folder, Log, Manifest, Replies, Run, Settings, Source};

pub struct Probe<'a> {
    /// What the user calls the dataset.
    pub data: String,
    /// The flags that it was read with.
    pub reading: BTreeMap<String, String>,
    /// All of it: the sample and the shard are taken here.
    pub items: Vec<Item>,
    pub model: Model<'a>,
    pub prompt: Prompt,
    pub settings: Settings,
    /// The run folder. By default, one under `numprobe-runs` that the same probe finds again.
    pub out: Option<PathBuf>,
    /// Other runs of the same model, whose replies are taken instead of asking.
    pub reuse: Vec<PathBuf>,
}

pub struct Finished {
    pub folder: PathBuf,
    pub results: Results,
}

impl Probe<'_> {
    /// Asks what has no reply yet, and writes the run folder. After an error, the same probe
    /// carries on from the replies that were kept.
    pub fn run(mut self, watch: Watch) -> Result<Finished> {
        let (manifest, path) = self.prepare()?;
        let lent = self.lent_replies(&manifest)?;
        let (folder, mut log) = Folder::open(&path, &manifest)?;
        for caution in self.cautions(&log.replies) {
            watch(Event::Warning(&caution))?;
        }
        let job = Job::new(&self.items, &self.prompt, &manifest.settings)?;
        let (missing, answered) = find_missing(&job, &mut log, &lent, self.model.again)?;
        watch(Event::Planned { requests: missing.len(), answered, folder: Some(&path) })?;
        let results = Asking { job: &job, missing: &missing, folder: &folder }
            .run(&mut self.model, &mut log, watch)
            .map_err(|cause| with_what_is_kept(cause, &log.replies, &path))?;
        report::write_into_folder(&Run { manifest, folders: vec![path.clone()] })?;
        Ok(Finished { folder: path, results })
    }

    /// Counts what [`run`](Self::run) would ask, without a model and without writing anything.
    pub fn dry_run(mut self) -> Result<Preview> {
        let (manifest, path) = self.prepare()?;
        let mut stored = self.lent_replies(&manifest)?;
        stored.extend(run::earlier_replies(&path, &manifest)?);
        let job = Job::new(&self.items, &self.prompt, &manifest.settings)?;
        Preview::new(&job, path, &stored, self.model.again)
    }

    /// Narrows the items to this run's, and says what the run is and where it goes.
    fn prepare(&mut self) -> Result<(Manifest, PathBuf)> {
        let (name, reading) = (self.data.clone(), self.reading.clone());
        let hash = select::hash(&self.items);
        let manifest = Manifest {
            format: FORMAT,
            version: env!("CARGO_PKG_VERSION").to_owned(),
            data: Source { name, reading, hash, items: self.items.len() },
            model: self.model.identity.clone(),
            prompt: self.prompt.source().clone(),
            settings: self.settings.checked()?,
        };
        self.items = select::select(std::mem::take(&mut self.items), &manifest.settings);
        let path = self.out.take().unwrap_or_else(|| run::default_folder(&manifest));
        Ok((manifest, path))
    }

    fn cautions(&self, replies: &Replies) -> impl Iterator<Item = String> {
        let examples = &self.prompt.source().examples;
        let is_shown = |item: &&Item| {
            examples
                .iter()
                .any(|shot| shot.question == item.question && *shot.passage == *item.passage)
        };
        let counts = [
            (replies.damaged, "lines of replies.jsonl are damaged, and count as never asked"),
            (
                self.items.iter().filter(is_shown).count(),
                "items are also examples, so their prompts give the answer away",
            ),
        ];
        counts
            .into_iter()
            .filter(|(count, _)| *count > 0)
            .map(|(count, what)| format!("{count} {what}"))
    }

    fn lent_replies(&self, manifest: &Manifest) -> Result<Vec<Replies>> {
        self.reuse.iter().map(|other| run::lent_replies(other, &manifest.model)).collect()
    }
}

/// The requests to ask, and the number of the others. Replies that other runs lend are copied.
fn find_missing(
    job: &Job,
    log: &mut Log,
    lent: &[Replies],
    again: Again,
) -> Result<(Vec<Slot>, usize)> {
    let (mut missing, mut answered) = (Vec::new(), 0);
    job.each_distinct(|slot, request| {
        let is_settled = |replies: &Replies| replies.is_settled(slot.key, again);
        if !is_settled(&log.replies)
            && let Some(lender) = lent.iter().find(|other| is_settled(other))
            && let Some(reply) = lender.get(&request.id)?
        {
            log.append(&request.id, reply)?;
        }
        if is_settled(&log.replies) && again != Again::Everything {
            answered += 1;
        } else {
            missing.push(slot);
        }
        Ok(())
    })?;
    Ok((missing, answered))
}

fn with_what_is_kept(cause: Error, replies: &Replies, folder: &Path) -> Error {
    if !replies.any_settled() {
        return cause;
    }
    Error::new(format_args!("{cause}\nThe replies so far are kept in {}.", folder.display()))
}
