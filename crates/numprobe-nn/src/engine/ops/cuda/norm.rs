//! Layer norm.

use candle_core::{Result, Tensor};

use super::driver::{Argument, Output, WARP, launch_each};
use super::rows::column_sums;
use crate::engine::ops::Tape;

pub(crate) fn layer_norm(
    [x, weight, bias]: [&Tensor; 3],
    epsilon: f32,
    tape: &Tape,
) -> Result<Tensor> {
    let (x, (rows, width)) = (x.contiguous()?, x.dims2()?);
    let (input, factors) = (x.detach(), weight.detach());
    let run = move |name: &str, rest: &[&dyn Argument]| {
        let first: [&dyn Argument; 4] = [&width, &epsilon, &input, &factors];
        launch_each(input.device().as_cuda_device()?, name, rows * WARP, &[&first, rest].concat())
    };
    let out = Output::like(&x)?;
    run("layer_norm", &[bias, &out])?;
    tape.record_stored(&[&x, weight, bias], out.stored(), move |gradient, _| {
        let (of_x, shares) = (Output::like(gradient)?, Output::like(gradient)?);
        run("layer_norm_backward", &[gradient, &of_x, &shares])?;
        Ok([of_x.tensor(), column_sums(&shares.tensor())?, column_sums(gradient)?].map(Some).into())
    })
}
