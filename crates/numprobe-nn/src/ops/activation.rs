//! Activation functions, alone or as a gate.

use candle_core::{Result, Tensor};
use serde::Deserialize;

use super::math::{exp, normal_cdf};
use super::matrix::{by_rows, fused};

/// Named as in a model's `config.json`.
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
    pub(crate) fn apply(self, x: &Tensor, factor: Option<&Tensor>) -> Result<Tensor> {
        let (rows, width) = x.dims2()?;
        let factor = factor.map(|factor| factor.broadcast_as(x.shape())).transpose()?;
        let tensors: Vec<_> = [x].into_iter().chain(&factor).collect();
        let out = fused(&tensors, |inputs| {
            by_rows(
                rows,
                width,
                #[inline(always)]
                |row, out| {
                    self.fill(inputs[0].row(row), out);
                    if let Some(factor) = inputs.get(1) {
                        out.iter_mut().zip(factor.row(row)).for_each(|(out, by)| *out *= by);
                    }
                },
            )
        });
        match out {
            Some(out) => Tensor::from_vec(out, x.shape(), x.device()),
            None => self.plain(x, factor.as_ref()),
        }
    }

    #[inline(always)]
    fn fill(self, x: &[f32], out: &mut [f32]) {
        // (1 + tanh u) / 2 is the logistic function of 2u, and this is 2 √(2/π).
        const SLOPE: f32 = 1.595_769_2;
        let pairs = out.iter_mut().zip(x);
        match self {
            Self::Relu => {
                for (out, &x) in pairs {
                    *out = if x < 0.0 { 0.0 } else { x };
                }
            }
            Self::Gelu => {
                for (out, &x) in pairs {
                    *out = x * normal_cdf(x);
                }
            }
            Self::GeluNew => {
                for (out, &x) in pairs {
                    *out = x / (1.0 + exp(-SLOPE * (x + 0.044_715 * x * x * x)));
                }
            }
            Self::Silu => {
                for (out, &x) in pairs {
                    *out = x / (1.0 + exp(-x));
                }
            }
        }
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
    use crate::ops::testing::{assert_close, random};

    #[test]
    fn each_equals_its_twin_on_small_and_huge_values() -> Result<()> {
        use Activation::*;
        let factor = random("factor", &[9, 37]);
        for activation in [Relu, Gelu, GeluNew, Silu] {
            for (range, factor) in [(4.0, None), (4.0, Some(&factor)), (1e4, None)] {
                let x = (random("x", &[9, 37]) * range)?;
                assert_close(&activation.apply(&x, factor)?, &activation.plain(&x, factor)?, 2e-6);
            }
        }
        Ok(())
    }
}
