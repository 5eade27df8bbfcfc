//! Layer norm, and its cheaper kin that neither centres nor shifts.

use candle_core::{D, Result, Tensor};

use super::graph::{on_cpu, without_gradient};
use super::math::{sum_of, sum_of_products};
use super::matrix::{by_rows, by_rows_summing};
use super::tape::{Backward, Gradients, Tape};

pub(crate) fn rms_norm(x: &Tensor, weight: &Tensor, epsilon: f32) -> Result<Tensor> {
    let (rows, width) = x.dims2()?;
    let out = without_gradient(&[x, &weight.reshape(width)?], |inputs| {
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
        None if x.track_op() || weight.track_op() => plain_rms_norm(x, weight, epsilon),
        // One kernel on a GPU, but it passes no gradient.
        None => candle_nn::ops::rms_norm(&x.contiguous()?, weight, epsilon),
    }
}

pub(crate) fn layer_norm(
    x: &Tensor,
    weight: &Tensor,
    bias: &Tensor,
    epsilon: f32,
    tape: &Tape,
) -> Result<Tensor> {
    let (rows, width) = x.dims2()?;
    if [weight.dims1()?, bias.dims1()?] != [width; 2] {
        candle_core::bail!("layer norm: the weights do not fit {:?}", x.shape());
    }
    #[cfg(feature = "cuda")]
    if x.device().is_cuda() {
        return super::cuda::layer_norm([x, weight, bias], epsilon, tape);
    }
    let out = on_cpu(&[x, weight, bias], |inputs| {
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
        Some(out) => {
            tape.record(&[x, weight, bias], out, x.shape(), move |pass| backward(&pass, epsilon))
        }
        None => plain_layer_norm(x, weight, bias, epsilon),
    }
}

fn backward(pass: &Backward, epsilon: f32) -> Gradients {
    let (x, weight) = (pass.inputs[0], pass.inputs[1].row(0));
    let width = x.columns;
    let (of_x, mut of_weight) = by_rows_summing(
        (x.rows, width),
        2 * width,
        #[inline(always)]
        |row, out, sums| {
            let (x, gradient) = (x.row(row), pass.gradient.row(row));
            let mean = sum_of(x, |x| x) / width as f32;
            let scale = inverse_deviation(x, mean, epsilon);
            let (of_weight, of_bias) = sums.split_at_mut(width);
            for (((sum, out), x), gradient) in
                of_weight.iter_mut().zip(&mut *out).zip(x).zip(gradient)
            {
                *sum += gradient * (x - mean) * scale;
                *out = gradient * (x - mean) * scale;
            }
            let shift = sum_of_products(gradient, weight) / width as f32;
            let stretch = sum_of_products(out, weight) / width as f32;
            for (((out, x), gradient), weight) in out.iter_mut().zip(x).zip(gradient).zip(weight) {
                *out = scale * (gradient * weight - shift - (x - mean) * scale * stretch);
            }
            of_bias.iter_mut().zip(gradient).for_each(|(sum, gradient)| *sum += gradient);
        },
    );
    let of_bias = of_weight.split_off(width);
    vec![of_x, of_weight, of_bias]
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
    use crate::engine::ops::testing::assert_twins;

    #[test]
    fn both_equal_their_twins() {
        for width in [3, 16, 75] {
            let shapes: [&[usize]; 3] = [&[300, width], &[width], &[width]];
            assert_twins(
                &shapes[..2],
                |x, _| rms_norm(&(&x[0] + 2.0)?, &x[1], 0.1),
                |x| plain_rms_norm(&(&x[0] + 2.0)?, &x[1], 0.1),
            );
            assert_twins(
                &shapes,
                |x, tape| layer_norm(&(&x[0] + 2.0)?, &x[1], &x[2], 0.1, tape),
                |x| plain_layer_norm(&(&x[0] + 2.0)?, &x[1], &x[2], 0.1),
            );
        }
    }
}
