//! Rows of sequences that lie end to end in one matrix.

use candle_core::{Device, Result, Tensor};

use crate::engine::ops::ranges;

/// For each row, the number of its sequence.
pub(crate) fn owners(lengths: &[usize]) -> Vec<u32> {
    lengths
        .iter()
        .zip(0..)
        .flat_map(|(&length, owner)| std::iter::repeat_n(owner, length))
        .collect()
}

/// The rows of each sequence, without copying them.
pub(crate) fn split_rows(x: &Tensor, lengths: &[usize]) -> Result<Vec<Tensor>> {
    ranges(lengths).map(|rows| x.narrow(0, rows.start, rows.len())).collect()
}

/// Each sequence's mean row, weighted by the softmax of its `scores` (rows × 1). None is empty.
pub(crate) fn pool(x: &Tensor, scores: &Tensor, lengths: &[usize]) -> Result<Tensor> {
    let count = x.dim(0)?;
    let mut mask = vec![f32::MIN / 2.0; lengths.len() * count];
    mask.chunks_mut(count).zip(ranges(lengths)).for_each(|(line, own)| line[own].fill(0.0));
    let scores = Tensor::from_vec(mask, (lengths.len(), count), x.device())?
        .broadcast_add(&scores.reshape(count)?)?;
    let weights = scores.broadcast_sub(&scores.detach().max_keepdim(1)?)?.exp()?;
    weights.broadcast_div(&weights.sum_keepdim(1)?)?.matmul(x)
}

/// Positions × width: sines and then cosines, with wavelengths from 2π to 2π · `base`.
pub(crate) fn sinusoids(
    positions: usize,
    width: usize,
    base: f32,
    device: &Device,
) -> Result<Tensor> {
    let half = width / 2;
    let frequencies = (0..half).map(|at| base.powf(-(at as f32) / (half.max(2) - 1) as f32));
    let places = Tensor::arange(0f32, positions as f32, device)?.unsqueeze(1)?;
    let angles = places.broadcast_mul(&Tensor::from_iter(frequencies, device)?)?;
    Tensor::cat(&[angles.sin()?, angles.cos()?], 1)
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
