//! Models that are trained and run in process.
//!
//! This crate is internal and changes without notice. Use the `numprobe` crate.

mod chat;
mod checkpoint;
mod decoder;
mod device;
mod discrete;
mod extract;
mod folder;
mod generate;
mod layers;
mod likelihood;
mod local;
mod models;
mod numerals;
mod ops;
mod pass;
mod pieces;
mod tokenizer;
pub mod train;
mod trained;
mod vocabulary;
mod weights;
mod words;

use std::num::NonZeroUsize;

pub use device::Device;
pub use folder::fingerprint;
pub use local::LocalModel;
use numprobe_core::answerer::Reply;
pub use ops::prepare_process;
pub use trained::{TrainedModel, TrainedRun};

#[derive(Clone, Copy, Debug)]
pub struct Options {
    /// The most tokens of a reply, its end mark included.
    pub max_new_tokens: NonZeroUsize,
    /// A step takes in new prompts until it has this many tokens. Replies do not depend on it.
    pub batch_tokens: NonZeroUsize,
    pub device: Device,
}

impl Default for Options {
    fn default() -> Self {
        let threads = NonZeroUsize::new(rayon::current_num_threads()).unwrap_or(NonZeroUsize::MIN);
        Self {
            max_new_tokens: const { NonZeroUsize::new(64).unwrap() },
            batch_tokens: threads.saturating_mul(const { NonZeroUsize::new(2048).unwrap() }),
            device: Device::Cpu,
        }
    }
}

type Deliver<'a, 'b> = &'a mut (dyn FnMut(usize, Reply) -> numprobe_core::Result<()> + 'b);

fn overflow(tokens: usize, limit: usize) -> Option<Reply> {
    let why = || format!("the prompt has {tokens} tokens, and the model takes {limit}");
    (tokens > limit).then(|| Reply::Overflow(why()))
}

fn not_finite() -> Reply {
    Reply::Failed("the model's scores are not finite, so its weights may be damaged".to_owned())
}
