//! Layer norm, and its cheaper kin that neither centres nor shifts.

use candle_core::{D, Result, Tensor};

use super::math::sum_of;
use super::matrix::{by_rows, fused};

pub(crate) fn rms_norm(x: &Tensor, weight: &Tensor, epsilon: f32) -> Result<Tensor> {
    let (rows, width) = x.dims2()?;
    let out = fused(&[x, &weight.reshape(width)?], |inputs| {
        by_rows(
            rows,
            width,
            #[inline(always)]
            |row, out| {
                let x = inputs[0].row(row);
                let scale = inverse_deviation(x, 0.0, epsilon);
                for ((out, x), weight) in out.iter_mut().zip(x).zip(inputs[1].row(0)) {
                    *out = x * scale * weight;
                }
            },
        )
    });
    match out {
        Some(out) => Tensor::from_vec(out, x.shape(), x.device()),
        None => plain_rms_norm(x, weight, epsilon),
    }
}

pub(crate) fn layer_norm(
    x: &Tensor,
    weight: &Tensor,
    bias: &Tensor,
    epsilon: f32,
) -> Result<Tensor> {
    let (rows, width) = x.dims2()?;
    let out = fused(&[x, &weight.reshape(width)?, &bias.reshape(width)?], |inputs| {
        by_rows(
            rows,
            width,
            #[inline(always)]
            |row, out| {
                let x = inputs[0].row(row);
                let mean = sum_of(x, |x| x) / width as f32;
                let scale = inverse_deviation(x, mean, epsilon);
                let affine = inputs[1].row(0).iter().zip(inputs[2].row(0));
                for ((out, x), (weight, bias)) in out.iter_mut().zip(x).zip(affine) {
                    *out = (x - mean) * scale * weight + bias;
                }
            },
        )
    });
    match out {
        Some(out) => Tensor::from_vec(out, x.shape(), x.device()),
        None => plain_layer_norm(x, weight, bias, epsilon),
    }
}

#[inline(always)]
fn inverse_deviation(x: &[f32], mean: f32, epsilon: f32) -> f32 {
    (sum_of(x, |x| (x - mean) * (x - mean)) / x.len() as f32 + epsilon).sqrt().recip()
}

fn plain_rms_norm(x: &Tensor, weight: &Tensor, epsilon: f32) -> Result<Tensor> {
    let deviation = (x.sqr()?.mean_keepdim(D::Minus1)? + f64::from(epsilon))?.sqrt()?;
    x.broadcast_div(&deviation)?.broadcast_mul(weight)
}

fn plain_layer_norm(x: &Tensor, weight: &Tensor, bias: &Tensor, epsilon: f32) -> Result<Tensor> {
    let centred = x.broadcast_sub(&x.mean_keepdim(D::Minus1)?)?;
    plain_rms_norm(&centred, weight, epsilon)?.broadcast_add(bias)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::ops::testing::{assert_close, random};

    #[test]
    fn both_equal_their_twins() -> Result<()> {
        for width in [3, 16, 75] {
            let x = (random("x", &[5, width]) + 2.0)?;
            let (weight, bias) = (random("weight", &[width]), random("bias", &[width]));
            assert_close(&rms_norm(&x, &weight, 0.1)?, &plain_rms_norm(&x, &weight, 0.1)?, 1e-5);
            let expected = plain_layer_norm(&x, &weight, &bias, 0.1)?;
            assert_close(&layer_norm(&x, &weight, &bias, 0.1)?, &expected, 1e-5);
        }
        Ok(())
    }
}
