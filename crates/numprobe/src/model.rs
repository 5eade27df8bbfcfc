//! The models that [`probe`](crate::probe) asks.

use std::fmt;
use std::time::Duration;

use numprobe_core::answerer;
use numprobe_eval::model::{self, Identity};

use crate::commands::ModelArgs;
use crate::{Error, Reply, Request, Result};

/// Your own model. A closure from `&Request` to `String` is one; implement this to answer in
/// batches, or to fail.
///
/// ```
/// use numprobe::{Answerer, Model, Reply, Request, Result};
///
/// struct Echo;
///
/// impl Answerer for Echo {
///     fn answer(&mut self, requests: &[Request]) -> Result<Vec<Reply>> {
///         Ok(requests.iter().map(|request| Reply::Answer(vec![request.prompt.clone()])).collect())
///     }
///
///     fn batch_size(&self) -> usize {
///         32
///     }
/// }
///
/// let model = Model::new("echo-v1", Echo);
/// ```
pub trait Answerer {
    /// A reply for each request, in order. An error ends the probe, with the replies of earlier
    /// calls kept. It is always called on the thread that called [`probe`](crate::probe).
    fn answer(&mut self, requests: &[Request]) -> Result<Vec<Reply>>;

    /// The most requests in one call, which is also the most that a crash can lose.
    fn batch_size(&self) -> usize {
        1
    }
}

impl<F: FnMut(&Request) -> String> Answerer for F {
    fn answer(&mut self, requests: &[Request]) -> Result<Vec<Reply>> {
        Ok(requests.iter().map(|request| Reply::Answer(vec![self(request)])).collect())
    }
}

/// A model, with the name under which its replies are kept.
pub struct Model<'a>(pub(crate) model::Model<'a>);

/// For [`Model::open`]. Each field is the flag of that name, and has its default.
#[derive(Clone, Default)]
#[non_exhaustive]
pub struct ModelOptions {
    /// The server of an `openai:` model, instead of `OPENAI_BASE_URL`.
    pub base_url: Option<String>,
    /// The requests that an `openai:` model is sent at once.
    pub concurrency: Option<usize>,
    /// The longest reply of an `hf:` or `openai:` model.
    pub max_new_tokens: Option<usize>,
    /// The longest wait for a reply from an `openai:` or `cmd:` model.
    pub timeout: Option<Duration>,
    /// Further attempts at a request after a server error.
    pub retries: Option<u32>,
    /// `chat`, or `text` for an `openai:` model that continues the prompt.
    pub api: Option<String>,
    /// Of an `openai:` model.
    pub temperature: Option<f64>,
    /// Texts that end an `openai:` model's reply.
    pub stop: Option<Vec<String>>,
    /// A JSON object of more fields for each request to an `openai:` model.
    pub extra_body: Option<String>,
    /// Where an `hf:` or `run:` model runs, such as `cuda`.
    pub device: Option<String>,
}

impl<'a> Model<'a> {
    /// A probe takes up the replies of an earlier one with the same `name` and settings. **When
    /// the model changes, so must its name** or the probe's folder.
    pub fn new(name: &str, answerer: impl Answerer + 'a) -> Self {
        Self(model::Model::new(Identity::new(format!("custom:{name}")), Batched(answerer)))
    }

    /// What `--model` takes: `hf:NAME`, `run:DIR`, `openai:NAME`, `cmd:PROGRAM ARGS` or
    /// `file:PATH`. An `hf:` model is fetched here.
    /// Nothing is loaded, started or asked before the first request.
    pub fn open(model: &str, options: &ModelOptions) -> Result<Self> {
        let flags = [
            ("model", Some(model.to_owned())),
            ("base-url", options.base_url.clone()),
            ("concurrency", options.concurrency.map(|count| count.to_string())),
            ("max-new-tokens", options.max_new_tokens.map(|count| count.to_string())),
            ("timeout", options.timeout.map(|time| time.as_secs_f64().to_string())),
            ("retries", options.retries.map(|count| count.to_string())),
            ("api", options.api.clone()),
            ("temperature", options.temperature.map(|value| value.to_string())),
            ("extra-body", options.extra_body.clone()),
            ("device", options.device.clone()),
            // The empty text takes the default's place, should the list have no other.
            ("stop", options.stop.as_ref().map(|_| String::new())),
        ];
        let stops = options.stop.iter().flatten().map(|text| ("stop", Some(text.clone())));
        let flags = flags.into_iter().chain(stops);
        let flags = flags.filter_map(|(flag, value)| Some(format!("--{flag}={}", value?)));
        ModelArgs::model_from(flags).map(Self)
    }
}

impl fmt::Debug for Model<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Model").finish_non_exhaustive()
    }
}

impl fmt::Debug for ModelOptions {
    /// Without the address and the extra fields, which may hold a password.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        (f.debug_struct("ModelOptions").field("concurrency", &self.concurrency))
            .field("max_new_tokens", &self.max_new_tokens)
            .field("timeout", &self.timeout)
            .field("retries", &self.retries)
            .field("api", &self.api)
            .field("temperature", &self.temperature)
            .field("stop", &self.stop)
            .field("device", &self.device)
            .finish_non_exhaustive()
    }
}

struct Batched<A>(A);

impl<A: Answerer> answerer::Answerer for Batched<A> {
    fn answer(
        &mut self,
        requests: &[Request],
        deliver: &mut dyn FnMut(usize, Reply) -> Result<()>,
    ) -> Result<()> {
        let size = self.0.batch_size().max(1);
        for (number, batch) in requests.chunks(size).enumerate() {
            let replies = self.0.answer(batch)?;
            if replies.len() != batch.len() {
                let (given, asked) = (replies.len(), batch.len());
                let cause = format!("the model gave {given} replies to {asked} requests");
                return Err(Error::new(cause));
            }
            (number * size..).zip(replies).try_for_each(|(index, reply)| deliver(index, reply))?;
        }
        Ok(())
    }
}
