//! The flags of an `openai:` model. An export shares those that decide a request's body.

use std::num::NonZeroUsize;
use std::time::Duration;

use clap::Args;
use clap::error::ErrorKind;
use numprobe_eval::openai::{Api, Connection, Decoding, Endpoint};
use serde_json::{Map, Value};

/// Room for a worked answer. A reasoning model needs more, and a warning says so.
const DEFAULT_MAX_TOKENS: usize = 512;

#[derive(Args)]
#[command(next_help_heading = "Server (openai:)")]
pub(crate) struct ServerArgs {
    /// The server: a root such as http://localhost:8000/v1, a whole endpoint, or host:port. The
    /// key is read from OPENAI_API_KEY
    #[arg(long, value_name = "URL", env = "OPENAI_BASE_URL", hide_env_values = true)]
    #[arg(default_value = "https://api.openai.com/v1")]
    base_url: String,

    /// Further attempts at a request after a server error or a broken connection
    #[arg(long, value_name = "N", default_value = "4")]
    retries: u32,

    #[command(flatten)]
    pub(super) decoding: DecodingArgs,
}

impl ServerArgs {
    pub(super) fn connection(
        &self,
        concurrency: NonZeroUsize,
        timeout: Duration,
    ) -> anyhow::Result<Connection> {
        // Parsed here, since clap would repeat a faulty URL with the password in it.
        let endpoint = Endpoint::parse(&self.base_url, self.decoding.api).map_err(|cause| {
            clap::Error::raw(ErrorKind::InvalidValue, format!("--base-url: {cause}\n"))
        })?;
        let key = std::env::var_os("OPENAI_API_KEY").map(|key| key.to_string_lossy().into_owned());
        Ok(Connection { endpoint, key, concurrency, timeout, retries: self.retries })
    }
}

#[derive(Args, PartialEq)]
pub(crate) struct DecodingArgs {
    /// chat, or text for a base model that continues the prompt [default: chat]
    #[arg(long)]
    pub(super) api: Option<Api>,

    /// 0 asks for the likeliest reply
    #[arg(long, value_name = "T", default_value = "0", value_parser = temperature)]
    temperature: f64,

    /// Text that ends a reply, with \n for a line break. Repeat the flag for several, or give ''
    /// for none [default: none for chat; \n\n and \nQuestion: for text]
    #[arg(long, value_name = "TEXT")]
    stop: Option<Vec<String>>,

    /// More fields for each request, such as '{"reasoning_effort": "low"}'. A null leaves one out
    #[arg(long, value_name = "JSON", value_parser = fields)]
    extra_body: Option<Map<String, Value>>,
}

impl DecodingArgs {
    pub(super) fn decoding(&self, api: Api, max_tokens: Option<NonZeroUsize>) -> Decoding {
        let given = self.stop.as_ref().map(|stop| {
            stop.iter().filter(|text| !text.is_empty()).map(|t| t.replace("\\n", "\n")).collect()
        });
        Decoding {
            api,
            max_tokens: max_tokens.map_or(DEFAULT_MAX_TOKENS, NonZeroUsize::get),
            temperature: self.temperature,
            stop: given.unwrap_or_else(|| api.default_stop()),
            extra: self.extra_body.clone().unwrap_or_default(),
        }
    }
}

fn temperature(text: &str) -> Result<f64, &'static str> {
    let number = text.parse().ok().filter(|&number: &f64| number.is_finite() && number >= 0.0);
    number.ok_or("it must be a number from 0 up")
}

fn fields(text: &str) -> Result<Map<String, Value>, String> {
    let fields: Map<String, Value> =
        serde_json::from_str(text).map_err(|cause| format!("it must be a JSON object: {cause}"))?;
    match ["model", "messages", "prompt", "stream"].iter().find(|name| fields.contains_key(**name))
    {
        Some(name) => Err(format!("{name:?} is numprobe's to set")),
        None => Ok(fields),
    }
}
