//! `--model` and its flags.

use std::num::NonZeroUsize;
use std::time::Duration;

use clap::Parser;
use clap::error::ErrorKind;
use numprobe_core::Error;
use numprobe_eval::command::Program;
use numprobe_eval::model::{Identity, Model};
use numprobe_eval::{openai, recorded};

use super::server_args::ServerArgs;

/// A much longer timeout would overflow the clock.
const FOR_EVER: Duration = Duration::from_secs(1 << 30);

#[derive(Parser)]
#[command(next_help_heading = "Model")]
pub(crate) struct ModelArgs {
    /// hf:NAME or hf:DIR (run in process), run:DIR (written by `train`), openai:NAME (a server),
    /// 'cmd:PROGRAM ARGS' (your own program) or file:PATH (replies made elsewhere)
    #[arg(long, short, value_name = "M", default_value = "hf:google/flan-t5-base")]
    model: String,

    /// The longest reply of an hf: or openai: model
    #[arg(long, value_name = "N")]
    max_new_tokens: Option<NonZeroUsize>,

    /// Where an hf: or run: model runs: cpu, or in a build with that cargo feature cuda[:N] or
    /// metal[:N]
    #[cfg(feature = "nn")]
    #[arg(long, value_name = "D", default_value = "cpu")]
    device: numprobe_nn::Device,

    /// The requests that an openai: model is sent at once
    #[arg(long, value_name = "N", default_value = "16")]
    concurrency: NonZeroUsize,

    /// The longest wait for a reply from an openai: or cmd: model
    #[arg(long, value_name = "SECONDS", default_value = "600", value_parser = seconds)]
    timeout: Duration,

    #[command(flatten)]
    server: ServerArgs,
}

impl ModelArgs {
    /// The library's way in, which so has the commands' defaults and can reuse their replies.
    pub(crate) fn model_from(flags: impl Iterator<Item = String>) -> Result<Model<'static>, Error> {
        let args = Self::try_parse_from(std::iter::once("numprobe".to_owned()).chain(flags));
        args.map_err(anyhow::Error::from).and_then(|args| args.model()).map_err(|error| {
            let text = error.to_string();
            // Clap puts a label before its message, and advice for a shell after it.
            let message = text.strip_prefix("error: ").and_then(|rest| rest.lines().next());
            Error::new(message.unwrap_or(&text))
        })
    }

    /// An `hf:` model is fetched here. Nothing is loaded, started or asked until the first request.
    pub(super) fn model(&self) -> anyhow::Result<Model<'static>> {
        let identity = Identity::new(&self.model);
        match self.model.split_once(':') {
            #[cfg(feature = "nn")]
            Some(("hf", name)) if !name.is_empty() => {
                Ok(super::local_model::model(identity, name, self.max_new_tokens, self.device)?)
            }
            #[cfg(feature = "nn")]
            Some(("run", folder)) if !folder.is_empty() => {
                Ok(super::trained_model::model(identity, folder.as_ref(), self.device)?)
            }
            #[cfg(not(feature = "nn"))]
            Some(("hf" | "run", _)) => Err(wrong_model(
                "this build runs no hf: models, and no run: models. Build it with the cargo \
                 feature `nn`, or give openai:NAME, 'cmd:PROGRAM ARGS' or file:PATH",
            )),
            Some(("cmd", line)) => {
                Ok(Model::new(identity, Program::new(line, self.timeout).map_err(wrong_model)?))
            }
            Some(("openai", name)) if !name.is_empty() => {
                let connection = self.server.connection(self.concurrency, self.timeout)?;
                let api = connection.endpoint.api();
                let decoding = self.server.decoding.decoding(api, self.max_new_tokens);
                Ok(openai::model(name, decoding, connection)?)
            }
            Some(("file", paths)) if !paths.is_empty() => Ok(recorded::model(paths)?),
            _ => Err(wrong_model(format_args!(
                "{:?} must be hf:NAME, run:DIR, openai:NAME, 'cmd:PROGRAM ARGS' or file:PATH",
                self.model
            ))),
        }
    }
}

fn wrong_model(cause: impl std::fmt::Display) -> anyhow::Error {
    clap::Error::raw(ErrorKind::InvalidValue, format!("--model: {cause}\n")).into()
}

fn seconds(text: &str) -> Result<Duration, &'static str> {
    let duration = text.parse().ok().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    let duration = duration.filter(|duration| !duration.is_zero());
    duration.map(|time| time.min(FOR_EVER)).ok_or("it must be a positive number of seconds")
}
