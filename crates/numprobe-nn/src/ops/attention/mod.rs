//! Attention over sequences that lie end to end in one matrix. Their lengths take the place of a
//! padding mask, and nothing is spent on padding.

mod backward;
mod forward;
mod plain;

use candle_core::{Result, Tensor};

use self::forward::{Sequence, attend};
use super::dropout::Dropout;
use super::graph::{Backward, Gradients, on_cpu, record, without_gradient};
use super::matrix::{Block, Matrix, blocks, ranges};
use super::product::Precision;

#[derive(Clone)]
pub(crate) struct Attention {
    pub(crate) heads: usize,
    /// Heads of keys and values. Each serves `heads / key_heads` neighbouring heads of queries.
    pub(crate) key_heads: usize,
    pub(crate) scale: f32,
    pub(crate) causal: bool,
    /// Heads × (2r + 1): added to a score by the key's position less the query's, clamped to ±r.
    pub(crate) relative_bias: Option<Tensor>,
    /// On the weights.
    pub(crate) dropout: Option<Dropout>,
    pub(crate) precision: Precision,
}

/// What the next `queries` rows attend to. They stand at the last positions of the keys.
pub(crate) struct Context {
    pub(crate) queries: usize,
    pub(crate) keys: Tensor,
    pub(crate) values: Tensor,
}

impl Context {
    /// From the keys and the values side by side.
    pub(crate) fn new(queries: usize, pairs: &Tensor) -> Result<Self> {
        let width = pairs.dim(1)? / 2;
        Ok(Self {
            queries,
            keys: pairs.narrow(1, 0, width)?,
            values: pairs.narrow(1, width, width)?,
        })
    }
}

impl Attention {
    /// The usual kind, for heads that are `width` wide together.
    pub(crate) fn new(heads: usize, width: usize, precision: Precision) -> Self {
        let scale = ((width / heads) as f32).sqrt().recip();
        let (relative_bias, dropout) = (None, None);
        Self { heads, key_heads: heads, scale, causal: false, relative_bias, dropout, precision }
    }

    /// Each sequence attends to itself. `joined` holds the queries, keys and values side by side.
    pub(crate) fn within(&self, joined: &Tensor, lengths: &[usize]) -> Result<Tensor> {
        let layout =
            Layout { width: joined.dim(1)? / 3, lengths: [lengths, lengths].map(Vec::from) };
        self.in_layout(&[joined], layout)
    }

    /// Each sequence of `queries` attends to its own in `pairs`, the keys and values side by side.
    pub(crate) fn across(
        &self,
        queries: &Tensor,
        pairs: &Tensor,
        lengths: [&[usize]; 2],
    ) -> Result<Tensor> {
        let layout = Layout { width: queries.dim(1)?, lengths: lengths.map(Vec::from) };
        self.in_layout(&[queries, pairs], layout)
    }

    fn in_layout(&self, inputs: &[&Tensor], layout: Layout) -> Result<Tensor> {
        layout.check(self, inputs)?;
        let has_backward = self.relative_bias.is_none() && self.key_heads == self.heads;
        let fused = || on_cpu(inputs, |inputs| attend(self, &layout.sequences(inputs), None));
        let Some(out) = has_backward.then(fused).flatten() else {
            let (queries, contexts) = layout.contexts(inputs)?;
            return self.apply(&queries, &contexts);
        };
        let (attention, shape) = (self.clone(), (inputs[0].dim(0)?, layout.width));
        record(inputs, out, shape, move |pass| layout.backward(&attention, &pass))
    }

    /// For keys and values that lie apart, as in caches. `queries` and the result are tokens ×
    /// (heads · size).
    pub(crate) fn apply(&self, queries: &Tensor, contexts: &[Context]) -> Result<Tensor> {
        self.check(queries, contexts)?;
        let mut tensors = vec![queries];
        tensors.extend(contexts.iter().flat_map(|context| [&context.keys, &context.values]));
        tensors.extend(&self.relative_bias);
        let out = without_gradient(&tensors, |inputs| {
            let lengths: Vec<_> = contexts.iter().map(|context| context.queries).collect();
            let sequences = ranges(&lengths).zip(inputs[1..].chunks(2)).map(|(rows, pair)| {
                let (top, queries) = (rows.start, inputs[0].with_rows(rows));
                Sequence { queries, keys: pair[0], values: pair[1], top }
            });
            let bias = inputs.get(1 + 2 * contexts.len()).copied();
            attend(self, &sequences.collect::<Vec<_>>(), bias)
        });
        match out {
            Some(out) => Tensor::from_vec(out, queries.shape(), queries.device()),
            None => self.plain(queries, contexts),
        }
    }

    fn fits(&self, queries: usize, keys: usize) -> bool {
        let is_aligned = self.causal || self.relative_bias.is_some();
        queries > 0 && keys >= if is_aligned { queries } else { 1 }
    }

    fn check(&self, queries: &Tensor, contexts: &[Context]) -> Result<()> {
        let (rows, width) = queries.dims2()?;
        let key_width = width / self.heads * self.key_heads;
        let fits = |Context { queries, keys, values }: &Context| {
            keys.dims() == values.dims()
                && matches!(*keys.dims(), [count, width] if self.fits(*queries, count) && width == key_width)
        };
        if rows != contexts.iter().map(|context| context.queries).sum::<usize>()
            || !contexts.iter().all(fits)
        {
            candle_core::bail!(
                "attention: the contexts do not fit queries of {:?}",
                queries.shape()
            );
        }
        Ok(())
    }
}

/// The queries are the first columns of the first input, and the keys and values are the last
/// columns of the last.
struct Layout {
    width: usize,
    /// Of the sequences of queries, and of those of keys.
    lengths: [Vec<usize>; 2],
}

