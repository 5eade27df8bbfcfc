//! The way from tensors to kernels.

use std::cell::Cell;

use candle_core::{CpuStorage, Device, Error, InplaceOp1, Layout, Result, Tensor};

use super::matrix::Matrix;

#[cfg(test)]
thread_local! {
    static TWINS_ONLY: Cell<bool> = const { Cell::new(false) };
}

/// Whether the fused kernels run there, and not their twins.
pub(crate) fn has_kernels(device: &Device) -> bool {
    #[cfg(test)]
    if TWINS_ONLY.get() {
        return false;
    }
    device.is_cpu()
}

/// Runs `work` on the CPU, as on a device that has no kernels.
#[cfg(test)]
pub(crate) fn with_twins<T: Send>(work: impl FnOnce() -> T + Send) -> T {
    let pool = rayon::ThreadPoolBuilder::new().start_handler(|_| TWINS_ONLY.set(true));
    pool.num_threads(1).build().unwrap().install(work)
}

/// Runs `kernel` on the tensors' values, if they are f32 matrices on the CPU.
pub(super) fn on_cpu<T>(tensors: &[&Tensor], kernel: impl FnOnce(&[Matrix]) -> T) -> Option<T> {
    if !tensors.iter().all(|tensor| has_kernels(tensor.device())) {
        return None;
    }
    let locked: Vec<_> = tensors.iter().map(|tensor| tensor.storage_and_layout()).collect();
    let matrices = locked.iter().map(|(storage, layout)| Matrix::of(storage, layout));
    Some(kernel(&matrices.collect::<Option<Vec<_>>>()?))
}

/// [`on_cpu`] for a kernel that has no backward pass.
pub(super) fn without_gradient<T>(
    tensors: &[&Tensor],
    kernel: impl FnOnce(&[Matrix]) -> T,
) -> Option<T> {
    if tensors.iter().any(|tensor| tensor.track_op()) { None } else { on_cpu(tensors, kernel) }
}

/// Changes the values of a contiguous f32 tensor on the CPU, for every tensor that shares them.
pub(super) fn in_place(
    tensor: &Tensor,
    change: impl FnOnce(&mut [f32]) -> Result<()>,
) -> Result<()> {
    tensor.inplace_op1(&InPlace(Cell::new(Some(change))))
}

struct InPlace<F>(Cell<Option<F>>);

impl<F: FnOnce(&mut [f32]) -> Result<()>> InplaceOp1 for InPlace<F> {
    fn name(&self) -> &'static str {
        "in-place"
    }

    fn cpu_fwd(&self, storage: &mut CpuStorage, layout: &Layout) -> Result<()> {
        match (storage, layout.contiguous_offsets(), self.0.take()) {
            (CpuStorage::F32(values), Some((start, end)), Some(change)) => {
                change(&mut values[start..end])
            }
            _ => Err(Error::msg("only contiguous f32 values can be changed in place")),
        }
    }
}
