//! Depthwise convolution.

use std::ops::Range;

use candle_core::{Result, Tensor};

use super::driver::{Argument, Output, launch_each};
use super::rows::column_sums;
use crate::engine::ops::Tape;

/// `sequences` has, for each row, the rows of its sequence.
pub(crate) fn depthwise(
    [x, weight, bias]: [&Tensor; 3],
    sequences: &[Range<usize>],
    tape: &Tape,
) -> Result<Tensor> {
    let (x, (taps, width)) = (x.contiguous()?, weight.dims2()?);
    let bounds = sequences.iter().flat_map(|rows| [rows.start as u32, rows.end as u32]);
    let bounds = Tensor::from_iter(bounds, x.device())?;
    let (input, factors, out) = (x.detach(), weight.detach(), Output::like(&x)?);
    let arguments: [&dyn Argument; _] = [&width, &taps, &false, &bounds, &x, weight, bias, &out];
    launch_each(x.device().as_cuda_device()?, "depthwise", out.count(), &arguments)?;
    tape.record_stored(&[&x, weight, bias], out.stored(), move |gradient, _| {
        let (gpu, of_x) = (input.device().as_cuda_device()?, Output::like(&input)?);
        let (count, shares) = (of_x.count(), Output::new(gpu, (input.dim(0)?, taps, width))?);
        let turned: [&dyn Argument; _] =
            [&width, &taps, &true, &bounds, gradient, &factors, &None, &of_x];
        launch_each(gpu, "depthwise", count, &turned)?;
        let name = "depthwise_shares";
        launch_each(gpu, name, count, &[&width, &taps, &bounds, &input, gradient, &shares])?;
        Ok([of_x.tensor(), column_sums(&shares.tensor())?, column_sums(gradient)?].map(Some).into())
    })
}
