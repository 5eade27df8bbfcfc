//! Layers with weights, shared by the models. Tensors are tokens × width throughout.

use candle_core::{Result, Tensor};
use candle_nn::VarBuilder;

use crate::ops::{self, Activation, Context, Weight};

pub(crate) struct Linear {
    weight: Weight,
    bias: Option<Tensor>,
}

impl Linear {
    pub(crate) fn new(weight: &Tensor) -> Result<Self> {
        Ok(Self { weight: Weight::new(weight)?, bias: None })
    }

    /// Loads one layer, or joins several that read the same input, as (name, outputs).
    pub(crate) fn load(
        weights: &VarBuilder,
        inputs: usize,
        parts: &[(&str, usize)],
        biased: bool,
    ) -> Result<Self> {
        let joined = |load: &dyn Fn(VarBuilder, usize) -> Result<Tensor>| {
            let parts = parts.iter().map(|&(name, outputs)| load(weights.pp(name), outputs));
            Tensor::cat(&parts.collect::<Result<Vec<_>>>()?, 0)
        };
        let weight = joined(&|part, outputs| part.get((outputs, inputs), "weight"))?;
        let bias =
            biased.then(|| joined(&|part, outputs| part.get(outputs, "bias"))).transpose()?;
        Ok(Self { bias, ..Self::new(&weight)? })
    }

    pub(crate) fn forward(&self, x: &Tensor) -> Result<Tensor> {
        ops::linear(x, &self.weight, self.bias.as_ref(), None)
    }

    pub(crate) fn add_to(&self, residual: &Tensor, x: &Tensor) -> Result<Tensor> {
        ops::linear(x, &self.weight, self.bias.as_ref(), Some(residual))
    }
}

pub(crate) struct Norm {
    weight: Tensor,
    bias: Option<Tensor>,
    epsilon: f32,
}

impl Norm {
    pub(crate) fn rms(weights: &VarBuilder, width: usize, epsilon: f32) -> Result<Self> {
        Ok(Self { weight: weights.get(width, "weight")?, bias: None, epsilon })
    }

    pub(crate) fn layer(weights: &VarBuilder, width: usize, epsilon: f32) -> Result<Self> {
        Ok(Self { bias: Some(weights.get(width, "bias")?), ..Self::rms(weights, width, epsilon)? })
    }

    pub(crate) fn forward(&self, x: &Tensor) -> Result<Tensor> {
        match &self.bias {
            Some(bias) => ops::layer_norm(x, &self.weight, bias, self.epsilon),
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
    pub(crate) fn add_to(&self, residual: &Tensor, x: &Tensor) -> Result<Tensor> {
        let parts = self.up.forward(x)?.chunk(if self.gated { 2 } else { 1 }, 1)?;
        self.down.add_to(residual, &self.activation.apply(&parts[0], parts.get(1))?)
    }
}

pub(crate) struct Embedding(Tensor);

impl Embedding {
    pub(crate) fn load(weights: &VarBuilder, count: usize, width: usize) -> Result<Self> {
        weights.get((count, width), "weight").map(Self)
    }

    pub(crate) fn forward(&self, ids: impl Iterator<Item = u32>) -> Result<Tensor> {
        self.0.index_select(&Tensor::from_iter(ids, self.0.device())?, 0)
    }

    /// The layer that gives logits. A stored one is used even if the config calls it `tied` to the
    /// embedding, since transformers 5 saves every T5 so.
    pub(crate) fn head(&self, weights: &VarBuilder, tied: bool) -> Result<Linear> {
        const NAME: &str = "lm_head.weight";
        if tied && !weights.contains_tensor(NAME) {
            return Linear::new(&self.0);
        }
        Linear::new(&weights.get(self.0.shape(), NAME)?)
    }
}

/// The rows of each sequence, without copying them.
pub(crate) fn split_rows(x: &Tensor, lengths: &[usize]) -> Result<Vec<Tensor>> {
    let ends = lengths.iter().scan(0, |end, length| {
        *end += length;
        Some(*end)
    });
    ends.zip(lengths).map(|(end, &length)| x.narrow(0, end - length, length)).collect()
}

/// A context from the keys and the values side by side.
pub(crate) fn context(queries: usize, pairs: &Tensor) -> Result<Context> {
    let width = pairs.dim(1)? / 2;
    Ok(Context {
        queries,
        keys: pairs.narrow(1, 0, width)?,
        values: pairs.narrow(1, width, width)?,
    })
}

/// Splits the joined queries, keys and values into the queries and the rest.
pub(crate) fn split_queries(joined: &Tensor) -> Result<(Tensor, Tensor)> {
    let width = joined.dim(1)? / 3;
    Ok((joined.narrow(1, 0, width)?, joined.narrow(1, width, 2 * width)?))
}

/// Each sequence attends to itself, given the joined queries, keys and values.
pub(crate) fn attend_within(
    attention: &ops::Attention,
    joined: &Tensor,
    lengths: &[usize],
) -> Result<Tensor> {
    let (queries, pairs) = split_queries(joined)?;
    let sequences = split_rows(&pairs, lengths)?;
    let contexts = lengths.iter().zip(&sequences).map(|(&length, pairs)| context(length, pairs));
    attention.apply(&queries, &contexts.collect::<Result<Vec<_>>>()?)
}

/// Runs an encoder on runs of sequences small enough for their activations to stay in the
/// processor's cache, and returns each sequence's rows.
pub(crate) fn encode_in_runs<T: Sync>(
    sequences: &[T],
    lengths: &[usize],
    encode: &(impl Fn(&[T], &[usize]) -> Result<Tensor> + Sync),
) -> Result<Vec<Tensor>> {
    const RUN_TOKENS: usize = 1024;
    if sequences.is_empty() {
        return Ok(Vec::new());
    }
    if sequences.len() == 1 || lengths.iter().sum::<usize>() <= RUN_TOKENS {
        return split_rows(&encode(sequences, lengths)?, lengths);
    }
    let half = sequences.len() / 2;
    let (first, second) = rayon::join(
        || encode_in_runs(&sequences[..half], &lengths[..half], encode),
        || encode_in_runs(&sequences[half..], &lengths[half..], encode),
    );
    Ok([first?, second?].concat())
}
