//! The main job.

use std::fmt;
use std::num::NonZeroUsize;
use std::path::PathBuf;

use numprobe_core::answerer::go_on;
use numprobe_eval::probe::{Finished, Probe};
use numprobe_eval::progress::{Event, Progress};
use numprobe_eval::prompt::{Example, Prompt, PromptSource};
use numprobe_eval::results;
use numprobe_eval::run::{REPORT, Settings};
use serde::{Serialize, Serializer};

use crate::data::parse_given;
use crate::{Comparison, Data, Error, Model, Result, Stop};

/// For [`probe`]. The defaults are the command's.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct ProbeOptions {
    /// Such as `add:100` and `digits:+2`.
    pub perturbations: Vec<String>,
    /// How numbers are written for the model, such as `original` and `e-digit`. If empty: `original`,
    /// or the form that a `run:` model was trained in.
    pub forms: Vec<String>,
    /// `derived` or `paper`.
    pub gold: String,
    /// Decides the sample and the random perturbations.
    pub seed: u64,
    /// The draws of each random perturbation.
    pub repeats: usize,
    /// The size of a seeded sample of the items.
    pub limit: Option<usize>,
    /// One part of the items, such as `2/8`.
    pub shard: Option<String>,
    /// The text of a Jinja template, with `{{ passage }}` and `{{ question }}`.
    pub template: Option<String>,
    /// Items that are all shown, solved, before each question.
    pub examples: Option<Data>,
    /// The run folder. By default, one under `./numprobe-runs` that the same probe finds again.
    pub out: Option<PathBuf>,
    /// Other runs of the same model, whose replies are taken instead of asking.
    pub reuse: Vec<PathBuf>,
    /// Whether to show progress on standard error. Off by default.
    pub progress: bool,
    /// Keep a clone of it to end the probe from another thread.
    pub stop: Stop,
}

impl Default for ProbeOptions {
    fn default() -> Self {
        let settings = Settings::default();
        Self {
            perturbations: settings.perturbations.iter().map(ToString::to_string).collect(),
            forms: Vec::new(),
            gold: settings.gold.to_string(),
            seed: settings.seed,
            repeats: settings.repeats.get(),
            limit: None,
            shard: None,
            template: None,
            examples: None,
            out: None,
            reuse: Vec::new(),
            progress: false,
            stop: Stop::default(),
        }
    }
}

/// What a probe found. It displays as the command's tables, and serializes as `results.json`,
/// which holds more than these fields.
#[derive(Clone)]
#[non_exhaustive]
pub struct Results {
    /// The finding, in a sentence.
    pub headline: String,
    /// For each form, each perturbation.
    pub rows: Vec<Row>,
    /// Reasons not to take a row at its word, such as too few items.
    pub warnings: Vec<String>,
    /// The run folder.
    pub folder: PathBuf,
    /// Its `report.html`.
    pub report: PathBuf,
    whole: results::Results,
}

/// One perturbation in one form. Each item is in just one of `refused`, `failed` and `all`.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Row {
    /// Its name.
    pub perturbation: String,
    /// Its name.
    pub form: String,
    /// The items whose new answer is not known.
    pub refused: usize,
    /// The items left out of both sides, because a request failed or did not fit the model.
    pub failed: usize,
    /// All other items.
    pub all: Comparison,
    /// Those on which a number that decides the answer moved. `None` under the paper's rule.
    pub operands: Option<Comparison>,
}

/// Asks `model` each question of `data`, as it stands and with its numbers changed.
///
/// Each reply is written to a run folder as it comes. The same call asks only what is missing or
/// failed there. [The crate's front page](crate) has an example.
pub fn probe(data: &Data, mut model: Model<'_>, options: &ProbeOptions) -> Result<Results> {
    let mut settings = options.settings()?;
    settings.forms = model.0.forms(settings.forms);
    model.0.heed(options.stop.clone());
    let probe = Probe {
        data: data.name.clone(),
        reading: data.flags.clone(),
        items: data.items()?.to_vec(),
        model: model.0,
        prompt: options.prompt()?,
        settings,
        out: options.out.clone(),
        reuse: options.reuse.clone(),
    };
    let mut progress = options.progress.then(Progress::default);
    let mut watch = |event: Event| {
        go_on(&options.stop)?;
        progress.as_mut().map_or(Ok(()), |shown| shown.show(event))
    };
    let Finished { folder, results: whole } = probe.run(&mut watch)?;
    Ok(Results {
        headline: whole.headline.clone(),
        rows: whole.rows.iter().map(Row::of).collect(),
        warnings: whole.warnings.iter().map(|warning| warning.message.clone()).collect(),
        report: folder.join(REPORT),
        folder,
        whole,
    })
}

impl ProbeOptions {
    fn settings(&self) -> Result<Settings> {
        let positive = |name: &str, count| {
            NonZeroUsize::new(count).ok_or_else(|| Error::new("it must be at least 1").at(name))
        };
        Ok(Settings {
            perturbations: self.perturbations.iter().map(|p| p.parse()).collect::<Result<_>>()?,
            forms: self.forms.iter().map(|form| form.parse()).collect::<Result<_>>()?,
            gold: self.gold.parse()?,
            seed: self.seed,
            repeats: positive("repeats", self.repeats)?,
            limit: self.limit.map(|limit| positive("limit", limit)).transpose()?,
            shard: parse_given(&self.shard)?,
        })
    }

    fn prompt(&self) -> Result<Prompt> {
        let examples = self.examples.as_ref().map_or(Ok(&[][..]), Data::items)?;
        Prompt::new(PromptSource {
            template: self.template.clone().unwrap_or_else(|| PromptSource::default().template),
            examples: examples.iter().map(Example::from).collect(),
        })
    }
}

impl Row {
    fn of(row: &results::Row) -> Self {
        Self {
            perturbation: row.perturbation.to_string(),
            form: row.form.to_string(),
            refused: row.refused,
            failed: row.failed,
            all: row.all.clone(),
            operands: row.operands.clone(),
        }
    }
}

impl fmt::Debug for Results {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        (f.debug_struct("Results").field("folder", &self.folder))
            .field("rows", &self.rows)
            .field("warnings", &self.warnings)
            .finish_non_exhaustive()
    }
}

impl fmt::Display for Results {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(&self.whole, f)
    }
}

impl Serialize for Results {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.whole.serialize(serializer)
    }
}
