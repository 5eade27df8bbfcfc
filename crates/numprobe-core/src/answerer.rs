//! What numprobe needs of a model.

use serde::{Deserialize, Serialize};

use crate::Result;
use crate::hash::short_id;

/// One question as a model sees it. It holds no gold answer.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Request {
    /// A short hash of the prompt: the key for resuming.
    pub id: String,
    pub passage: String,
    pub question: String,
    pub prompt: String,
}

impl Request {
    pub fn new(passage: String, question: String, prompt: String) -> Self {
        Self { id: short_id(&[&prompt]), passage, question, prompt }
    }
}

/// How a request ended.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Reply {
    /// What the model said: one text, or a list of spans.
    Answer(Vec<String>),
    /// What the model had said when it reached its limit of new tokens.
    CutOff(String),
    /// The prompt does not fit the model, and why. It was neither cut nor answered.
    Overflow(String),
    /// No reply came, and why. A resumed run asks again.
    Failed(String),
}

/// A model that can be probed.
pub trait Answerer {
    /// Calls `deliver` once for each request, with its index, in any order and as soon as its
    /// reply is known. An error from `deliver` ends the call, and is returned.
    fn answer(
        &mut self,
        requests: &[Request],
        deliver: &mut dyn FnMut(usize, Reply) -> Result<()>,
    ) -> Result<()>;

    /// Answers every request of a job, batch by batch, delivering replies by request id. Only a
    /// model that must read past the end of a batch before it answers needs its own.
    #[doc(hidden)]
    fn answer_batches(
        &mut self,
        batches: &mut dyn Iterator<Item = Result<Vec<Request>>>,
        deliver: &mut dyn FnMut(&str, Reply) -> Result<()>,
    ) -> Result<()> {
        for batch in batches {
            let batch = batch?;
            self.answer(&batch, &mut |index, reply| deliver(&batch[index].id, reply))?;
        }
        Ok(())
    }
}
