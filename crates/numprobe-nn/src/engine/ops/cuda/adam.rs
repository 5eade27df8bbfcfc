//! The optimizer's update, and the norms of gradients.

use candle_core::{Result, Tensor};

use super::driver::{Argument, Grid, Output, launch, launch_each};
use crate::engine::ops::AdamStep;

pub(crate) fn adam(
    step: AdamStep,
    weight: &Tensor,
    [mean, square]: &[Tensor; 2],
    gradient: &Tensor,
) -> Result<()> {
    if [mean, square, gradient].iter().any(|other| other.shape() != weight.shape()) {
        candle_core::bail!("adam: a moment or a gradient does not fit {:?}", weight.shape());
    }
    let AdamStep { rate, betas, corrections, epsilon, scale, l2, decay } = step;
    let figures =
        [rate, betas[0], betas[1], corrections[0], corrections[1], epsilon, scale, l2, decay];
    let mut arguments: Vec<&dyn Argument> = vec![weight, mean, square, gradient];
    arguments.extend(figures.iter().map(|figure| figure as &dyn Argument));
    launch_each(weight.device().as_cuda_device()?, "adam", weight.elem_count(), &arguments)
}

/// There is at least one tensor.
pub(crate) fn squared_norms(tensors: &[&Tensor]) -> Result<Vec<f64>> {
    const SHARES: usize = 32;
    let device = tensors[0].device();
    let table =
        tensors.iter().map(|tensor| Ok([tensor.bits()? as i64, tensor.elem_count() as i64]));
    let table = Tensor::new(table.collect::<Result<Vec<_>>>()?.concat(), device)?;
    let gpu = device.as_cuda_device()?;
    let sums = Output::new(gpu, (tensors.len(), SHARES))?;
    let grid = Grid { blocks: [tensors.len(), SHARES, 1], threads: [1, 512] };
    launch(gpu, "sum_squares", grid, &[&table, &sums])?;
    let sums = sums.tensor().to_vec2::<f32>()?;
    Ok(sums.into_iter().map(|shares| shares.into_iter().map(f64::from).sum()).collect())
}
