//! The TOML file that describes one training run.

use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

use numprobe_core::form::Form;
use numprobe_core::{Error, Result, unknown_format};
use serde::{Deserialize, Serialize};

use super::any_model::AnyModel;
use super::data::SetSettings;
use super::model_config::ModelConfig;
use super::optimizer::OptimizerSettings;
use crate::Device;
use crate::check::require;
use crate::engine::folder::ModelFolder;
use crate::engine::ops::{Precision, is_in_integers};

const FORMAT: i64 = 1;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Config {
    format: i64,
    #[serde(default)]
    pub(super) seed: u32,
    /// The folder of an earlier run, whose weights this one starts from.
    pub(super) from: Option<PathBuf>,
    pub(crate) model: ModelConfig,
    pub(super) data: Vec<SetSettings>,
    pub(super) training: Training,
    #[serde(default)]
    pub(super) optimizer: OptimizerSettings,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct Training {
    pub(super) steps: Option<NonZeroUsize>,
    /// Over the first set.
    pub(super) epochs: Option<f64>,
    pub(super) dropout: f64,
    pub(super) precision: Precision,
    /// Passages of the first set that are scored, not trained on.
    pub(super) held_out: usize,
    /// In steps. By default once an epoch.
    pub(super) evaluate_every: Option<NonZeroUsize>,
    /// Evaluations without a better F1 that end the run. With it, the best weights are kept.
    pub(super) patience: Option<NonZeroUsize>,
    pub(super) save_every: NonZeroUsize,
    /// About the most tokens in one forward and backward pass.
    pub(super) pass_tokens: NonZeroUsize,
}

impl Default for Training {
    fn default() -> Self {
        Self {
            steps: None,
            epochs: None,
            dropout: 0.1,
            precision: Precision::F32,
            held_out: 0,
            evaluate_every: None,
            patience: None,
            save_every: const { NonZeroUsize::new(200).unwrap() },
            pass_tokens: const { NonZeroUsize::new(2048).unwrap() },
        }
    }
}

impl Config {
    pub fn read(path: &Path) -> Result<Self> {
        let text = std::fs::read_to_string(path).map_err(Error::new);
        text.and_then(|text| Self::parse(&text)).map_err(|cause| cause.at(path.display()))
    }

    pub(crate) fn parse(text: &str) -> Result<Self> {
        let unreadable = |cause: toml::de::Error| Error::new(cause.to_string().trim_end());
        match text.parse::<toml::Table>().map_err(unreadable)?.get("format") {
            Some(toml::Value::Integer(FORMAT)) => {}
            Some(other) => return Err(unknown_format(other, FORMAT)),
            None => return Err(Error::new(format!("it must begin with `format = {FORMAT}`"))),
        }
        let config: Self = toml::from_str(text).map_err(unreadable)?;
        config.model.check().map_err(|cause| cause.at("[model]"))?;
        require(!config.data.is_empty(), "it names no [[data]]")?;
        config
            .data
            .iter()
            .try_for_each(SetSettings::check)
            .map_err(|cause| cause.at("[[data]]"))?;
        config.training.check().map_err(|cause| cause.at("[training]"))?;
        config.optimizer.check().map_err(|cause| cause.at("[optimizer]"))?;
        Ok(config)
    }

    /// In place of the first set, and of any other with the same source.
    pub fn set_data(&mut self, source: &str) {
        let first = self.data[0].clone();
        for (at, data) in self.data.iter_mut().enumerate() {
            if at == 0 || data.has_source_of(&first) {
                data.set_source(source.to_owned());
            }
        }
    }

    pub fn set_form(&mut self, form: Form) -> Result<()> {
        self.model.set_form(form).map_err(|cause| cause.at("--form"))
    }

    pub fn set_from(&mut self, folder: PathBuf) {
        self.from = Some(folder);
    }

    pub fn set_steps(&mut self, steps: NonZeroUsize) {
        (self.training.steps, self.training.epochs) = (Some(steps), None);
    }

    pub fn set_seed(&mut self, seed: u32) {
        self.seed = seed;
    }

    pub(crate) fn precision_on(&self, device: Device) -> Precision {
        self.training.precision.on(device)
    }

    /// Whether training is in f32 there, though bf16 was asked for.
    pub(super) fn falls_back_on(&self, device: Device) -> bool {
        let asked = self.training.precision;
        asked.on(device) != asked && !is_in_integers(asked)
    }

    pub(super) fn open_model(&self, folder: &Path) -> Result<Box<dyn AnyModel>> {
        self.model.open(ModelFolder(folder), self.training.dropout as f32)
    }
}

impl Training {
    fn check(&self) -> Result<()> {
        require(self.steps.is_some() != self.epochs.is_some(), "give either steps or epochs")?;
        require(
            self.epochs.is_none_or(|epochs| epochs > 0.0 && epochs.is_finite()),
            "epochs must be positive",
        )?;
        require((0.0..1.0).contains(&self.dropout), "dropout must be from 0 to below 1")?;
        let is_scored = self.patience.is_some() || self.evaluate_every.is_some();
        require(
            !is_scored || self.held_out > 0,
            "patience and evaluate_every need held_out passages",
        )
    }
}
