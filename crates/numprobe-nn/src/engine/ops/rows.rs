//! Taking rows of an f32 matrix.

use candle_core::{Result, Tensor};

pub(crate) fn rows(x: &Tensor, chosen: &[u32]) -> Result<Tensor> {
    let x = x.contiguous()?;
    #[cfg(feature = "cuda")]
    if x.device().is_cuda() {
        return super::cuda::rows(&x, chosen);
    }
    x.index_select(&Tensor::new(chosen, x.device())?, 0)
}