impl Layout {
    fn check(&self, attention: &Attention, inputs: &[&Tensor]) -> Result<()> {
        let [queries, keys] = &self.lengths;
        let shapes = inputs.iter().map(|input| input.dims2()).collect::<Result<Vec<_>>>()?;
        let fits = queries.len() == keys.len()
            && queries.iter().zip(keys).all(|(&queries, &keys)| attention.fits(queries, keys))
            && shapes
                .iter()
                .zip(&self.lengths)
                .all(|(shape, all)| shape.0 == all.iter().sum::<usize>())
            && shapes.iter().map(|shape| shape.1).sum::<usize>() == 3 * self.width
            && self.width.is_multiple_of(attention.heads);
        if !fits {
            candle_core::bail!("attention: the lengths do not fit inputs of {shapes:?}");
        }
        Ok(())
    }

    fn sequences<'a>(&self, inputs: &[Matrix<'a>]) -> Vec<Sequence<'a>> {
        let (pairs, width) = (inputs[inputs.len() - 1], self.width);
        let keys = pairs.with_columns(pairs.columns - 2 * width..pairs.columns - width);
        let values = pairs.with_columns(pairs.columns - width..pairs.columns);
        let sequences = ranges(&self.lengths[0]).zip(ranges(&self.lengths[1]));
        let sequences = sequences.map(|(own, other)| Sequence {
            top: own.start,
            queries: inputs[0].with_rows(own).with_columns(0..width),
            keys: keys.with_rows(other.clone()),
            values: values.with_rows(other),
        });
        sequences.collect()
    }

    fn contexts(&self, inputs: &[&Tensor]) -> Result<(Tensor, Vec<Context>)> {
        let pairs = inputs[inputs.len() - 1];
        let pairs = pairs.narrow(1, pairs.dim(1)? - 2 * self.width, 2 * self.width)?;
        let contexts = self.lengths[0].iter().zip(ranges(&self.lengths[1]));
        let contexts = contexts.map(|(&queries, keys)| {
            Context::new(queries, &pairs.narrow(0, keys.start, keys.len())?)
        });
        Ok((inputs[0].narrow(1, 0, self.width)?, contexts.collect::<Result<_>>()?))
    }

    fn backward(&self, attention: &Attention, pass: &Backward) -> Gradients {
        let mut gradients: Gradients =
            pass.inputs.iter().map(|input| vec![0.0; input.rows * input.columns]).collect();
        let mut parts: [Vec<Block>; 3] = Default::default();
        for (at, (values, input)) in gradients.iter_mut().zip(pass.inputs).enumerate() {
            let heights = self.lengths[at].iter().copied();
            for block in blocks(values, input.columns, heights, self.width / attention.heads) {
                parts[at + block.columns.start / self.width].push(block);
            }
        }
        backward::propagate(attention, &self.sequences(pass.inputs), pass.gradient, parts);
        gradients
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::ops::testing::{assert_close, assert_twins_within, random};

    #[test]
    fn equals_its_twin_with_every_option() -> Result<()> {
        // Whole sequences, continued ones and single steps, as (queries, keys).
        let shapes = [(1, 1), (53, 53), (1, 40), (2, 2), (27, 300), (1, 3)];
        let (heads, size) = (4, 43);
        let rows = shapes.iter().map(|(queries, _)| queries).sum();
        let queries = random("queries", &[rows, heads * size + 5]).narrow(1, 5, heads * size)?;
        for key_heads in [1, 2, 4] {
            let contexts = shapes.map(|(queries, keys)| Context {
                queries,
                keys: random(&format!("keys {keys}"), &[keys, key_heads * size]),
                values: random(&format!("values {keys}"), &[keys, key_heads * size]),
            });
            for (causal, biased) in [(false, false), (false, true), (true, false), (true, true)] {
                let relative_bias = biased.then(|| random("bias", &[heads, 21]));
                let usual = Attention::new(heads, heads, Precision::F32);
                let attention = Attention { key_heads, scale: 0.7, causal, relative_bias, ..usual };
                let expected = attention.plain(&queries, &contexts)?;
                assert_close(&attention.apply(&queries, &contexts)?, &expected, 1e-5);
                assert!(attention.apply(&queries, &contexts[1..]).is_err());
            }
        }
        Ok(())
    }

    #[test]
    fn has_the_gradients_of_its_twin_with_masks_and_dropout() {
        let (own, other, width) = (vec![1, 101, 7], vec![4, 3, 70], 3 * 17);
        for (precision, tolerance) in [(Precision::F32, 1e-4), (Precision::Bf16, 0.03)] {
            for (causal, rate) in [(false, None), (false, Some(0.3)), (true, Some(0.3))] {
                let dropout = rate.map(|rate| Dropout { seed: 3, rate });
                let usual = Attention { dropout, ..Attention::new(3, width, precision) };
                let masked = Attention { causal, ..usual.clone() };
                let twin = |attention: &Attention, x: &[Tensor], keys: &[usize]| {
                    let layout = Layout { width, lengths: [own.clone(), keys.to_vec()] };
                    let (queries, contexts) = layout.contexts(&x.iter().collect::<Vec<_>>())?;
                    attention.plain(&queries, &contexts)
                };
                assert_twins_within(
                    tolerance,
                    &[&[109, 3 * width]],
                    |x| masked.within(&x[0], &own),
                    |x| twin(&masked, x, &own),
                );
                assert_twins_within(
                    tolerance,
                    &[&[109, width], &[77, 2 * width]],
                    |x| usual.across(&x[0], &x[1], [&own, &other]),
                    |x| twin(&usual, x, &other),
                );
            }
        }
    }
}
