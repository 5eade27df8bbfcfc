//! What `perturb` needs to write requests for a batch or another harness.

use std::io;
use std::num::NonZeroUsize;
use std::path::Path;

use clap::Parser;
use numprobe_core::data::Item;
use numprobe_eval::export::{Export, Exported, Format};
use numprobe_eval::progress::say;
use numprobe_eval::run::Settings;

use super::data_args::DataArgs;
use super::outputs::conflict;
use super::prompt_args::PromptArgs;
use super::server_args::DecodingArgs;

#[derive(Parser, PartialEq)]
#[command(next_help_heading = "Requests (batch, lm-eval, inspect)")]
pub(crate) struct ExportArgs {
    /// Take a seeded sample of N items, as `probe` does
    #[arg(long, value_name = "N")]
    limit: Option<NonZeroUsize>,

    /// Write N draws of each random perturbation
    #[arg(long, value_name = "N", default_value = "1", value_parser = super::probe::repeats)]
    repeats: NonZeroUsize,

    /// The model that a batch asks
    #[arg(long, short, value_name = "NAME", default_value = "gpt-4o-mini")]
    model: String,

    /// The longest reply [default: 512]
    #[arg(long, value_name = "N")]
    max_new_tokens: Option<NonZeroUsize>,

    #[command(flatten)]
    decoding: DecodingArgs,

    #[command(flatten)]
    prompt: PromptArgs,
}

/// What is exported, and where to.
pub(super) struct Order<'a> {
    pub(super) items: Vec<Item>,
    pub(super) reading: &'a DataArgs,
    pub(super) settings: Settings,
    pub(super) format: Format,
    pub(super) output: Option<&'a Path>,
}

impl ExportArgs {
    /// Whether any of these flags was given a value of its own.
    pub(super) fn is_used(&self) -> bool {
        *self != Self::parse_from(["perturb"])
    }

    /// `settings` with this `--limit` and `--repeats`.
    pub(super) fn sampling(&self, settings: Settings) -> Settings {
        Settings { limit: self.limit, repeats: self.repeats, ..settings }
    }

    pub(super) fn batch(&self) -> Format {
        Format::Batch(self.model.strip_prefix("openai:").unwrap_or(&self.model).to_owned())
    }

    pub(super) fn write(&self, order: Order) -> anyhow::Result<()> {
        let Order { items, reading, settings, format, output } = order;
        let api = self.decoding.api.unwrap_or_default();
        let decoding = self.decoding.decoding(api, self.max_new_tokens);
        let asked = match &format {
            Format::Batch(model) => format!(" for {model}"),
            Format::Harness(_) if decoding.extra.is_empty() => String::new(),
            Format::Harness(_) => {
                let cause = "--extra-body is for --format batch; a harness has flags of its own";
                return Err(conflict(cause));
            }
        };
        let export =
            Export { prompt: self.prompt.prompt(reading)?, items, settings, decoding, format };
        let Exported { requests, files, advice } = match output {
            Some(path) => export.to_file(path)?,
            None => export.to_stream(io::stdout().lock())?,
        };
        let names: Vec<_> = files.iter().map(|file| file.display().to_string()).collect();
        let place = if names.is_empty() { "standard output".into() } else { names.join(", ") };
        say(format_args!("Wrote {requests} requests{asked} to {place}."));
        advice.into_iter().for_each(say);
        say("Then run `numprobe probe` with the same data and flags, and --model file:RESULTS.");
        Ok(())
    }
}
