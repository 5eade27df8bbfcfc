//! The flags that decide a prompt. Commands that share them make the very same requests.

use std::fs;
use std::path::PathBuf;

use anyhow::Context;
use clap::Args;
use numprobe_eval::prompt::{Example, Prompt, PromptSource};

use super::data_args::DataArgs;

#[derive(Args, PartialEq)]
#[command(next_help_heading = "Prompt")]
pub(crate) struct PromptArgs {
    /// A Jinja template to use as the prompt, with {{ passage }} and {{ question }}
    #[arg(long, value_name = "FILE")]
    template: Option<PathBuf>,

    /// A dataset whose first items are shown, solved, before each question
    #[arg(long, value_name = "DATA")]
    examples: Option<String>,

    /// How many of the examples to show
    #[arg(long, value_name = "N", default_value_t = 3, requires = "examples")]
    shots: usize,
}

impl PromptArgs {
    /// `reading` says how to read the examples.
    pub(crate) fn prompt(&self, reading: &DataArgs) -> anyhow::Result<Prompt> {
        let mut source = PromptSource::default();
        if let Some(path) = &self.template {
            source.template = fs::read_to_string(path)
                .with_context(|| format!("cannot read the template {}", path.display()))?;
        }
        if let Some(examples) = &self.examples {
            let items = reading.load(examples)?;
            source.examples = items.iter().take(self.shots).map(Example::from).collect();
        }
        Ok(Prompt::new(source)?)
    }
}
