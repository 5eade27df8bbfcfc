//! Attention over sequences that lie end to end in one matrix. Their lengths take the place of a
//! padding mask, and nothing is spent on padding.

mod backward;
mod forward;
mod layout;
mod plain;

use candle_core::{Result, Tensor};

use self::forward::{Sequence, attend};
use self::layout::Layout;
pub(super) use self::plain::{Padded, Span};
#[cfg(feature = "cuda")]
use super::cuda;
use super::dropout::Dropout;
use super::graph::{on_cpu, without_gradient};
use super::matrix::ranges;
use super::product::Precision;
use super::tape::Tape;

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
    pub(crate) fn within(&self, joined: &Tensor, lengths: &[usize], tape: &Tape) -> Result<Tensor> {
        self.in_layout(&[joined], Layout::new(joined.dim(1)? / 3, [lengths; 2], 1), tape)
    }

    /// [`within`](Self::within), where `biases` (heads × all sequences' queries · keys) are added to
    /// the scores.
    pub(crate) fn within_biased(
        &self,
        joined: &Tensor,
        biases: &Tensor,
        lengths: &[usize],
        tape: &Tape,
    ) -> Result<Tensor> {
        self.in_layout(&[joined, biases], Layout::new(joined.dim(1)? / 3, [lengths; 2], 1), tape)
    }

    /// Each sequence of `queries` attends to its own in `pairs`, the keys and values side by side.
    pub(crate) fn across(
        &self,
        queries: &Tensor,
        pairs: &Tensor,
        lengths: [&[usize]; 2],
        tape: &Tape,
    ) -> Result<Tensor> {
        self.in_layout(&[queries, pairs], Layout::new(queries.dim(1)?, lengths, 2), tape)
    }

    fn in_layout(&self, inputs: &[&Tensor], layout: Layout, tape: &Tape) -> Result<Tensor> {
        layout.check(self, inputs)?;
        #[cfg(feature = "cuda")]
        if inputs.len() == layout.sources && inputs[0].device().is_cuda() {
            let sources = inputs.iter().map(|input| input.contiguous());
            let sources = sources.collect::<Result<Vec<_>>>()?;
            let sources = Vec::from_iter(&sources);
            let (queries, contexts) = layout.contexts(&sources)?;
            if cuda::can_attend(self, &queries, &contexts) {
                return cuda::attend(self, (&queries, &contexts), &sources, tape);
            }
        }
        let has_backward = self.relative_bias.is_none() && self.key_heads == self.heads;
        let fused = || on_cpu(inputs, |inputs| attend(self, &layout.sequences(inputs), None));
        let Some(out) = has_backward.then(fused).flatten() else {
            let (queries, contexts) = layout.contexts(inputs)?;
            return match inputs.get(layout.sources) {
                Some(biases) => self.plain(&queries, &contexts, Some(biases)),
                None => self.apply(&queries, &contexts),
            };
        };
        let (attention, shape) = (self.clone(), (inputs[0].dim(0)?, layout.width));
        tape.record(inputs, out, shape, move |pass| layout.backward(&attention, &pass))
    }

    /// For keys and values that lie apart. `queries` and the result are tokens ×
    /// (heads · size).
    pub(crate) fn apply(&self, queries: &Tensor, contexts: &[Context]) -> Result<Tensor> {
        self.check(queries, contexts)?;
        let mut tensors = vec![queries];
        tensors.extend(contexts.iter().flat_map(|context| [&context.keys, &context.values]));
        tensors.extend(&self.relative_bias);
        #[cfg(feature = "cuda")]
        if cuda::can_attend(self, queries, contexts) && !tensors.iter().any(|one| one.track_op()) {
            return cuda::attend(self, (queries, contexts), &[], &Tape::default());
        }
        let out = without_gradient(&tensors, |inputs| {
            let lengths: Vec<_> = contexts.iter().map(|context| context.queries).collect();
            let sequences = ranges(&lengths).zip(inputs[1..].chunks(2)).map(|(rows, pair)| {
                let (top, queries) = (rows.start, inputs[0].with_rows(rows));
                Sequence { queries, keys: pair[0], values: pair[1], top, biases: None }
            });
            let bias = inputs.get(1 + 2 * contexts.len()).copied();
            attend(self, &sequences.collect::<Vec<_>>(), bias)
        });
        match out {
            Some(out) => Tensor::from_vec(out, queries.shape(), queries.device()),
            None => self.plain(queries, contexts, None),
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

#[cfg(test)]
mod tests {
    use super::*;
    use crate::engine::ops::testing::{assert_close, assert_twins_within, random};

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
                let expected = attention.plain(&queries, &contexts, None)?;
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
                    let attention = Attention { precision: Precision::F32, ..attention.clone() };
                    let sources = if keys == own { 1 } else { 2 };
                    let (queries, contexts) = Layout::new(width, [&own, keys], sources)
                        .contexts(&x.iter().collect::<Vec<_>>())?;
                    attention.plain(&queries, &contexts, x.get(sources))
                };
                assert_twins_within(
                    tolerance,
                    &[&[109, 3 * width], &[3, 1 + 101 * 101 + 49]],
                    |x, tape| masked.within_biased(&x[0], &x[1], &own, tape),
                    |x| twin(&masked, x, &own),
                );
                assert_twins_within(
                    tolerance,
                    &[&[109, 3 * width]],
                    |x, tape| masked.within(&x[0], &own, tape),
                    |x| twin(&masked, x, &own),
                );
                assert_twins_within(
                    tolerance,
                    &[&[109, width], &[77, 2 * width]],
                    |x, tape| usual.across(&x[0], &x[1], [&own, &other], tape),
                    |x| twin(&usual, x, &other),
                );
            }
        }
    }
}
