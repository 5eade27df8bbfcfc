//! Fused operations on f32 matrices with one row for each token.
//!
//! Each has a twin of plain tensor operations, `plain`. The twin is its test oracle, and takes its
//! place when an input is off the CPU or needs a gradient, so that no gradient is lost in silence.

mod activation;
mod arch;
mod attention;
mod linear;
mod math;
mod matrix;
mod norm;
mod product;
mod rotary;

pub(crate) use activation::Activation;
pub(crate) use attention::{Attention, Context};
pub(crate) use linear::{Weight, linear};
pub(crate) use norm::{layer_norm, rms_norm};
pub(crate) use rotary::rotate;

#[cfg(test)]
pub(crate) mod testing {
    use candle_core::{Device, Tensor};
    use rand::Rng;

    /// Uniform in -1..1, and the same for the same name.
    pub(crate) fn random(name: &str, shape: &[usize]) -> Tensor {
        let mut rng = numprobe_core::hash::seeded_rng(0, &[name]);
        let values = (0..shape.iter().product()).map(|_| rng.random_range(-1.0..1.0f32));
        Tensor::from_vec(values.collect(), shape, &Device::Cpu).unwrap()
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
