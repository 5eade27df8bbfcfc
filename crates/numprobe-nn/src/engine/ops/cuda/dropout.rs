//! Dropout, with the masks of the CPU.

use candle_core::{Result, Tensor};

use super::driver::{Output, launch_each};
use crate::engine::ops::{Dropout, Tape};

pub(crate) fn drop_out(
    Dropout { seed, rate }: Dropout,
    x: &Tensor,
    residual: Option<&Tensor>,
    tape: &Tape,
) -> Result<Tensor> {
    let run = move |x: &Tensor, residual: Option<&Tensor>| -> Result<_> {
        let (out, gpu) = (Output::like(x)?, x.device().as_cuda_device()?);
        launch_each(gpu, "drop_out", out.count(), &[&x.dim(1)?, &seed, &rate, x, &residual, &out])?;
        Ok(out)
    };
    let (x, residual) = (x.contiguous()?, residual.map(Tensor::contiguous).transpose()?);
    let inputs: Vec<_> = [&x].into_iter().chain(&residual).collect();
    tape.record_stored(&inputs, run(&x, residual.as_ref())?.stored(), move |gradient, _| {
        Ok(vec![Some(run(gradient, None)?.tensor()), Some(gradient.clone())])
    })
}
