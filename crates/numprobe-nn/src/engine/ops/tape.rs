//! The tape on which the kernels of one pass record how their gradients are found.
//!
//! candle adds each gradient to a new tensor of zeros, which costs as much as many a kernel. So its
//! graph gets an empty tensor for each kernel, which only fixes their order, and gradients go from
//! one kernel to the next, and to the variables, along the tape.

use std::cell::RefCell;
use std::collections::HashMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use candle_core::backend::{BackendDevice, BackendStorage};
use candle_core::backprop::GradStore;
use candle_core::op::BackpropOp;
use candle_core::{
    CpuStorage, CudaStorage, CustomOp1, DType, Device, Error, Layout, Result, Shape, Storage,
    Tensor, TensorId, Var,
};

use super::adam::blend;
use super::graph::on_cpu;
use super::matrix::Matrix;

/// What a backward kernel is given.
pub(super) struct Backward<'a> {
    pub(super) inputs: &'a [Matrix<'a>],
    /// Of the output.
    pub(super) gradient: Matrix<'a>,
    /// Whether each input needs a gradient.
    pub(super) wanted: [bool; 4],
}

/// For each input in turn. One that is not wanted may be empty.
pub(super) type Gradients = Vec<Vec<f32>>;

/// It belongs to one thread, and [`backward`](Self::backward) uses it up. Nothing is recorded unless
/// an input tracks its gradient.
#[derive(Default)]
pub(crate) struct Tape {
    sources: RefCell<HashMap<TensorId, Source>>,
    variables: RefCell<Vec<(Tensor, Sum)>>,
}

impl Tape {
    /// The gradients of `loss` by the variables that it came from.
    pub(crate) fn backward(self, loss: &Tensor) -> Result<GradStore> {
        let mut found = loss.backward()?;
        for (variable, sum) in self.variables.into_inner() {
            found.remove(&variable).into_iter().try_for_each(|by_candle| sum.add(&by_candle))?;
            if let Some(gradient) = sum.take() {
                found.insert(&variable, gradient);
            }
        }
        Ok(found)
    }

    /// Makes a tensor of `values`, which a kernel of the CPU has computed from up to four `inputs`.
    pub(super) fn record(
        &self,
        inputs: &[&Tensor],
        values: Vec<f32>,
        shape: impl Into<Shape>,
        backward: impl Fn(Backward) -> Gradients + Send + Sync + 'static,
    ) -> Result<Tensor> {
        let kept: Vec<_> = inputs.iter().map(|input| input.detach()).collect();
        let values = (Storage::Cpu(CpuStorage::F32(values)), shape.into());
        self.record_stored(inputs, values, move |gradient, wanted| {
            let all = Vec::from_iter([gradient].into_iter().chain(&kept));
            let run =
                |all: &[Matrix]| backward(Backward { gradient: all[0], inputs: &all[1..], wanted });
            let gradients =
                on_cpu(&all, run).ok_or_else(|| Error::msg("an input is not on the CPU"))?;
            let shaped =
                gradients.into_iter().zip(&kept).zip(wanted).map(|((values, of), wanted)| {
                    wanted.then(|| Tensor::from_vec(values, of.shape(), &Device::Cpu)).transpose()
                });
            shaped.collect()
        })
    }

    /// [`record`](Self::record) on any device. `backward` is given the result's gradient, and
    /// which inputs want theirs.
    pub(super) fn record_stored(
        &self,
        inputs: &[&Tensor],
        (values, shape): (Storage, Shape),
        backward: impl Fn(&Tensor, [bool; 4]) -> Result<Vec<Option<Tensor>>> + Send + Sync + 'static,
    ) -> Result<Tensor> {
        let wanted = [0, 1, 2, 3].map(|at| inputs.get(at).is_some_and(|input| input.track_op()));
        if wanted == [false; 4] {
            return Ok(Tensor::from_storage(values, shape, BackpropOp::none(), false));
        }
        let sources =
            inputs.iter().filter(|input| input.track_op()).map(|input| self.source(input));
        let sources = sources.collect::<Result<Vec<_>>>()?;
        let tokens = Tensor::cat(&Vec::from_iter(sources.iter().map(|source| &source.token)), 0)?;
        let sums: Vec<_> = sources.iter().map(|source| source.sum.clone()).collect();
        let source = Source::new(&tokens, move |gradient, tokens| {
            let gradients = backward(&gradient, wanted)?.into_iter().zip(wanted);
            for (sum, (gradient, _)) in sums.iter().zip(gradients.filter(|(_, wanted)| *wanted)) {
                sum.add(&gradient.ok_or_else(no_gradient)?)?;
            }
            Ok(tokens.detach())
        })?;
        let result = source.tensor((values, shape))?;
        self.sources.borrow_mut().insert(result.id(), source);
        Ok(result)
    }

