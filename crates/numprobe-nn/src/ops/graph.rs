//! The way from tensors to kernels, and from their results back into candle's graph of gradients.

use std::cell::Cell;
use std::sync::Mutex;

use candle_core::{
    CpuStorage, CustomOp3, Device, Error, InplaceOp1, Layout, Result, Shape, Tensor,
};

use super::matrix::Matrix;

/// Runs `kernel` on the tensors' values, if they are f32 matrices on the CPU.
pub(super) fn on_cpu<T>(tensors: &[&Tensor], kernel: impl FnOnce(&[Matrix]) -> T) -> Option<T> {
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

/// What a backward kernel is given.
pub(super) struct Backward<'a> {
    pub(super) inputs: &'a [Matrix<'a>],
    /// Of the output.
    pub(super) gradient: Matrix<'a>,
    /// Whether each input needs a gradient.
    pub(super) wanted: [bool; 3],
}

/// For each input in turn. One that is not wanted may be empty.
pub(super) type Gradients = Vec<Vec<f32>>;

/// Makes a tensor of `values`, which a kernel has computed from up to three `inputs`.
pub(super) fn record(
    inputs: &[&Tensor],
    values: Vec<f32>,
    shape: impl Into<Shape>,
    backward: impl Fn(Backward) -> Gradients + Send + Sync + 'static,
) -> Result<Tensor> {
    let wanted = [0, 1, 2].map(|at| inputs.get(at).is_some_and(|input| input.track_op()));
    if wanted == [false; 3] {
        return Tensor::from_vec(values, shape.into(), &Device::Cpu);
    }
    let (values, count) = (Mutex::new(values), inputs.len());
    let op = Recorded { values, shape: shape.into(), count, wanted, backward };
    inputs[0].apply_op3(inputs[1 % count], inputs[2 % count], op)
}

struct Recorded<F> {
    values: Mutex<Vec<f32>>,
    shape: Shape,
    count: usize,
    wanted: [bool; 3],
    backward: F,
}

impl<F: Fn(Backward) -> Gradients> CustomOp3 for Recorded<F> {
    fn name(&self) -> &'static str {
        "fused"
    }

    fn cpu_fwd(
        &self,
        _: &CpuStorage,
        _: &Layout,
        _: &CpuStorage,
        _: &Layout,
        _: &CpuStorage,
        _: &Layout,
    ) -> Result<(CpuStorage, Shape)> {
        let values = std::mem::take(&mut *self.values.lock().map_err(Error::msg)?);
        Ok((CpuStorage::F32(values), self.shape.clone()))
    }

    fn bwd(
        &self,
        first: &Tensor,
        second: &Tensor,
        third: &Tensor,
        _: &Tensor,
        gradient: &Tensor,
    ) -> Result<(Option<Tensor>, Option<Tensor>, Option<Tensor>)> {
        let (inputs, gradient) = (&[first, second, third][..self.count], gradient.contiguous()?);
        let gradients = on_cpu(&[&[&gradient], inputs].concat(), |all| {
            (self.backward)(Backward { gradient: all[0], inputs: &all[1..], wanted: self.wanted })
        });
        let mut gradients =
            gradients.ok_or_else(|| Error::msg("a gradient is not on the CPU"))?.into_iter();
        let mut next = |at: usize| {
            let values = gradients.next().unwrap_or_default();
            let tensor = || Tensor::from_vec(values, inputs[at].shape(), &Device::Cpu);
            self.wanted[at].then(tensor).transpose()
        };
        Ok((next(0)?, next(1)?, next(2)?))
    }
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
