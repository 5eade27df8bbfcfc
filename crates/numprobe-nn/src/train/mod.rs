//! Trains a model from a config into a folder, from which a killed run goes on exactly.

mod any_model;
mod bare;
mod batches;
mod config;
mod data;
mod initial;
mod lessons;
mod model_config;
mod optimizer;
mod run;
mod session;
mod step;
mod store;
mod supply;

use std::path::{Path, PathBuf};

use numprobe_core::data::Item;
use numprobe_core::{Error, Result};

pub use self::bare::BareEncoder;
pub use self::config::Config;
use self::data::Data;
pub use self::run::{TrainedModel, TrainedRun};
use self::session::{Origin, Session};
use self::store::{CHECKPOINT, MODEL, Stamp, Store};
use crate::Device;

/// Finds what a config names.
pub trait Sources {
    fn data(&self, name: &str) -> Result<Vec<Item>>;

    /// The folder of a pretrained model. `check` judges it by its `config.json` alone.
    fn model(&self, name: &str, check: &dyn Fn(&Path) -> Result<()>) -> Result<PathBuf>;
}

pub enum Event {
    Note(String),
    /// The steps begin, after `done` of them in an earlier run.
    Started {
        done: usize,
        steps: usize,
    },
    Stepped {
        loss: f64,
    },
    /// In percent, on the held-out passages.
    Evaluated {
        step: usize,
        em: f64,
        f1: f64,
    },
}

pub fn train(
    config: &Config,
    out: &Path,
    device: Device,
    sources: &dyn Sources,
    watch: &mut dyn FnMut(Event),
) -> Result<()> {
    crate::engine::ops::keep_freed_memory();
    let data = Data::read(config, sources)?;
    let (store, fresh) = (Store::open(out, config)?, Stamp::new(data.hash.clone()));
    let finished = store.stamp(MODEL)?.filter(|stamp| stamp.finished);
    let earlier = if finished.is_some() { finished } else { store.stamp(CHECKPOINT)? };
    let (origin, stamp) = match earlier {
        Some(stamp) if stamp.data != fresh.data => {
            return Err(
                Error::new("it holds a run on other data: choose another --out").at(out.display())
            );
        }
        Some(stamp) if stamp.finished => {
            watch(Event::Note(format!("this run has ended already, at step {}", stamp.step)));
            return store.remove_checkpoint();
        }
        Some(stamp) => (Origin::Checkpoint, stamp),
        None => {
            let start = match &config.from {
                Some(earlier) => TrainedRun::open(earlier)?.pass_on(config, out)?,
                None => config.model.create(out, data.items(), sources)?,
            };
            (Origin::Start(start), fresh)
        }
    };
    if config.falls_back_on(device) {
        watch(Event::Note("this CPU has no fast 16-bit products, so f32 is used".to_owned()));
    }
    config.open_model(out)?.train(Session { config, data, store, origin, stamp, device, watch })
}
