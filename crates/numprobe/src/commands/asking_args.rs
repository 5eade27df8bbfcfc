//! What `probe` and `predict` both need: the data, the prompt and the model.

use numprobe_eval::model::Model;
use numprobe_eval::prompt::Prompt;

use super::data_args::DataArgs;
use super::model_args::ModelArgs;
use super::prompt_args::PromptArgs;
use crate::Data;

#[derive(clap::Args)]
pub(super) struct AskingArgs {
    #[command(flatten)]
    model: ModelArgs,

    #[command(flatten)]
    prompt: PromptArgs,

    #[command(flatten)]
    reading: DataArgs,
}

impl AskingArgs {
    /// In this order, so that a mistyped file is noticed before a model is fetched.
    pub(super) fn open(&self, source: &str) -> anyhow::Result<(Prompt, Data, Model<'static>)> {
        Ok((self.prompt.prompt(&self.reading)?, self.reading.read(source)?, self.model.model()?))
    }
}
