//! Attention over sequences that lie end to end in one matrix, so that nothing is padded.

use candle_core::{D, Result, Tensor};
use pulp::{Simd, WithSimd};
use rayon::prelude::*;

use super::arch::Arch;
use super::math::{dot, exponentiate};
use super::matrix::{Block, Matrix, blocks, fused, steps};
use super::product::{Packed, TILE_ROWS};

/// Queries whose scores are held at once. Memory thus grows with the length, not with its square.
const QUERY_BLOCK: usize = 4 * TILE_ROWS;

#[derive(Clone)]
pub(crate) struct Attention {
    pub(crate) heads: usize,
    /// Heads of keys and values. Each serves `heads / key_heads` neighbouring heads of queries.
    pub(crate) key_heads: usize,
    pub(crate) scale: f32,
    pub(crate) causal: bool,
    /// Heads × (2r + 1): added to a score by the key's position less the query's, clamped to ±r.
    pub(crate) relative_bias: Option<Tensor>,
}

/// What the next `queries` rows attend to. They stand at the last positions of the keys.
pub(crate) struct Context {
    pub(crate) queries: usize,
    pub(crate) keys: Tensor,
    pub(crate) values: Tensor,
}

impl Attention {
    /// `queries` and the result are tokens × (heads · size).
    pub(crate) fn apply(&self, queries: &Tensor, contexts: &[Context]) -> Result<Tensor> {
        self.check(queries, contexts)?;
        let mut tensors = vec![queries];
        tensors.extend(contexts.iter().flat_map(|context| [&context.keys, &context.values]));
        tensors.extend(&self.relative_bias);
        match fused(&tensors, |inputs| self.attend(inputs, contexts)) {
            Some(out) => Tensor::from_vec(out, queries.shape(), queries.device()),
            None => self.plain(queries, contexts),
        }
    }

    fn check(&self, queries: &Tensor, contexts: &[Context]) -> Result<()> {
        let (rows, width) = queries.dims2()?;
        let key_width = width / self.heads * self.key_heads;
        let fits = |Context { queries, keys, values }: &Context| {
            keys.dims() == values.dims()
                && matches!(*keys.dims(), [count, width] if count >= *queries && width == key_width)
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

    /// `inputs` are the queries, each context's keys and values, and then any bias.
    fn attend(&self, inputs: &[Matrix], contexts: &[Context]) -> Vec<f32> {
        let (queries, bias) = (inputs[0], inputs.get(1 + 2 * contexts.len()));
        let (size, group) = (queries.columns / self.heads, self.heads / self.key_heads);
        let mut out = vec![0.0; queries.rows * queries.columns];
        let heights = contexts.iter().map(|context| context.queries);
        blocks(&mut out, queries.columns, heights, group * size).into_par_iter().for_each(
            |block| {
                let Block { band, rows, columns, mut out } = block;
                let key_head = columns.start / (group * size);
                let key_columns = key_head * size..(key_head + 1) * size;
                Arch::best().dispatch(Group {
                    queries: queries.with_rows(rows).with_columns(columns),
                    keys: inputs[1 + 2 * band].with_columns(key_columns.clone()),
                    values: inputs[2 + 2 * band].with_columns(key_columns),
                    bias: bias.map(|bias| bias.with_rows(key_head * group..(key_head + 1) * group)),
                    attention: self,
                    out: &mut out,
                });
            },
        );
        out
    }

    fn plain(&self, queries: &Tensor, contexts: &[Context]) -> Result<Tensor> {
        let size = queries.dim(1)? / self.heads;
        // tokens × (heads · size) → heads × tokens × size
        let split = |x: &Tensor, heads: usize| {
            let x =
                x.reshape((x.dim(0)?, heads, 1, size))?.repeat((1, 1, self.heads / heads, 1))?;
            x.flatten(1, 2)?.transpose(0, 1)?.contiguous()
        };
        let mut top = 0;
        let outputs = contexts.iter().map(|context| {
            let queries = split(&queries.narrow(0, top, context.queries)?, self.heads)?;
            top += context.queries;
            let scores = queries.matmul(&split(&context.keys, self.key_heads)?.t()?)?;
            let scores = self.plain_bias((scores * f64::from(self.scale))?)?;
            let weights = candle_nn::ops::softmax(&scores, D::Minus1)?;
            weights.matmul(&split(&context.values, self.key_heads)?)?.transpose(0, 1)?.flatten(1, 2)
        });
        Tensor::cat(&outputs.collect::<Result<Vec<_>>>()?, 0)
    }

    fn plain_bias(&self, mut scores: Tensor) -> Result<Tensor> {
        let (_, queries, keys) = scores.dims3()?;
        let positions = |from: usize| Tensor::arange(from as i64, keys as i64, scores.device());
        let offsets = positions(0)?.broadcast_sub(&positions(keys - queries)?.unsqueeze(1)?)?;
        if let Some(bias) = &self.relative_bias {
            let reach = (bias.dim(1)? / 2) as i64;
            let columns = (offsets.clamp(-reach, reach)? + reach as f64)?.flatten_all()?;
            scores = (&scores + bias.index_select(&columns, 1)?.reshape(scores.shape())?)?;
        }
        if self.causal {
            let hidden = offsets.gt(0i64)?.to_dtype(scores.dtype())?;
            scores = scores.broadcast_sub(&(hidden * 1e30)?)?;
        }
        Ok(scores)
    }
}

/// The heads of one sequence that share their keys and values.
struct Group<'a, 'b> {
    attention: &'a Attention,
    queries: Matrix<'a>,
    keys: Matrix<'a>,
    values: Matrix<'a>,
    bias: Option<Matrix<'a>>,
    out: &'a mut [&'b mut [f32]],
}

impl WithSimd for Group<'_, '_> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(mut self, simd: S) {
        if self.queries.rows == 1 { self.attend_once(simd) } else { self.attend_in_blocks() }
    }
}

