//! Activation functions.

use candle_core::{Result, Tensor};

use super::driver::{Output, launch_each};
use crate::engine::ops::{Activation, Tape};

pub(crate) fn activate(kind: Activation, x: &Tensor, tape: &Tape) -> Result<Tensor> {
    let x = x.contiguous()?;
    let input = x.detach();
    let run = move |gradient: Option<&Tensor>| -> Result<_> {
        let (out, gpu) = (Output::like(&input)?, input.device().as_cuda_device()?);
        launch_each(gpu, "activate", out.count(), &[&(kind as usize), &input, &gradient, &out])?;
        Ok(out)
    };
    tape.record_stored(&[&x], run(None)?.stored(), move |gradient, _| {
        Ok(vec![Some(run(Some(gradient))?.tensor())])
    })
}
