//! Depthwise convolution along sequences that lie end to end, each as if padded with zeros.

use std::ops::Range;

use candle_core::{Result, Tensor};

use super::graph::on_cpu;
use super::matrix::{Matrix, by_rows, by_rows_summing, ranges};
use super::tape::{Backward, Gradients, Tape};

/// `x` is tokens × width, and `weight` is taps × width with the middle tap on the token itself.
pub(crate) fn depthwise(
    x: &Tensor,
    weight: &Tensor,
    bias: &Tensor,
    lengths: &[usize],
    tape: &Tape,
) -> Result<Tensor> {
    let ((rows, width), (taps, channels)) = (x.dims2()?, weight.dims2()?);
    if rows != lengths.iter().sum::<usize>() || [channels, bias.dims1()?] != [width; 2] {
        candle_core::bail!("depthwise: the lengths or the weights do not fit {:?}", x.shape());
    }
    let sequences = ranges(lengths).flat_map(|rows| vec![rows.clone(); rows.len()]);
    let window = Window { taps, sequences: sequences.collect() };
    #[cfg(feature = "cuda")]
    if x.device().is_cuda() {
        return super::cuda::depthwise([x, weight, bias], &window.sequences, tape);
    }
    match on_cpu(&[x, weight, bias], |inputs| window.forward(inputs)) {
        Some(out) => {
            tape.record(&[x, weight, bias], out, x.shape(), move |pass| window.backward(&pass))
        }
        None => plain(x, weight, bias, lengths),
    }
}

struct Window {
    taps: usize,
    /// For each row, the rows of its sequence.
    sequences: Vec<Range<usize>>,
}

impl Window {
    /// Row number `to`, if it lies in the same sequence as `from`.
    #[inline(always)]
    fn reach(&self, from: usize, to: Option<usize>) -> Option<usize> {
        to.filter(|to| self.sequences[from].contains(to))
    }

    fn forward(&self, inputs: &[Matrix]) -> Vec<f32> {
        let (x, weight, bias) = (inputs[0], inputs[1], inputs[2]);
        by_rows(
            x.rows,
            x.columns,
            #[inline(always)]
            |row, out| {
                out.copy_from_slice(bias.row(0));
                for tap in 0..self.taps {
                    if let Some(read) = self.reach(row, (row + tap).checked_sub(self.taps / 2)) {
                        add_products(out, x.row(read), weight.row(tap));
                    }
                }
            },
        )
    }

    fn backward(&self, pass: &Backward) -> Gradients {
        let (x, weight, gradient) = (pass.inputs[0], pass.inputs[1], pass.gradient);
        let width = x.columns;
        let (of_x, mut of_weight) = by_rows_summing(
            (x.rows, width),
            (self.taps + 1) * width,
            #[inline(always)]
            |row, out, sums| {
                let (of_weight, of_bias) = sums.split_at_mut(self.taps * width);
                for (tap, of_tap) in of_weight.chunks_mut(width).enumerate() {
                    if let Some(reader) = self.reach(row, (row + self.taps / 2).checked_sub(tap)) {
                        add_products(out, gradient.row(reader), weight.row(tap));
                        add_products(of_tap, gradient.row(reader), x.row(row));
                    }
                }
                of_bias.iter_mut().zip(gradient.row(row)).for_each(|(sum, value)| *sum += value);
            },
        );
        let of_bias = of_weight.split_off(self.taps * width);
        vec![of_x, of_weight, of_bias]
    }
}

#[inline(always)]
fn add_products(sums: &mut [f32], left: &[f32], right: &[f32]) {
    for ((sum, left), right) in sums.iter_mut().zip(left).zip(right) {
        *sum += left * right;
    }
}

fn plain(x: &Tensor, weight: &Tensor, bias: &Tensor, lengths: &[usize]) -> Result<Tensor> {
    let taps = weight.dim(0)?;
    let sequences = ranges(lengths).map(|rows| {
        let padded = x.narrow(0, rows.start, rows.len())?.pad_with_zeros(0, taps / 2, taps / 2)?;
        (0..taps).try_fold(bias.clone(), |sum, tap| {
            padded.narrow(0, tap, rows.len())?.broadcast_mul(&weight.get(tap)?)?.broadcast_add(&sum)
        })
    });
    Tensor::cat(&sequences.collect::<Result<Vec<_>>>()?, 0)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::engine::ops::testing::assert_twins;

    #[test]
    fn equals_its_twin() {
        let lengths = [1, 300, 2, 9];
        for taps in [1, 4, 7] {
            assert_twins(
                &[&[312, 19], &[taps, 19], &[19]],
                |x, tape| depthwise(&x[0], &x[1], &x[2], &lengths, tape),
                |x| plain(&x[0], &x[1], &x[2], &lengths),
            );
        }
    }
}