impl Group<'_, '_> {
    fn heads(&self) -> usize {
        self.queries.columns / self.keys.columns
    }

    /// The bias from the last query to the first key, and on to that from the first query to the
    /// last key. Each query's biases are a window of it.
    fn bias_line(&self, head: usize) -> Vec<f32> {
        let length = self.keys.rows + self.queries.rows - 1;
        let Some(bias) = self.bias.map(|bias| bias.row(head)) else { return vec![0.0; length] };
        let column = |at: usize| (at + bias.len() / 2).saturating_sub(self.keys.rows - 1);
        (0..length).map(|at| bias[column(at).min(bias.len() - 1)]).collect()
    }

    /// For one query, packing the keys and values would cost more than using them.
    #[inline(always)]
    fn attend_once<S: Simd>(&mut self, simd: S) {
        let (size, count) = (self.keys.columns, self.keys.rows);
        let mut scores: Vec<_> = (0..self.heads()).map(|head| self.bias_line(head)).collect();
        for key in 0..count {
            for (scores, query) in scores.iter_mut().zip(self.queries.row(0).chunks(size)) {
                scores[key] += self.attention.scale * dot(simd, query, self.keys.row(key));
            }
        }
        for scores in &mut scores {
            let total = exponentiate(scores);
            divide(scores, total);
        }
        for key in 0..count {
            for (weights, out) in scores.iter().zip(self.out[0].chunks_mut(size)) {
                let weight = weights[key];
                for (out, value) in out.iter_mut().zip(self.values.row(key)) {
                    *out += weight * value;
                }
            }
        }
    }

    #[inline(always)]
    fn attend_in_blocks(&mut self) {
        let keys = Packed::transposed(Arch::best(), self.keys, self.attention.scale);
        let values = Packed::new(Arch::best(), self.values);
        let (size, count, queries) = (self.keys.columns, self.keys.rows, self.queries.rows);
        let causal = self.attention.causal;
        let visible = |query: usize| if causal { count - queries + query + 1 } else { count };
        let mut scores = Vec::with_capacity(QUERY_BLOCK * count);
        for head in 0..self.heads() {
            let (bias, columns) = (self.bias_line(head), head * size..(head + 1) * size);
            for rows in steps(queries, QUERY_BLOCK) {
                let width = visible(rows.end - 1);
                scores.clear();
                for row in rows.clone() {
                    scores.extend_from_slice(&bias[queries - 1 - row..][..width]);
                }
                let mut lines: Vec<_> = scores.chunks_mut(width).collect();
                let block = self.queries.with_rows(rows.clone()).with_columns(columns.clone());
                keys.multiply(block, 0, &mut lines);
                let mut totals = [0.0; QUERY_BLOCK];
                for ((line, total), row) in lines.into_iter().zip(&mut totals).zip(rows.clone()) {
                    let (seen, hidden) = line.split_at_mut(visible(row));
                    *total = exponentiate(seen);
                    hidden.fill(0.0);
                }
                let out = self.out[rows].iter_mut().map(|line| &mut line[columns.clone()]);
                let mut out: Vec<_> = out.collect();
                values.multiply(Matrix::new(&scores, width), 0, &mut out);
                for (line, total) in out.into_iter().zip(totals) {
                    divide(line, total);
                }
            }
        }
    }
}

#[inline(always)]
fn divide(values: &mut [f32], by: f32) {
    let factor = by.recip();
    for value in values {
        *value *= factor;
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::ops::testing::{assert_close, random};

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
                let attention = Attention { heads, key_heads, scale: 0.7, causal, relative_bias };
                let expected = attention.plain(&queries, &contexts)?;
                assert_close(&attention.apply(&queries, &contexts)?, &expected, 1e-5);
                assert!(attention.apply(&queries, &contexts[1..]).is_err());
            }
        }
        Ok(())
    }
}
