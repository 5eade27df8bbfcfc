//! `numprobe perturb`: writes a perturbed dataset.

use std::collections::HashSet;
use std::io::{self, BufWriter, IsTerminal, Write};
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

use numprobe_core::form::Form;
use numprobe_core::output::AtomicFile;
use numprobe_core::perturb::{GoldRule, Perturbation, Refused, Tally, VariantPlan};
use numprobe_eval::ask::export::{self, Harness};
use numprobe_eval::ask::prompt::Style;
use numprobe_eval::progress::say;
use numprobe_eval::run::Perturbations;

use super::data_args::DataArgs;
use super::dataset_file::DatasetFile;
use super::export_args::ExportArgs;
use super::outputs;
use crate::perturb::solvers_note;
use crate::{Error, ProbeOptions, Result};

/// Write a dataset with its numbers changed and its answers worked out again
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  numprobe perturb svamp --perturb digits:+2 -o svamp-long.jsonl
  numprobe perturb svamp --perturb digits:+1..3 --repeats 8 --format chat
  numprobe perturb svamp --perturb add:100,resample --format lm-eval -o task/")]
pub(crate) struct Args {
    /// A file or folder, - for standard input, `sample`, or a named dataset such as drop:dev
    data: String,

    /// none, add:N, factor:N, resample, digits:+K, names or distract; or several with
    /// commas between, or digits:+A..B
    #[arg(long, value_name = "P", value_delimiter = ',', required = true)]
    perturb: Vec<Perturbations>,

    /// derived recomputes each answer or refuses the item; paper perturbs it like the text
    #[arg(long, value_name = "G", default_value = "derived")]
    gold: GoldRule,

    /// Decides what resample, digits:+K, names and distract draw
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,

    /// How the passage and the question write their numbers. Answers stay plain
    #[arg(long, value_name = "F", value_delimiter = ',', default_value = "original")]
    form: Vec<Form>,

    /// Write up to N draws of each random perturbation, no two alike
    #[arg(long, value_name = "N", default_value = "1")]
    repeats: NonZeroUsize,

    /// Leave out the variants in which nothing moved that decides the answer
    #[arg(long)]
    only_moved: bool,

    /// Pass each record's other columns on to its variants
    #[arg(long)]
    keep_columns: bool,

    #[arg(long, default_value = "jsonl")]
    format: Format,

    /// Where to write [default: standard output]
    #[arg(long = "out", alias = "output", short, value_name = "OUT")]
    output: Option<PathBuf>,

    /// Write a JSON line for each refused item, with the reason
    #[arg(long, value_name = "FILE")]
    refused: Option<PathBuf>,

    #[command(flatten)]
    export: ExportArgs,

    #[command(flatten)]
    reading: DataArgs,
}

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
enum Format {
    /// A line for each item, with its edits, derivation and solution
    Jsonl,
    /// A line of `messages` for each, with the prompt and a worked reply, for fine-tuning
    Chat,
    /// Parquet of prompts and answers, for reinforcement learning with verl
    Verl,
    /// DROP's own JSON
    Drop,
    /// Requests for OpenAI's Batch API or `vllm run-batch`, originals included
    Batch,
    /// The same requests for lm-eval, and with -o its task
    LmEval,
    /// The same requests for Inspect, and with -o its task
    Inspect,
}

impl Args {
    pub(crate) fn run(mut self) -> Result<()> {
        self.output.take_if(|path| path.as_os_str() == "-");
        self.check_output(self.output.as_deref())?;
        match self.format {
            Format::Jsonl | Format::Chat | Format::Verl | Format::Drop => self.dataset(),
            Format::Batch => self.requests(self.export.batch()),
            Format::LmEval => self.requests(export::Format::Harness(Harness::LmEval)),
            Format::Inspect => self.requests(export::Format::Harness(Harness::Inspect)),
        }
    }

    fn check_output(&self, output: Option<&Path>) -> Result<()> {
        let inputs: Vec<_> = self.export.prompt.files().chain([self.data.as_ref()]).collect();
        outputs::check(&inputs, &[output, self.refused.as_deref()])
    }

    /// For the first form.
    fn plan(&self) -> VariantPlan {
        VariantPlan {
            perturbations: self.perturb.iter().flat_map(|named| named.0.clone()).collect(),
            gold: self.gold,
            seed: self.seed,
            form: self.form[0],
            repeats: self.repeats.get(),
            only_moved: self.only_moved,
        }
    }

