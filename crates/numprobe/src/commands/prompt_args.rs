//! The flags that decide a prompt. Commands that share them make the very same requests.

use std::fs;
use std::path::PathBuf;

use anyhow::Context;
use clap::Args;
use numprobe_eval::prompt::{Prompt, PromptSource};

#[derive(Args)]
#[command(next_help_heading = "Prompt")]
pub(crate) struct PromptArgs {
    /// A Jinja template to use as the prompt, with {{ passage }} and {{ question }}
    #[arg(long, value_name = "FILE")]
    template: Option<PathBuf>,
}

impl PromptArgs {
    pub(crate) fn prompt(&self) -> anyhow::Result<Prompt> {
        let mut source = PromptSource::default();
        if let Some(path) = &self.template {
            source.template = fs::read_to_string(path)
                .with_context(|| format!("cannot read the template {}", path.display()))?;
        }
        Ok(Prompt::new(source)?)
    }
}
