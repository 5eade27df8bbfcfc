//! `x Wᵀ + bias + residual`.

use candle_core::{Result, Tensor};

use super::driver::{Output, launch_each, multiply};
use super::rows::column_sums;
use crate::engine::ops::Tape;

/// `factor` is W in the precision of the products, and `learned` is W where it needs a gradient.
pub(crate) fn linear(
    x: &Tensor,
    (factor, learned): (&Tensor, Option<&Tensor>),
    bias: Option<&Tensor>,
    residual: Option<&Tensor>,
    tape: &Tape,
) -> Result<Tensor> {
    let (gpu, outputs) = (x.device().as_cuda_device()?, factor.dim(0)?);
    let shape = (x.dim(0)?, outputs);
    if bias.is_some_and(|bias| bias.dims() != [outputs])
        || residual.is_some_and(|residual| *residual.shape() != shape.into())
    {
        candle_core::bail!("linear: the bias or the residual does not fit {shape:?}");
    }
    let residual = residual.map(Tensor::contiguous).transpose()?;
    let (out, rounded) =
        (Output::new(gpu, shape)?, x.detach().to_dtype(factor.dtype())?.contiguous()?);
    launch_each(gpu, "begin_linear", out.count(), &[&outputs, &bias, &residual.as_ref(), &out])?;
    multiply(&rounded, &factor.t()?, 1.0, &out)?;
    // The factor needs no gradient, so it can hold the place of what is absent.
    let inputs = [Some(x), learned, bias, residual.as_ref()].map(|input| input.unwrap_or(factor));
    let factor = factor.clone();
    tape.record_stored(&inputs, out.stored(), move |gradient, wanted| {
        let of_out = gradient.to_dtype(factor.dtype())?;
        let of_input = |input: usize| match input {
            0 => product(&of_out, &factor),
            1 => product(&of_out.t()?, &rounded),
            2 => column_sums(gradient),
            _ => Ok(gradient.clone()),
        };
        (0..4).map(|input| wanted[input].then(|| of_input(input)).transpose()).collect()
    })
}

fn product(left: &Tensor, right: &Tensor) -> Result<Tensor> {
    let out = Output::new(left.device().as_cuda_device()?, (left.dim(0)?, right.dim(1)?))?;
    multiply(left, right, 0.0, &out).map(|()| out.tensor())
}