    fn requests(&self, format: export::Format) -> Result<()> {
        let plan = self.plan();
        if self.refused.is_some()
            && (plan.multiplies() || self.form.len() > 1 || !self.export.is_whole())
        {
            return Err(Error::usage(
                "--refused takes one perturbation and form, and no --limit or --repeats",
            ));
        }
        if self.only_moved || self.keep_columns {
            return Err(Error::usage(
                "--only-moved and --keep-columns are for datasets, not for requests",
            ));
        }
        let data = self.reading.read(&self.data)?;
        if let Some(path) = &self.refused {
            write_refused(
                AtomicFile::create(path)?,
                &plan.run(data.items()?, |_| Ok(()), Ok)?.refused,
            )?;
        }
        let options = ProbeOptions {
            perturbations: plan.perturbations.iter().map(Perturbation::to_string).collect(),
            repeats: plan.repeats,
            forms: self.form.iter().map(Form::to_string).collect(),
            gold: self.gold.to_string(),
            seed: self.seed,
            ..self.export.options(&self.reading)?
        };
        let check = |file: &Path| self.check_output(Some(file));
        self.export.write(
            data,
            &options,
            format,
            self.output.as_deref().map(|path| (path, &check as _)),
        )
    }

    fn check_dataset_flags(&self) -> Result<()> {
        let [for_requests, for_prompts] = self.export.are_used();
        let fault = match self.format {
            _ if self.form.len() > 1 => "several forms need --format batch, lm-eval or inspect",
            _ if for_requests => {
                "--limit, --model, --max-new-tokens, --api, --temperature, --stop and --extra-body \
                 need --format batch, lm-eval or inspect"
            }
            Format::Jsonl | Format::Drop if for_prompts => {
                "--prompt, --system, --template and --examples need --format chat, verl, batch, \
                 lm-eval or inspect"
            }
            Format::Drop if self.keep_columns => "DROP's JSON has no place for --keep-columns",
            Format::Verl if self.output.is_none() && io::stdout().is_terminal() => {
                "--format verl writes Parquet, so name a file with -o"
            }
            _ => return Ok(()),
        };
        Err(Error::usage(fault))
    }

    fn dataset(&self) -> Result<()> {
        self.check_dataset_flags()?;
        let prompt = self.export.options(&self.reading)?.prompt(Style::Reason)?;
        let (data, plan) = (self.reading.read(&self.data)?, self.plan());
        let mut file = self.output.as_deref().map(AtomicFile::create).transpose()?;
        let list = self.refused.as_deref().map(AtomicFile::create).transpose()?;
        let mut stdout = BufWriter::with_capacity(1 << 16, io::stdout());
        let out: &mut (dyn Write + Send) =
            if let Some(file) = &mut file { file } else { &mut stdout };
        let dataset =
            DatasetFile { data: &data, plan: &plan, keep_columns: self.keep_columns, out };
        let tally = match self.format {
            Format::Chat => dataset.chats(&prompt),
            Format::Verl => dataset.verl(&prompt),
            Format::Drop => dataset.drop_json(),
            _ => dataset.records(),
        }?;
        list.map(|list| write_refused(list, &tally.refused)).transpose()?;
        let summary = [
            Some(self.summary(&tally, &plan, data.items()?.len())),
            solvers_note(&tally, self.gold),
        ];
        stdout.flush()?;
        file.map(AtomicFile::commit).transpose()?;
        summary.iter().flatten().for_each(say);
        Ok(())
    }

    fn summary(&self, tally: &Tally, plan: &VariantPlan, all: usize) -> String {
        let kept = tally.kept.len();
        let mut refused: HashSet<_> =
            tally.refused.iter().map(|refused| &refused.item.id).collect();
        let partly = tally.kept.iter().filter(|item| refused.remove(&item.id)).count();
        let refused = refused.len();
        let mut summary = format!("Kept {kept} of {all} items and refused {refused}.");
        if kept + refused < all {
            summary += &format!(" {} did not move, or repeat another.", all - kept - refused);
        }
        if partly > 0 {
            summary += &format!(" Of those kept, {partly} are refused under some perturbation.");
        }
        if plan.multiplies() {
            summary += &format!(" Wrote {} variants, no two alike.", tally.rows);
        }
        if refused + partly > 0 && self.refused.is_none() {
            summary += " --refused FILE lists the refused, and `numprobe audit` says why.";
        }
        summary
    }
}

fn write_refused(mut list: AtomicFile, refused: &[Refused]) -> Result<()> {
    refused.iter().try_for_each(|item| item.write_line(&mut list))?;
    list.commit()
}
