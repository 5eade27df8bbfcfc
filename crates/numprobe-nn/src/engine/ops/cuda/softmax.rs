//! Distributions as wide as a vocabulary, made small enough to leave the GPU.

use candle_core::{Result, Tensor};

use super::driver::{Grid, Output, launch, launch_each};
use crate::engine::ops::Tape;

/// Rows × 2: the logit of each row's `right` option, and one for all its others together.
pub(crate) fn right_and_rest(logits: &Tensor, right: &[u32], tape: &Tape) -> Result<Tensor> {
    let ((rows, width), gpu) = (logits.dims2()?, logits.device().as_cuda_device()?);
    if right.len() != rows || right.iter().any(|&option| option as usize >= width) {
        candle_core::bail!("the right options do not fit logits of {:?}", logits.shape());
    }
    let (right, out) = (Tensor::new(right, logits.device())?, Output::new(gpu, (rows, 2))?);
    let grid = Grid { blocks: [rows, 1, 1], threads: [1, 512] };
    launch(gpu, "right_and_rest", grid, &[&width, logits, &right, &out])?;
    let (input, pairs) = (logits.detach(), out.copy()?);
    tape.record_stored(&[logits], out.stored(), move |gradient, _| {
        let (out, gpu) = (Output::like(&input)?, input.device().as_cuda_device()?);
        let name = "right_and_rest_backward";
        launch_each(gpu, name, out.count(), &[&width, &input, &right, &pairs, gradient, &out])?;
        Ok(vec![Some(out.tensor())])
    })
}
