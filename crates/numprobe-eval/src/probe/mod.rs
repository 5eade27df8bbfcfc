//! The main job: ask a model about items and their variants, and store what comes of it.
//!
//! A run passes over the items three times: to find the prompts without a reply, to ask those,
//! and to judge. So only the replies cost anything, and everything else is made again from them.

mod grade;
mod job;
mod listing;
mod preview;
mod select;

use std::path::{Path, PathBuf};

use numprobe_core::answerer::Reply;
use numprobe_core::data::{Item, check_length};
use numprobe_core::{Error, Result};

use self::grade::Grader;
use self::job::{Job, Slot};
pub(crate) use self::listing::{Row, each_request};
pub use self::preview::Preview;
use crate::compare::Tally;
use crate::model::Model;
use crate::progress::{Event, Watch};
use crate::prompt::Prompt;
use crate::report;
use crate::results::Results;
use crate::run::{self, FORMAT, Folder, Log, Manifest, Replies, Run, Settings, Source};

pub struct Probe {
    /// What the user calls the dataset.
    pub data: String,
    /// All of it: the sample and the shard are taken here.
    pub items: Vec<Item>,
    pub model: Model,
    pub prompt: Prompt,
    pub settings: Settings,
    /// The run folder. By default, one under `numprobe-runs` that the same probe finds again.
    pub out: Option<PathBuf>,
    /// Other runs of the same model, whose replies are taken instead of asking.
    pub reuse: Vec<PathBuf>,
}

pub struct Finished {
    pub run: Run,
    pub results: Results,
}

impl Probe {
    /// Asks what has no reply yet, and writes the run folder. After an error, the same probe
    /// carries on from the replies that were kept.
    pub fn run(mut self, watch: Watch) -> Result<Finished> {
        let (manifest, path) = self.prepare()?;
        let lent = self.lent_replies(&manifest)?;
        let (folder, mut log) = Folder::open(&path, &manifest)?;
        for caution in self.cautions(&log.replies) {
            watch(Event::Warning(&caution))?;
        }
        let job = Job::new(&self.items, &self.prompt, &manifest.settings);
        let (missing, answered) = find_missing(&job, &mut log, &lent, self.model.recorded)?;
        watch(Event::Planned { requests: missing.len(), answered, folder: Some(&path) })?;
        let asked = ask(&job, &missing, &mut self.model, &mut log, watch).and_then(|()| log.sync());
        asked.map_err(|cause| with_what_is_kept(cause, &log.replies, &path))?;
        watch(Event::Answered)?;
        let results = grade(&job, &log.replies, &folder, &manifest.settings)?;
        let run = Run { manifest, folders: vec![path] };
        report::write_into_folder(&run)?;
        Ok(Finished { run, results })
    }

    /// Counts what [`run`](Self::run) would ask, without a model and without writing anything.
    pub fn dry_run(mut self) -> Result<Preview> {
        let (manifest, path) = self.prepare()?;
        let mut stored = self.lent_replies(&manifest)?;
        stored.extend(run::earlier_replies(&path, &manifest)?);
        Preview::new(&Job::new(&self.items, &self.prompt, &manifest.settings), path, &stored)
    }

    /// Narrows the items to this run's, and says what the run is and where it goes.
    fn prepare(&mut self) -> Result<(Manifest, PathBuf)> {
        let hash = select::hash(&self.items);
        let manifest = Manifest {
            format: FORMAT,
            version: env!("CARGO_PKG_VERSION").to_owned(),
            data: Source { name: self.data.clone(), hash, items: self.items.len() },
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
        self.reuse.iter().map(|other| run::lent_replies(other, manifest)).collect()
    }
}

/// The requests to ask, and the number of the others. Replies that other runs lend are copied.
fn find_missing(
    job: &Job,
    log: &mut Log,
    lent: &[Replies],
    again: bool,
) -> Result<(Vec<Slot>, usize)> {
    let (mut missing, mut answered) = (Vec::new(), 0);
    job.each_distinct(|slot, key, request| {
        if !log.replies.is_settled(key)
            && let Some(lender) = lent.iter().find(|other| other.is_settled(key))
            && let Some(reply) = lender.get(&request.id)?
        {
            log.append(&request.id, reply)?;
        }
        if log.replies.is_settled(key) && !again {
            answered += 1;
        } else {
            missing.push(slot);
        }
        Ok(())
    })?;
    Ok((missing, answered))
}

fn ask(job: &Job, missing: &[Slot], model: &mut Model, log: &mut Log, watch: Watch) -> Result<()> {
    model.answerer.answer_batches(&mut job.batches(missing), &mut |id, reply| {
        check_size(&reply).map_err(|cause| cause.at(format_args!("request {id}")))?;
        match (log.replies.get(id)?, &reply) {
            (Some(stored), _) if stored == reply => {}
            (None | Some(Reply::Failed(_) | Reply::Overflow(_)), _) => {
                log.append(id, reply.clone())?
            }
            // A file of replies may have lost lines since, but it may not contradict itself.
            (Some(_), Reply::Failed(_) | Reply::Overflow(_)) => return watch(Event::Replied(None)),
            (Some(_), _) => {
                return Err(Error::new(format_args!(
                    "{} now gives another reply to request {id} than it gave this run: \
                     choose another --out, so that the two are not mixed",
                    model.identity.name
                )));
            }
        }
        watch(Event::Replied(Some(&reply)))
    })
}

fn check_size(reply: &Reply) -> Result<()> {
    match reply {
        Reply::Answer(spans) => check_length("reply", spans.iter().map(String::len).sum()),
        Reply::CutOff(text) => check_length("reply", text.len()),
        _ => Ok(()),
    }
}

fn with_what_is_kept(cause: Error, replies: &Replies, folder: &Path) -> Error {
    if !replies.any_settled() {
        return cause;
    }
    Error::new(format_args!("{cause}\nThe replies so far are kept in {}.", folder.display()))
}

fn grade(job: &Job, replies: &Replies, folder: &Folder, settings: &Settings) -> Result<Results> {
    let grader = Grader { job, replies };
    let mut tally = Tally::new(settings);
    folder.write_outcomes(job.map_items(|item| grader.record(item)).map(|records| {
        let records = records?;
        records.iter().try_for_each(|record| tally.add(record))?;
        Ok(records)
    }))?;
    let results = tally.finish();
    folder.write_results(&results)?;
    Ok(results)
}
