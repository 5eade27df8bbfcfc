//! `numprobe score`: a file of predictions against its gold answers.

use std::collections::{HashMap, HashSet};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use numprobe_core::data::{self, Entry};
use numprobe_core::form::Form;
use numprobe_core::output::AtomicFile;
use numprobe_core::score::{self, Means, Score, Summary};
use rayon::prelude::*;
use serde_json::json;

use super::data_args::DataArgs;
use super::recode::form_parser;

type Predictions = HashMap<String, Vec<String>>;

/// Score predictions, in all and by type of answer
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  numprobe score drop:dev predictions.json\n  \
    numprobe score svamp replies.jsonl --metric exact --per-item items.jsonl")]
pub(crate) struct Args {
    /// A dataset: a file, or a name such as drop:dev
    gold: String,
    /// A JSON object from id to answer, or JSON Lines of id and answer
    #[arg(value_name = "PRED")]
    predictions: PathBuf,
    /// How to compare a prediction with its gold
    #[arg(long, value_enum, default_value_t)]
    metric: Metric,
    /// The form to decode the predictions from [default: the one that GOLD was written in]
    #[arg(long, value_parser = form_parser())]
    form: Option<Form>,
    /// Write a JSON line for each question: id, em and f1 from 0 to 1, and type
    #[arg(long, value_name = "FILE")]
    per_item: Option<PathBuf>,
    /// Print JSON: count, em, f1 and by_type, in percent
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    data: DataArgs,
}

#[derive(Clone, Copy, Default, clap::ValueEnum)]
enum Metric {
    /// DROP's EM and F1 on each prediction as it stands, for comparing with published figures
    #[default]
    Official,
    /// Take the answer out of a free-form reply, and compare values exactly
    Exact,
}

impl Args {
    pub(crate) fn run(self) -> anyhow::Result<()> {
        let dataset = self.data.read(&self.gold)?;
        let predictions = data::read_predictions(&self.predictions)?;
        let entries: Vec<_> = dataset.entries().collect();
        self.warn_of_unmatched(&entries, &predictions);
        let form = self.form.unwrap_or(dataset.form);
        let score = |entry| self.metric.score(entry, prediction(entry, &predictions), form);
        let scores: Vec<_> = entries.par_iter().map(score).collect();
        if let Some(path) = &self.per_item {
            write_items(path, &entries, &scores)?;
        }
        let (summary, mut out) = (Summary::new(&scores), io::stdout().lock());
        if self.json {
            serde_json::to_writer(&mut out, &summary)?;
            Ok(writeln!(out)?)
        } else {
            Ok(write_table(&summary, self.metric, &mut out)?)
        }
    }

    fn warn_of_unmatched(&self, entries: &[Entry], predictions: &Predictions) {
        let name = self.predictions.display();
        let missing: Vec<_> =
            entries.iter().filter(|e| prediction(e, predictions).is_none()).collect();
        if let [first, ..] = missing[..] {
            let (count, all, id) = (missing.len(), entries.len(), first.id);
            eprintln!(
                "warning: {name}: no prediction for {count} of {all} questions, which score 0; the first is {id:?}"
            );
        }
        let known: HashSet<_> = entries.iter().flat_map(|e| [e.id, e.written_id]).collect();
        let surplus = || predictions.keys().filter(|id| !known.contains(id.as_str()));
        if let Some(id) = surplus().min() {
            let (count, all) = (surplus().count(), predictions.len());
            eprintln!(
                "warning: {name}: no question for {count} of {all} predictions, which are ignored; one is {id:?}"
            );
        }
    }
}

/// Two questions that the file gave one id share its prediction, as in the official script.
fn prediction<'a>(entry: &Entry, predictions: &'a Predictions) -> Option<&'a [String]> {
    predictions.get(entry.id).or_else(|| predictions.get(entry.written_id)).map(Vec::as_slice)
}

impl Metric {
    fn score(self, entry: &Entry, prediction: Option<&[String]>, form: Form) -> Score {
        let Entry { answers, rounding, main_type: answer_type, .. } = *entry;
        match (self, prediction.filter(|_| !answers.is_empty())) {
            (_, None) => Score { em: 0.0, f1: 0.0, answer_type },
            (Self::Official, Some(prediction)) => score::official(prediction, form, answers),
            (Self::Exact, Some(reply)) => {
                let judgement = score::judge(reply, form, answers, rounding);
                Score { em: judgement.exact.into(), f1: judgement.f1, answer_type }
            }
        }
    }
}

fn write_items(path: &Path, entries: &[Entry], scores: &[Score]) -> anyhow::Result<()> {
    let mut file = AtomicFile::create(path)?;
    for (entry, Score { em, f1, answer_type }) in entries.iter().zip(scores) {
        writeln!(file, "{}", json!({"id": entry.id, "em": em, "f1": f1, "type": answer_type}))?;
    }
    Ok(file.commit()?)
}

fn write_table(summary: &Summary, metric: Metric, out: &mut impl Write) -> io::Result<()> {
    let matched = match metric {
        Metric::Official => "EM",
        Metric::Exact => "exact",
    };
    writeln!(out, "{:<7}{:>10}{matched:>9}{:>9}", "type", "questions", "F1")?;
    let types =
        summary.by_type.iter().map(|(name, means)| (format!("{name:?}").to_lowercase(), means));
    for (name, Means { count, em, f1, .. }) in types.chain([("all".to_owned(), &summary.all)]) {
        writeln!(out, "{name:<7}{count:>10}{em:>9.2}{f1:>9.2}")?;
    }
    Ok(())
}
