//! Activation functions, alone or as a gate.

use candle_core::{Result, Tensor};
use serde::Deserialize;

use super::graph::on_cpu;
use super::math::{logistic, normal};
use super::matrix::{Matrix, by_rows};
use super::tape::Tape;

/// Named as in a model's `config.json`. The CUDA kernel has them in this order.
#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Activation {
    Relu,
    Gelu,
    /// The approximation of GELU by tanh.
    #[serde(alias = "gelu_pytorch_tanh", alias = "gelu_fast")]
    GeluNew,
    #[serde(alias = "swish")]
    Silu,
}

impl Activation {
    /// The function of each value of `x`, times that of `factor` if there is one.
    pub(crate) fn apply(self, x: &Tensor, factor: Option<&Tensor>, tape: &Tape) -> Result<Tensor> {
        let factor = factor.map(|factor| factor.broadcast_as(x.shape())).transpose()?;
        #[cfg(feature = "cuda")]
        if x.device().is_cuda() {
            let activated = super::cuda::activate(self, x, tape)?;
            return factor.iter().try_fold(activated, |activated, factor| activated * factor);
        }
        let tensors: Vec<_> = [x].into_iter().chain(&factor).collect();
        let Some(out) = on_cpu(&tensors, |inputs| self.times::<false>(inputs[0], &inputs[1..]))
        else {
            return self.plain(x, factor.as_ref());
        };
        tape.record(&tensors, out, x.shape(), move |pass| {
            let (x, gradient) = (pass.inputs[0], [pass.gradient]);
            let of_x = self.times::<true>(x, &[&gradient, &pass.inputs[1..]].concat());
            let of_factor = pass.wanted[1].then(|| self.times::<false>(x, &gradient));
            vec![of_x, of_factor.unwrap_or_default()]
        })
    }

    /// The function of `x`, or its slope, times all the `factors`.
    fn times<const SLOPE: bool>(self, x: Matrix, factors: &[Matrix]) -> Vec<f32> {
        by_rows(
            x.rows,
            x.columns,
            #[inline(always)]
            |row, out| {
                // Each arm becomes a loop without branches.
                match self {
                    Self::Relu => Self::Relu.fill::<SLOPE>(x.row(row), out),
                    Self::Gelu => Self::Gelu.fill::<SLOPE>(x.row(row), out),
                    Self::GeluNew => Self::GeluNew.fill::<SLOPE>(x.row(row), out),
                    Self::Silu => Self::Silu.fill::<SLOPE>(x.row(row), out),
                }
                for factor in factors {
                    out.iter_mut().zip(factor.row(row)).for_each(|(out, by)| *out *= by);
                }
            },
        )
    }

    #[inline(always)]
    fn fill<const SLOPE: bool>(self, x: &[f32], out: &mut [f32]) {
        for (out, &x) in out.iter_mut().zip(x) {
            let (gate, gate_slope) = self.gate(x);
            *out = if SLOPE { gate + x * gate_slope } else { x * gate };
        }
    }

    /// Each function is x times a gate. This is the gate, and its slope.
    #[inline(always)]
    fn gate(self, x: f32) -> (f32, f32) {
        // (1 + tanh u) / 2 is the logistic function of 2u, and this is 2 √(2/π).
        const STEEPNESS: f32 = 1.595_769_2;
        const CUBIC: f32 = 0.044_715;
        let (inner, inner_slope) = match self {
            Self::Relu => return (if x < 0.0 { 0.0 } else { 1.0 }, 0.0),
            Self::Gelu => return normal(x),
            Self::GeluNew => {
                (STEEPNESS * (x + CUBIC * x * x * x), STEEPNESS * (1.0 + 3.0 * CUBIC * x * x))
            }
            Self::Silu => (x, 1.0),
        };
        let gate = logistic(inner);
        (gate, gate * (1.0 - gate) * inner_slope)
    }

    fn plain(self, x: &Tensor, factor: Option<&Tensor>) -> Result<Tensor> {
        let activated = match self {
            Self::Relu => x.relu(),
            Self::Gelu => x.gelu_erf(),
            Self::GeluNew => x.gelu(),
            Self::Silu => x.silu(),
        }?;
        factor.into_iter().try_fold(activated, |activated, factor| activated * factor)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::engine::ops::testing::{assert_close, assert_twins, random};

    #[test]
    fn each_equals_its_twin_on_small_and_huge_values() -> Result<()> {
        use Activation::*;
        let tape = &Tape::default();
        let factor = random("factor", &[9, 37]);
        for activation in [Relu, Gelu, GeluNew, Silu] {
            for (range, factor) in [(4.0, None), (4.0, Some(&factor)), (1e4, None)] {
                let x = (random("x", &[9, 37]) * range)?;
                assert_close(
                    &activation.apply(&x, factor, tape)?,
                    &activation.plain(&x, factor)?,
                    2e-6,
                );
            }
        }
        Ok(())
    }

    #[test]
    fn each_has_the_gradients_of_its_twin() {
        use Activation::*;
        for activation in [Relu, Gelu, GeluNew, Silu] {
            for shapes in [&[[9, 37].as_slice(); 2][..1], &[[9, 37].as_slice(); 2]] {
                assert_twins(
                    shapes,
                    |x, tape| activation.apply(&(&x[0] * 4.0)?, x.get(1), tape),
                    |x| activation.plain(&(&x[0] * 4.0)?, x.get(1)),
                );
            }
        }
    }
}
