//! Layers with weights, shared by the models. Tensors are tokens × width throughout.

mod perceptron;
mod recurrent;
mod sequences;
mod token_table;

use candle_core::{Result, Tensor};
use candle_nn::Init;

pub(crate) use self::perceptron::Perceptron;
pub(crate) use self::recurrent::BiGru;
pub(crate) use self::sequences::{encode_in_runs, owners, pool, sinusoids, split_rows};
pub(crate) use self::token_table::TokenTable;
use crate::engine::ops::{self, Activation, Mode, Weight};
use crate::engine::pass::Pass;
use crate::engine::weights::Weights;

pub(crate) struct Linear {
    weight: Weight,
    bias: Option<Tensor>,
}

impl Linear {
    pub(crate) fn new(weight: &Tensor, mode: Mode) -> Result<Self> {
        Ok(Self { weight: Weight::new(weight, mode)?, bias: None })
    }

    #[must_use]
    pub(crate) fn with_bias(self, bias: Tensor) -> Self {
        Self { bias: Some(bias), ..self }
    }

    /// Loads one layer, or joins several that read the same input, as (name, outputs).
    pub(crate) fn load(
        weights: &Weights,
        inputs: usize,
        parts: &[(&str, usize)],
        biased: bool,
    ) -> Result<Self> {
        let biases = parts.iter().map(|&(name, outputs)| weights.pp(name).get(outputs, "bias"));
        let bias = biased.then(|| Tensor::cat(&biases.collect::<Result<Vec<_>>>()?, 0));
        Ok(Self { weight: weights.matrix(inputs, parts)?, bias: bias.transpose()? })
    }

    pub(crate) fn forward(&self, x: &Tensor, pass: &Pass) -> Result<Tensor> {
        ops::linear(x, &self.weight, self.bias.as_ref(), None, &pass.tape)
    }

    pub(crate) fn add_to(&self, residual: &Tensor, x: &Tensor, pass: &Pass) -> Result<Tensor> {
        ops::linear(x, &self.weight, self.bias.as_ref(), Some(residual), &pass.tape)
    }

    /// [`add_to`](Self::add_to), with dropout on what is added.
    pub(crate) fn add_dropped(&self, residual: &Tensor, x: &Tensor, pass: &Pass) -> Result<Tensor> {
        if pass.drops() {
            pass.add(residual, &self.forward(x, pass)?)
        } else {
            self.add_to(residual, x, pass)
        }
    }
}

pub(crate) struct Norm {
    weight: Tensor,
    bias: Option<Tensor>,
    epsilon: f32,
}

impl Norm {
    pub(crate) fn rms(weights: &Weights, width: usize, epsilon: f32) -> Result<Self> {
        Ok(Self {
            weight: weights.get_with_hints(width, "weight", Init::Const(1.0))?,
            bias: None,
            epsilon,
        })
    }

    /// Gemma's, whose weights are stored less one.
    pub(crate) fn rms_from_one(weights: &Weights, width: usize, epsilon: f32) -> Result<Self> {
        Ok(Self { weight: (weights.get(width, "weight")? + 1.0)?, bias: None, epsilon })
    }

    pub(crate) fn layer(weights: &Weights, width: usize, epsilon: f32) -> Result<Self> {
        Ok(Self { bias: Some(weights.get(width, "bias")?), ..Self::rms(weights, width, epsilon)? })
    }

    pub(crate) fn forward(&self, x: &Tensor, pass: &Pass) -> Result<Tensor> {
        match &self.bias {
            Some(bias) => ops::layer_norm(x, &self.weight, bias, self.epsilon, &pass.tape),
            None => ops::rms_norm(x, &self.weight, self.epsilon),
        }
    }
}

pub(crate) struct FeedForward {
    /// If `gated`, the gate's outputs and then those that it multiplies.
    pub(crate) up: Linear,
    pub(crate) gated: bool,
    pub(crate) activation: Activation,
    pub(crate) down: Linear,
}

impl FeedForward {
    /// What `down` reads.
    pub(crate) fn hidden(&self, x: &Tensor, pass: &Pass) -> Result<Tensor> {
        let parts = self.up.forward(x, pass)?.chunk(if self.gated { 2 } else { 1 }, 1)?;
        self.activation.apply(&parts[0], parts.get(1), &pass.tape)
    }

    pub(crate) fn add_to(&self, residual: &Tensor, x: &Tensor, pass: &Pass) -> Result<Tensor> {
        self.down.add_to(residual, &self.hidden(x, pass)?, pass)
    }
}

pub(crate) struct Embedding(Tensor);

impl Embedding {
    pub(crate) fn load(weights: &Weights, count: usize, width: usize) -> Result<Self> {
        weights.get((count, width), "weight").map(Self)
    }

    /// For one that is trained from values in ±`bound`.
    pub(crate) fn fresh(weights: &Weights, count: usize, width: usize, bound: f64) -> Result<Self> {
        weights
            .get_with_hints((count, width), "weight", Init::Uniform { lo: -bound, up: bound })
            .map(Self)
    }

    pub(crate) fn forward(&self, ids: impl Iterator<Item = u32>) -> Result<Tensor> {
        ops::rows(&self.0, &Vec::from_iter(ids))
    }
}

/// Splits the joined queries, keys and values into the queries and the rest.
pub(crate) fn split_queries(joined: &Tensor) -> Result<(Tensor, Tensor)> {
    let width = joined.dim(1)? / 3;
    Ok((joined.narrow(1, 0, width)?, joined.narrow(1, width, 2 * width)?))
}
