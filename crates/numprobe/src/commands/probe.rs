use std::io::{self, Write};
use std::num::NonZeroUsize;
use std::path::PathBuf;

use anyhow::{Result, bail, ensure};
use numprobe_core::form::Form;
use numprobe_core::perturb::{GoldRule, Perturbation};
use numprobe_eval::probe::{Finished, Probe};
use numprobe_eval::progress::{Progress, say, warn};
use numprobe_eval::results::Results;
use numprobe_eval::run::{REPORT, Settings, Shard};

use super::asking_args::AskingArgs;

/// Change a dataset's numbers, ask a model before and after, and show what was lost
///
/// Every reply is kept in a run folder, and the same command resumes from it.
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  numprobe probe
  numprobe probe drop:dev --limit 500 --model openai:gpt-4o-mini
  numprobe probe svamp --model 'cmd:python3 model.py' --fail-below 80")]
pub(crate) struct Args {
    /// A file, a named dataset such as drop:dev, or the built-in sample
    #[arg(default_value = "sample")]
    data: String,

    /// none, add:N, factor:N, resample or digits:+K
    #[arg(long, value_name = "P,…", value_delimiter = ',', default_values_t = Settings::default().perturbations)]
    perturb: Vec<Perturbation>,

    /// How numbers are written for the model; see `numprobe encode --help` [default: original, or
    /// the form that a run: model was trained in]
    #[arg(long, value_name = "F,…", value_delimiter = ',')]
    form: Vec<Form>,

    /// Where the new answers come from: derived (recomputed) or paper (as Kim et al. did)
    #[arg(long, value_name = "G", default_value = "derived")]
    gold: GoldRule,

    /// Take a seeded sample of N items
    #[arg(long, value_name = "N")]
    limit: Option<NonZeroUsize>,

    /// Decides the sample and the random perturbations
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,

    /// Average N draws of each random perturbation
    #[arg(long, value_name = "N", default_value = "1", value_parser = repeats)]
    repeats: NonZeroUsize,

    /// Run only part I of N, counting from 0 or from 1; `report` merges the parts
    #[arg(long, value_name = "I/N")]
    shard: Option<Shard>,

    /// The run folder [default: one under ./numprobe-runs, named for the settings]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,

    /// Take replies from another run of the same model, instead of asking again
    #[arg(long, value_name = "RUN")]
    reuse: Vec<PathBuf>,

    /// Show prompts and count the requests, without asking or writing anything
    #[arg(long)]
    dry_run: bool,

    /// Exit with 1 unless, after every perturbation, the exact score on the questions whose
    /// operands moved is at least this
    #[arg(long, value_name = "PERCENT", value_parser = percent, conflicts_with = "dry_run")]
    fail_below: Option<f64>,

    /// Print results.json instead of tables
    #[arg(long)]
    json: bool,

    #[command(flatten)]
    asking: AskingArgs,
}

impl Args {
    pub(crate) fn run(self) -> Result<()> {
        let Self { perturb: perturbations, form: forms, gold, seed, repeats, limit, shard, .. } =
            self;
        let (prompt, data, model) = self.asking.open(&self.data)?;
        let forms = model.forms(forms);
        let probe = Probe {
            data: self.data,
            reading: data.flags.clone(),
            items: data.into_items()?,
            model,
            prompt,
            settings: Settings { perturbations, forms, gold, seed, repeats, limit, shard },
            out: self.out,
            reuse: self.reuse,
        };
        if self.dry_run {
            return print(&probe.dry_run()?, self.json);
        }
        let mut progress = Progress::default();
        let Finished { folder, results } = probe.run(&mut |event| progress.show(event))?;
        let printed = print(&results, self.json);
        if self.json {
            results.warnings.iter().for_each(|warning| warn(&warning.message));
        }
        say(format_args!("\nThe report is {}", folder.join(REPORT).display()));
        // A closed pipe counts as success, so it must not get ahead of the gate.
        gate(&results, self.fail_below).and(printed)
    }
}

fn print(value: &(impl serde::Serialize + std::fmt::Display), json: bool) -> Result<()> {
    let text = if json { serde_json::to_string_pretty(value)? + "\n" } else { value.to_string() };
    Ok(io::stdout().write_all(text.as_bytes())?)
}

fn gate(results: &Results, least: Option<f64>) -> Result<()> {
    ensure!(!results.is_unanswered(), "the model answered none of the original questions");
    match least.map(|least| (least, results.shortfalls(least))) {
        Some((least, shortfalls)) if !shortfalls.is_empty() => {
            bail!("--fail-below {least} is not met: {}", shortfalls.join("; "))
        }
        _ => Ok(()),
    }
}

fn percent(text: &str) -> Result<f64, &'static str> {
    text.parse().ok().filter(|p| (0.0..=100.0).contains(p)).ok_or("it must be from 0 to 100")
}

pub(super) fn repeats(text: &str) -> Result<NonZeroUsize, String> {
    let most = Settings::MAX_REPEATS;
    let repeats = text.parse().ok().filter(|repeats: &NonZeroUsize| repeats.get() <= most);
    repeats.ok_or_else(|| format!("it must be from 1 to {most}"))
}
