//! Attention without biases, for heads of the usual sizes. Its products are always in f32.

use candle_core::{Result, Tensor};

use super::driver::{Argument, Grid, Output, WARP, address, launch};
use crate::engine::ops::{Attention, Context, Dropout, Tape};

/// The values of a row that one thread holds.
const PER_THREAD: usize = 16;

pub(crate) fn can_attend(attention: &Attention, queries: &Tensor, contexts: &[Context]) -> bool {
    // The kernels read four values at a time.
    let is_aligned = |rows: &Tensor| {
        let steps = [rows.layout().start_offset(), rows.stride()[0]];
        rows.stride()[1] == 1 && steps.iter().all(|step| step.is_multiple_of(4))
    };
    let is_readable = |Context { keys, values, .. }: &Context| {
        is_aligned(keys) && is_aligned(values) && keys.stride() == values.stride()
    };
    queries.device().is_cuda()
        && attention.relative_bias.is_none()
        && attention.key_heads == attention.heads
        && [16, 32, 64, 128].map(|size| size * attention.heads).contains(&queries.dims()[1])
        && is_aligned(queries)
        && contexts.iter().all(is_readable)
}

/// Only `sources` get gradients. They are contiguous, the queries are the first columns of the
/// first, and the contexts follow one another in the last columns of the last.
pub(crate) fn attend(
    attention: &Attention,
    (queries, contexts): (&Tensor, &[Context]),
    sources: &[&Tensor],
    tape: &Tape,
) -> Result<Tensor> {
    let (call, gpu) =
        (Call::new(attention, queries, contexts)?, queries.device().as_cuda_device()?);
    let (out, log_totals) =
        (Output::like(queries)?, Output::new(gpu, (queries.dim(0)?, attention.heads))?);
    call.launch("attend", call.most_queries, &[&out, &log_totals])?;
    if !sources.iter().any(|source| source.track_op()) {
        return Ok(out.tensor());
    }
    if sources.iter().any(|source| source.stride() != [source.dims()[1], 1]) {
        candle_core::bail!("attention: a gradient needs rows that follow one another");
    }
    let (result, log_totals) = (out.copy()?, log_totals.tensor());
    // The call has only their addresses.
    let kept: Vec<_> = sources.iter().map(|source| source.detach()).collect();
    tape.record_stored(sources, out.stored(), move |gradient, _| {
        let gradients = kept.iter().map(Output::like).collect::<Result<Vec<_>>>()?;
        let (of_queries, of_pairs) = (&gradients[0], &gradients[kept.len() - 1]);
        let means = Output::like(&log_totals)?;
        let arguments: [&dyn Argument; _] = [&result, &log_totals, gradient, &means, of_queries];
        call.launch("attend_back_to_queries", call.most_queries, &arguments)?;
        let arguments: [&dyn Argument; _] = [&log_totals, gradient, &means, of_pairs];
        call.launch("attend_back_to_pairs", call.most_keys, &arguments)?;
        Ok(gradients.into_iter().map(|gradient| Some(gradient.tensor())).collect())
    })
}

/// What all of attention's kernels are given.
struct Call {
    attention: Attention,
    queries: Tensor,
    /// A row for each, as the kernels' `Sequence`.
    sequences: Tensor,
    most_queries: usize,
    most_keys: usize,
}

impl Call {
    fn new(attention: &Attention, queries: &Tensor, contexts: &[Context]) -> Result<Self> {
        let (mut table, mut top, mut key_top) = (Vec::new(), 0, 0);
        for Context { queries, keys, values } in contexts {
            let count = keys.dim(0)?;
            table.extend([address(keys)? as i64, address(values)? as i64]);
            table.extend([keys.stride()[0], count, *queries, top, key_top].map(|size| size as i64));
            (top, key_top) = (top + queries, key_top + count);
        }
        let most = |count: fn(&Context) -> usize| contexts.iter().map(count).max().unwrap_or(0);
        Ok(Self {
            attention: attention.clone(),
            sequences: Tensor::from_vec(table, (contexts.len(), 7), queries.device())?,
            queries: queries.detach(),
            most_queries: most(|context| context.queries),
            most_keys: most(|context| context.keys.dims()[0]),
        })
    }

    /// With threads for so many `rows` of each sequence.
    fn launch(&self, kernel: &str, rows: usize, rest: &[&dyn Argument]) -> Result<()> {
        const THREADS: usize = 2 * WARP;
        let Attention { heads, scale, causal, dropout, .. } = self.attention;
        let Dropout { seed, rate } = dropout.unwrap_or(Dropout { seed: 0, rate: 0.0 });
        let (size, stride) = (self.queries.dim(1)? / heads, self.queries.stride()[0]);
        let blocks = [self.sequences.dim(0)?, heads, (rows * size / PER_THREAD).div_ceil(THREADS)];
        let first: [&dyn Argument; _] =
            [&self.sequences, &address(&self.queries)?, &stride, &scale, &causal, &seed, &rate];
        launch(
            self.queries.device().as_cuda_device()?,
            &format!("{kernel}_{size}"),
            Grid { blocks, threads: [THREADS, 1] },
            &[&first, rest].concat(),
        )
    }
}
