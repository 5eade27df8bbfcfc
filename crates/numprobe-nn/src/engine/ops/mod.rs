//! Fused operations on f32 matrices with one row for each token.
//!
//! Each has a twin of plain tensor operations, `plain`. The twin is its test oracle, for values and
//! gradients. It takes its place where a device has no kernel, and wherever a gradient is needed of
//! an operation that has no backward pass, so that none is lost in silence.

mod activation;
mod adam;
mod arch;
mod attention;
mod cache;
mod convolution;
#[cfg(feature = "cuda")]
mod cuda;
mod dropout;
mod graph;
mod gru;
mod linear;
mod math;
mod matrix;
mod norm;
mod prefetch;
mod process;
mod product;
mod rotary;
mod rows;
mod softmax;
mod sum;
mod tape;
mod unwritten;
mod weight;

pub(crate) use activation::Activation;
pub(crate) use adam::{AdamStep, blend, squared_norms};
pub(crate) use attention::{Attention, Context};
pub(crate) use cache::{Cache, CacheShape, Places, Step};
pub(crate) use convolution::depthwise;
#[cfg(feature = "cuda")]
pub(crate) use cuda::{prepare as prepare_gpu, right_and_rest};
pub(crate) use dropout::Dropout;
pub(crate) use graph::has_kernels;
pub(crate) use gru::gru;
pub(crate) use linear::linear;
pub(crate) use matrix::ranges;
pub(crate) use norm::{layer_norm, rms_norm};
pub(crate) use process::keep_freed_memory;
pub use process::prepare_process;
pub use product::Precision;
pub(crate) use product::{Half, is_in_integers};
pub(crate) use rotary::rotate;
pub(crate) use rows::rows;
pub(crate) use softmax::{log_softmax, probability, softmax_gradient};
pub(crate) use sum::add;
pub(crate) use tape::Tape;
pub(crate) use weight::{Mode, Weight};

#[cfg(test)]
pub(crate) mod testing {
    use candle_core::{DType, Device, Result, Shape, Tensor, Var};
    use candle_nn::Init;
    use candle_nn::var_builder::SimpleBackend;
    use rand::Rng;

    use super::Tape;
    pub(crate) use super::graph::with_twins;

    #[cfg(feature = "cuda")]
    pub(crate) fn gpu() -> Device {
        crate::Device::Cuda(0).open().unwrap()
    }

    /// Has every weight that is asked for, but no head of its own.
    pub(crate) struct RandomWeights;

    impl SimpleBackend for RandomWeights {
        fn get(&self, shape: Shape, name: &str, _: Init, _: DType, on: &Device) -> Result<Tensor> {
            (random(name, shape.dims()) * 0.5)?.to_device(on)
        }

        fn get_unchecked(&self, name: &str, _: DType, _: &Device) -> Result<Tensor> {
            candle_core::bail!("{name} has no shape")
        }

        fn contains_tensor(&self, _: &str) -> bool {
            false
        }
    }

    /// Uniform in -1..1, and the same for the same name.
    pub(crate) fn random(name: &str, shape: &[usize]) -> Tensor {
        let mut rng = numprobe_core::hash::seeded_rng(0, &[name]);
        let values = (0..shape.iter().product()).map(|_| rng.random_range(-1.0..1.0f32));
        Tensor::from_vec(values.collect(), shape, &Device::Cpu).unwrap()
    }

    pub(crate) fn bytes_of(tensor: &Tensor) -> Result<Vec<u8>> {
        let mut bytes = Vec::new();
        tensor.write_bytes(&mut bytes).map(|()| bytes)
    }

    #[track_caller]
    pub(crate) fn assert_twins(
        shapes: &[&[usize]],
        fused: impl Fn(&[Tensor], &Tape) -> Result<Tensor>,
        plain: impl Fn(&[Tensor]) -> Result<Tensor>,
    ) {
        assert_twins_within(1e-4, shapes, fused, plain);
    }

    /// On random inputs of these shapes, both give the same values and the same gradients.
    #[track_caller]
    pub(crate) fn assert_twins_within(
        tolerance: f32,
        shapes: &[&[usize]],
        fused: impl Fn(&[Tensor], &Tape) -> Result<Tensor>,
        plain: impl Fn(&[Tensor]) -> Result<Tensor>,
    ) {
        let inputs = shapes.iter().enumerate().map(|(at, shape)| random(&at.to_string(), shape));
        let inputs: Vec<_> = inputs.collect();
        let tape = Tape::default();
        assert_close(&fused(&inputs, &tape).unwrap(), &plain(&inputs).unwrap(), tolerance);
        let tracked = inputs.iter().map(|input| Var::from_tensor(input).unwrap().into_inner());
        let tracked: Vec<_> = tracked.collect();
        let [found, expected] = [fused(&tracked, &tape).unwrap(), plain(&tracked).unwrap()];
        assert_close(&found, &expected, tolerance);
        let loss = |out: Tensor| (random("upstream", out.dims()) * out).unwrap().sum_all().unwrap();
        let (found, expected) =
            (tape.backward(&loss(found)).unwrap(), loss(expected).backward().unwrap());
        for input in &tracked {
            assert_close(found.get(input).unwrap(), expected.get(input).unwrap(), tolerance);
        }
    }

    #[track_caller]
    pub(crate) fn assert_close(found: &Tensor, expected: &Tensor, tolerance: f32) {
        assert_eq!(found.dims(), expected.dims());
        let values = |tensor: &Tensor| tensor.flatten_all().unwrap().to_vec1::<f32>().unwrap();
        for (at, (found, expected)) in values(found).into_iter().zip(values(expected)).enumerate() {
            let allowed = tolerance * expected.abs().max(1.0);
            assert!((found - expected).abs() <= allowed, "{found} for {expected} at {at}");
        }
    }
}
