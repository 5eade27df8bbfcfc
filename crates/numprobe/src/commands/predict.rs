use std::io::{self, Write};
use std::path::PathBuf;

use anyhow::{Result, ensure};
use numprobe_core::answerer::Reply;
use numprobe_core::form::Form;
use numprobe_eval::predict::predict;
use numprobe_eval::progress::Progress;
use serde_json::{Map, json};

use super::asking_args::AskingArgs;

/// Print a model's replies to a dataset, as a JSON object from id to answer for `score`
#[derive(clap::Args)]
#[command(after_help = "\
Example:
  numprobe predict svamp --model hf:google/flan-t5-base > replies.json
  numprobe score svamp replies.json --metric exact")]
pub(crate) struct Args {
    /// A file, a named dataset such as drop:dev, or `sample`
    data: String,

    /// How numbers are written for the model. Replies stay as they came: give `score` it too.
    /// Without it, a run: model is asked in its own form, and its replies are decoded
    #[arg(long, value_name = "F")]
    form: Option<Form>,

    /// Take replies from a `probe` run of the same model, instead of asking again
    #[arg(long, value_name = "RUN")]
    reuse: Vec<PathBuf>,

    #[command(flatten)]
    asking: AskingArgs,
}

impl Args {
    pub(crate) fn run(self) -> Result<()> {
        let (prompt, data, mut model) = self.asking.open(&self.data)?;
        let items = data.items()?;
        let mut progress = Progress::default();
        let (form, own) = (self.form.unwrap_or(model.form), model.form);
        let plain =
            |text: &str| if self.form.is_none() { own.decode_reply(text) } else { text.to_owned() };
        let asked = predict(items, &mut model, &prompt, form, &self.reuse, &mut |event| {
            progress.show(event)
        })?;
        let (mut answers, mut missing) = (Map::new(), 0);
        for (item, reply) in items.iter().zip(asked.replies) {
            let answer = match reply {
                Some(Reply::Answer(spans)) if spans.len() == 1 => json!(plain(&spans[0])),
                Some(Reply::Answer(spans)) => spans.iter().map(|span| plain(span)).collect(),
                Some(Reply::CutOff(text)) => json!(plain(&text)),
                _ => {
                    missing += 1;
                    continue;
                }
            };
            answers.insert(item.id.clone(), answer);
        }
        if !answers.is_empty() {
            writeln!(io::stdout(), "{}", serde_json::to_string_pretty(&answers)?)?;
        }
        asked.end?;
        ensure!(
            missing == 0,
            "{missing} of the items got no reply, and `score` would count them wrong"
        );
        Ok(())
    }
}
