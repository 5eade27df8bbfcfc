//! A pretrained encoder by itself, on the trainer's own steps, to be compared with PyTorch's.

use std::path::Path;

use candle_core::Device;
use numprobe_core::hash::seeded_rng;
use numprobe_core::{Error, Result};

use super::batches::passes;
use super::config::Training;
use super::model_config::Start;
use super::optimizer::{OptimizerSettings, State};
use super::{initial, step};
use crate::engine::checkpoint::Checkpoint;
use crate::engine::folder::{CONFIG, ModelFolder};
use crate::engine::layers::{Linear, encode_in_runs};
use crate::engine::likelihood::Distributions;
use crate::engine::ops::{Mode, Precision};
use crate::engine::pass::Pass;
use crate::engine::weights::{PRETRAINED, Weights};
use crate::paper::model::Prepared;
use crate::pretrained::bert::{self, Encoder, Tokens};

/// Each sequence's last layer, row after row.
type States = Vec<Vec<f32>>;

/// Sequences are lists of token ids, all in the first segment.
pub struct BareEncoder {
    config: bert::Config,
    state: State,
    precision: Precision,
    device: Device,
    steps: usize,
}

impl Prepared for Vec<u32> {
    fn tokens(&self) -> usize {
        self.len()
    }

    fn is_cut(&self) -> bool {
        false
    }
}

fn tokens(sequences: &[&Vec<u32>]) -> Tokens {
    let mut tokens = Tokens::default();
    sequences.iter().for_each(|ids| tokens.push(ids, 0));
    tokens
}

fn load(config: &bert::Config, weights: &Weights) -> candle_core::Result<(Encoder, Linear)> {
    let head = Linear::load(weights, config.width(), &[("head", 1)], false)?;
    Ok((Encoder::load(&weights.pp(PRETRAINED), config)?, head))
}

impl BareEncoder {
    pub fn load(folder: &Path, precision: Precision, device: crate::Device) -> Result<Self> {
        crate::engine::ops::keep_freed_memory();
        let device = device.open()?;
        let config = bert::Config::of_encoder(ModelFolder(folder), CONFIG)?;
        let pretrained = config.encoder_in(&Weights::new(
            Checkpoint::open(ModelFolder(folder))?,
            &device,
            Mode::default(),
        ));
        let start = Start { pretrained: Some(pretrained), ..Start::default() };
        let weights =
            initial::weights(&start, 0, &device, |weights| load(&config, weights).map(drop));
        let state = weights
            .and_then(|weights| State::new(weights, &OptimizerSettings::default(), |_| false));

        Ok(Self { config, state: state.map_err(Error::new)?, precision, device, steps: 0 })
    }

    /// A function that encodes a batch.
    pub fn inference(&self) -> Result<impl Fn(&[Vec<u32>]) -> Result<States> + use<>> {
        let mode = Mode { precision: self.precision, training: false };
        let weights = Weights::of(self.state.answering(), &self.device, mode);
        let (encoder, _) = load(&self.config, &weights).map_err(Error::new)?;
        Ok(move |batch: &[Vec<u32>]| {
            let (sequences, lengths): (Vec<_>, Vec<_>) =
                batch.iter().map(|ids| (ids, ids.len())).unzip();
            let encoded = encode_in_runs(&sequences, &lengths, &|run, _| {
                encoder.forward(&tokens(run), &Pass::answering())
            });
            let values = encoded
                .and_then(|all| all.iter().map(|rows| rows.flatten_all()?.to_vec1()).collect());
            values.map_err(Error::new)
        })
    }

    /// One step of AdamW on all weights, towards pointing at each sequence's middle.
    pub fn train(&mut self, batch: &[Vec<u32>], dropout: f32) -> Result<f64> {
        self.try_train(batch, dropout).map_err(Error::new)
    }

    fn try_train(&mut self, batch: &[Vec<u32>], dropout: f32) -> candle_core::Result<f64> {
        let (weights, mode) =
            (self.state.tracked(), Mode { precision: self.precision, training: true });
        let (encoder, head) = rayon::scope(|_| {
            load(&self.config, &Weights::of(weights.clone(), &self.device, mode))
        })?;
        let Training { pass_tokens, .. } = Training::default();
        let share = 1.0 / batch.len() as f32;
        let passes = passes(
            &Vec::from_iter(batch.iter().map(|ids| (ids, share))),
            pass_tokens.get(),
            &self.device,
        );
        let begin = |number: usize| {
            Pass::training(seeded_rng(self.steps as u64, &[&number.to_string()]), dropout)
        };
        let (loss, gradients) = step::gradients(&weights, &passes, begin, |sequences, pass| {
            let (sequences, shares): (Vec<_>, Vec<_>) = sequences.iter().copied().unzip();
            let (tokens, mut all) = (tokens(&sequences), Distributions::default());
            let places =
                all.add(&head.forward(&encoder.forward(&tokens, pass)?, pass)?, &tokens.lengths)?;
            let middles = tokens
                .lengths
                .iter()
                .enumerate()
                .map(|(at, length)| vec![vec![all.choice(places, at, length / 2)]]);
            all.loss(middles.zip(shares))
        })?;
        self.state.update(&gradients, &OptimizerSettings::default(), (self.steps, 10_000))?;
        self.steps += 1;
        Ok(loss)
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::engine::ops::testing::{RandomWeights, assert_close, random, with_twins};

    #[test]
    fn the_twins_give_an_encoder_the_same_gradients() {
        let config: bert::Config = serde_json::from_value(json!({
        "model_type": "bert", "vocab_size": 12, "hidden_size": 24, "intermediate_size": 30,
        "num_hidden_layers": 2, "num_attention_heads": 4, "hidden_act": "gelu", "max_position_embeddings": 400,
    }))
    .unwrap();
        let mut tokens = Tokens::default();
        for length in [3, 1, 300, 9] {
            tokens.push(&Vec::from_iter((0..length).map(|at| at * at % 12)), 0);
        }
        let pretrained = Some(Weights::new(RandomWeights, &Device::Cpu, Mode::default()));
        let weights = initial::weights(
            &Start { pretrained, ..Start::default() },
            0,
            &Device::Cpu,
            |weights| load(&config, weights).map(drop),
        );
        let weights = State::new(weights.unwrap(), &OptimizerSettings::default(), |name| {
            name == "head.weight"
        })
        .unwrap()
        .tracked();
        let gradients = || {
            let (mode, pass) = (Mode { training: true, ..Mode::default() }, Pass::answering());
            let encoder =
                load(&config, &Weights::of(weights.clone(), &Device::Cpu, mode)).unwrap().0;
            let out = encoder.forward(&tokens, &pass).unwrap();
            pass.tape
                .backward(&(random("upstream", out.dims()) * out).unwrap().sum_all().unwrap())
                .unwrap()
        };
        let (expected, found) = (gradients(), with_twins(gradients));
        for weight in weights.values().filter(|weight| weight.is_variable()) {
            assert_close(found.get(weight).unwrap(), expected.get(weight).unwrap(), 1e-3);
        }
    }
}
