//! The tape on which the kernels of one pass record how their gradients are found.
//!
//! candle adds each gradient to a new tensor of zeros, which costs as much as many a kernel. So its
//! graph gets one number for each kernel, which only fixes their order, and gradients go from one
//! kernel to the next, and to the variables, along the tape.

use std::cell::RefCell;
use std::collections::HashMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use candle_core::backprop::GradStore;
use candle_core::{
    CpuStorage, CustomOp1, Device, Error, Layout, Result, Shape, Tensor, TensorId, Var,
};

use super::graph::on_cpu;
use super::matrix::{Matrix, vectorized};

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
            if let Some(through_candle) = found.remove(&variable) {
                sum.add(through_candle.flatten_all()?.to_vec1()?);
            }
            let gradient = sum.take();
            if !gradient.is_empty() {
                found
                    .insert(&variable, Tensor::from_vec(gradient, variable.shape(), &Device::Cpu)?);
            }
        }
        Ok(found)
    }

    /// Makes a tensor of `values`, which a kernel has computed from up to four `inputs`.
    pub(super) fn record(
        &self,
        inputs: &[&Tensor],
        values: Vec<f32>,
        shape: impl Into<Shape>,
        backward: impl Fn(Backward) -> Gradients + Send + Sync + 'static,
    ) -> Result<Tensor> {
        let shape = shape.into();
        let wanted = [0, 1, 2, 3].map(|at| inputs.get(at).is_some_and(|input| input.track_op()));
        if wanted == [false; 4] {
            return Tensor::from_vec(values, shape, &Device::Cpu);
        }
        let sources =
            inputs.iter().filter(|input| input.track_op()).map(|input| self.source(input));
        let sources = sources.collect::<Result<Vec<_>>>()?;
        let tokens = Tensor::cat(&Vec::from_iter(sources.iter().map(|source| &source.token)), 0)?;
        let sums: Vec<_> = sources.iter().map(|source| source.sum.clone()).collect();
        let inputs: Vec<_> = inputs.iter().map(|input| input.detach()).collect();
        let columns = shape.dims().last().copied().unwrap_or(1);
        let source = Source::new(&tokens, move |gradient, tokens| {
            let gradient = Matrix::new(&gradient, columns);
            let run = |inputs: &[Matrix]| backward(Backward { inputs, gradient, wanted });
            let gradients = on_cpu(&Vec::from_iter(&inputs), run)
                .ok_or_else(|| Error::msg("an input is not on the CPU"))?;
            let gradients = gradients.into_iter().zip(wanted).filter(|(_, wanted)| *wanted);
            sums.iter().zip(gradients).for_each(|(sum, (gradient, _))| sum.add(gradient));
            tokens.zeros_like()
        })?;
        let result = source.tensor(values, shape)?;
        self.sources.borrow_mut().insert(result.id(), source);
        Ok(result)
    }

    /// A tensor that candle's own operations have made gets its gradient through candle.
    fn source(&self, tensor: &Tensor) -> Result<Source> {
        if let Some(known) = self.sources.borrow().get(&tensor.id()) {
            return Ok(known.clone());
        }
        let source = if tensor.is_variable() {
            let (token, sum) = (Var::new(&[0f32], &Device::Cpu)?.into_inner(), Sum::default());
            self.variables.borrow_mut().push((tensor.clone(), sum.clone()));
            Source { token, sum }
        } else {
            Source::new(tensor, |gradient, of| Tensor::from_vec(gradient, of.shape(), of.device()))?
        };
        self.sources.borrow_mut().insert(tensor.id(), source.clone());
        Ok(source)
    }
}

/// The gradient of a tensor so far.
#[derive(Clone, Default)]
struct Sum(Arc<Mutex<Vec<f32>>>);

impl Sum {
    fn take(&self) -> Vec<f32> {
        std::mem::take(&mut *locked(&self.0))
    }

    fn add(&self, gradient: Vec<f32>) {
        let mut sum = locked(&self.0);
        if sum.is_empty() {
            *sum = gradient;
        } else {
            vectorized(
                #[inline(always)]
                || sum.iter_mut().zip(&gradient).for_each(|(sum, value)| *sum += value),
            );
        }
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
        backward: impl Fn(Vec<f32>, &Tensor) -> Result<Tensor> + Send + Sync + 'static,
    ) -> Result<Self> {
        let sum = Sum::default();
        let whole = sum.clone();
        let token = node(from, vec![0.0], 1.into(), move |from, _| backward(whole.take(), from))?;
        Ok(Self { token, sum })
    }

    /// Only candle's own operations pass gradients through it.
    fn tensor(&self, values: Vec<f32>, shape: Shape) -> Result<Tensor> {
        let sum = self.sum.clone();
        node(&self.token, values, shape, move |token, gradient| {
            sum.add(gradient.flatten_all()?.to_vec1()?);
            token.zeros_like()
        })
    }
}

fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// A tensor of `values`. `backward` is given `from` and this one's gradient, and returns `from`'s.
fn node(
    from: &Tensor,
    values: Vec<f32>,
    shape: Shape,
    backward: impl Fn(&Tensor, &Tensor) -> Result<Tensor> + Send + Sync + 'static,
) -> Result<Tensor> {
    from.apply_op1(Node { values: Mutex::new(values), shape, backward })
}

struct Node<F> {
    values: Mutex<Vec<f32>>,
    shape: Shape,
    backward: F,
}

impl<F: Fn(&Tensor, &Tensor) -> Result<Tensor>> CustomOp1 for Node<F> {
    fn name(&self) -> &'static str {
        "fused"
    }

    fn cpu_fwd(&self, _: &CpuStorage, _: &Layout) -> Result<(CpuStorage, Shape)> {
        Ok((CpuStorage::F32(std::mem::take(&mut locked(&self.values))), self.shape.clone()))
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