    /// A tensor that candle's own operations have made gets its gradient through candle.
    fn source(&self, tensor: &Tensor) -> Result<Source> {
        if let Some(known) = self.sources.borrow().get(&tensor.id()) {
            return Ok(known.clone());
        }
        let source = if tensor.is_variable() {
            let token = Var::zeros(0, DType::F32, tensor.device())?.into_inner();
            let sum = Sum::default();
            self.variables.borrow_mut().push((tensor.clone(), sum.clone()));
            Source { token, sum }
        } else {
            Source::new(tensor, |gradient, _| Ok(gradient))?
        };
        self.sources.borrow_mut().insert(tensor.id(), source.clone());
        Ok(source)
    }
}

fn no_gradient() -> Error {
    Error::msg("a gradient is missing from the tape")
}

/// The gradient of a tensor so far. It is contiguous.
#[derive(Clone, Default)]
struct Sum(Arc<Mutex<Option<Tensor>>>);

impl Sum {
    fn take(&self) -> Option<Tensor> {
        locked(&self.0).take()
    }

    /// On the CPU, nothing else may share the values of `gradient`.
    fn add(&self, gradient: &Tensor) -> Result<()> {
        let (mut sum, gradient) = (locked(&self.0), gradient.detach().contiguous()?);
        match &mut *sum {
            None => *sum = Some(gradient),
            Some(sum) if sum.device().is_cpu() => blend(sum, &gradient, [1.0; 2])?,
            Some(sum) => *sum = (&*sum + gradient)?,
        }
        Ok(())
    }
}

/// Where the users of a tensor leave its gradient.
#[derive(Clone)]
struct Source {
    /// Stands for the tensor in candle's graph.
    token: Tensor,
    sum: Sum,
}

impl Source {
    /// Once the gradient is whole, `backward` turns it into that of `from`, which it is given too.
    fn new(
        from: &Tensor,
        backward: impl Fn(Tensor, &Tensor) -> Result<Tensor> + Send + Sync + 'static,
    ) -> Result<Self> {
        let sum = Sum::default();
        let whole = sum.clone();
        let token =
            node(from, None, move |from, _| backward(whole.take().ok_or_else(no_gradient)?, from))?;
        Ok(Self { token, sum })
    }

    /// Only candle's own operations pass gradients through it.
    fn tensor(&self, values: (Storage, Shape)) -> Result<Tensor> {
        let sum = self.sum.clone();
        node(&self.token, Some(values), move |token, gradient| {
            sum.add(gradient).map(|()| token.detach())
        })
    }
}

fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// A tensor of `values`, or an empty one. `backward` is given `from` and this one's gradient, and
/// returns `from`'s.
fn node(
    from: &Tensor,
    values: Option<(Storage, Shape)>,
    backward: impl Fn(&Tensor, &Tensor) -> Result<Tensor> + Send + Sync + 'static,
) -> Result<Tensor> {
    from.apply_op1(Node { values: Mutex::new(values), backward })
}

struct Node<F> {
    values: Mutex<Option<(Storage, Shape)>>,
    backward: F,
}

impl<F: Fn(&Tensor, &Tensor) -> Result<Tensor>> CustomOp1 for Node<F> {
    fn name(&self) -> &'static str {
        "fused"
    }

    fn cpu_fwd(&self, _: &CpuStorage, _: &Layout) -> Result<(CpuStorage, Shape)> {
        Ok(match locked(&self.values).take() {
            Some((Storage::Cpu(values), shape)) => (values, shape),
            _ => (CpuStorage::F32(Vec::new()), 0.into()),
        })
    }

    fn cuda_fwd(&self, from: &CudaStorage, _: &Layout) -> Result<(CudaStorage, Shape)> {
        Ok(match locked(&self.values).take() {
            Some((Storage::Cuda(values), shape)) => (values, shape),
            _ => (from.device().zeros_impl(&0.into(), DType::F32)?, 0.into()),
        })
    }

    fn bwd(&self, from: &Tensor, _: &Tensor, gradient: &Tensor) -> Result<Option<Tensor>> {
        (self.backward)(from, gradient).map(Some)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::engine::ops::Activation;
    use crate::engine::ops::testing::assert_twins;

    #[test]
    fn a_result_gets_the_gradients_of_all_its_users_of_either_kind() {
        let network = |x: &Tensor, relu: &dyn Fn(&Tensor, &Tensor) -> Result<Tensor>| {
            let shared = relu(x, x)?;
            let (twice, mixed) = (relu(&shared, &shared)?, relu(&(&shared - 0.1)?, &shared)?);
            (relu(&twice, &mixed)? + shared)? + x
        };
        assert_twins(
            &[&[5, 7]],
            |x, tape| network(&x[0], &|x, factor| Activation::Relu.apply(x, Some(factor), tape)),
            |x| network(&x[0], &|x, factor| x.relu()? * factor),
        );
    }
}
