//! `x Wᵀ + bias + residual`.

use std::sync::Arc;

use candle_core::{Error, Result, Tensor};
use rayon::prelude::*;

use super::graph::on_cpu;
use super::matrix::{Matrix, blocks, by_rows_summing, steps, vectorized};
use super::product::{BLOCK_COLUMNS, Compact, Packed, Precision, TILE_ROWS, is_in_integers};
use super::tape::Tape;
use super::unwritten::{Unwritten, write_all};
use super::weight::{Factor, Values, Weight};

pub(crate) fn linear(
    x: &Tensor,
    weight: &Weight,
    bias: Option<&Tensor>,
    residual: Option<&Tensor>,
    tape: &Tape,
) -> Result<Tensor> {
    let (rows, inputs) = x.dims2()?;
    if inputs != weight.inputs {
        candle_core::bail!("linear: {inputs} inputs for a weight that takes {}", weight.inputs);
    }
    let shape = (rows, weight.outputs);
    let addends: Vec<_> = bias.into_iter().chain(residual).collect();
    let forward = |factor: &Factor| {
        let addends = addends.iter().map(|addend| addend.detach().broadcast_as(shape));
        let addends = addends.collect::<Result<Vec<_>>>()?;
        let tensors: Vec<_> = [x].into_iter().chain(&addends).collect();
        on_cpu(&tensors, |inputs| by_factor(inputs[0], factor, weight.outputs, &inputs[1..]))
            .ok_or_else(|| Error::msg("linear: expected rows of f32 values on the CPU"))
    };
    match &*weight.values {
        Values::Plain(weight, precision) => plain(x, weight, *precision, &addends),
        #[cfg(feature = "cuda")]
        Values::Cuda { factor, learned } => {
            super::cuda::linear(x, (factor, learned.as_ref()), bias, residual, tape)
        }
        Values::Answering(_) if addends.iter().chain([&x]).any(|input| input.track_op()) => {
            Err(Error::msg("linear: a weight that was loaded for answering passes no gradient"))
        }
        Values::Answering(factor) => Tensor::from_vec(forward(factor)?, shape, x.device()),
        Values::Training { tensor, forward: factor, backward, precision } => {
            let (backward, precision) = (Arc::clone(backward), *precision);
            let tensors: Vec<_> = [x, tensor].into_iter().chain(addends.clone()).collect();
            let has_bias = bias.is_some();
            tape.record(&tensors, forward(factor)?, shape, move |pass| {
                let gradient = |input: usize| match input {
                    _ if !pass.wanted[input] => Vec::new(),
                    0 => by_factor(pass.gradient, &backward, inputs, &[]),
                    1 => transposed_product(precision, pass.gradient, pass.inputs[0]),
                    2 if has_bias => column_sums(pass.gradient),
                    _ => pass.gradient.to_vec(),
                };
                (0..pass.inputs.len()).into_par_iter().map(gradient).collect()
            })
        }
    }
}

fn by_factor(x: Matrix, factor: &Factor, outputs: usize, addends: &[Matrix]) -> Vec<f32> {
    match factor {
        Factor::Packed(weight) => product(x, weight, outputs, addends),
        Factor::Compact(weight) => {
            let rounded = weight.rounded(x).filter(|pairs| !pairs.is_empty());
            let x = rounded.as_ref().map_or(x, |pairs| Matrix::new(pairs, pairs.len() / x.rows));
            compact_product(x, weight, outputs, addends)
        }
    }
}

/// `x` × `weight`, plus the `addends`.
pub(super) fn product(x: Matrix, weight: &Packed, outputs: usize, addends: &[Matrix]) -> Vec<f32> {
    // Each block of columns reads the rows anew, but few rows need narrow ones to keep threads busy.
    let width = if x.rows < 128 { BLOCK_COLUMNS } else { weight.block_columns() };
    // Each band reads the whole weight, so they are as high as the cache and the threads allow.
    let bands = (2 * rayon::current_num_threads()).div_ceil(outputs.div_ceil(width));
    let height = x.rows.div_ceil(bands).clamp(64, 240).next_multiple_of(TILE_ROWS);
    // Where one pass finishes a row, it is begun only just before, while it is in the cache.
    let at_once = if weight.takes_one_pass() { 4 * TILE_ROWS } else { height };
    in_tasks(x, outputs, addends, Tasks { height, width, at_once }, |x, column, out| {
        weight.multiply(x, column, out)
    })
}

/// `x` is already rounded as `weight` needs it.
fn compact_product(x: Matrix, weight: &Compact, outputs: usize, addends: &[Matrix]) -> Vec<f32> {
    /// A piece of so many rows stays in the second-level cache.
    const MOST_ROWS: usize = 128;
    let height = x.rows.div_ceil(x.rows.div_ceil(MOST_ROWS).max(1)).max(1);
    let width =
        weight.task_width(outputs, if x.rows < 64 { BLOCK_COLUMNS } else { 2 * BLOCK_COLUMNS });
    let tasks = Tasks { height, width, at_once: height };
    in_tasks(x, outputs, addends, tasks, |x, column, out| weight.multiply(x, column, out))
}

/// The size of each task's block of the output, and how many of its rows it works on at once.
struct Tasks {
    height: usize,
    width: usize,
    at_once: usize,
}

/// `multiply` adds the products of some rows of `x` to those of the output, from a column on.
fn in_tasks(
    x: Matrix,
    outputs: usize,
    addends: &[Matrix],
    Tasks { height, width, at_once }: Tasks,
    multiply: impl Fn(Matrix, usize, &mut [&mut [f32]]) + Sync,
) -> Vec<f32> {
    write_all(x.rows * outputs, |out| {
        let across = outputs.div_ceil(width);
        let mut tasks: Vec<Vec<_>> = Vec::new();
        tasks.resize_with(x.rows.div_ceil(height) * across, || Vec::with_capacity(height));
        for (row, line) in out.chunks(outputs).enumerate() {
            let pieces = tasks[row / height * across..].iter_mut().zip(line.chunks(width));
            pieces.for_each(|(task, piece)| task.push(piece));
        }
        tasks.into_par_iter().enumerate().for_each(|(task, lines)| {
            let (top, column) = (task / across * height, task % across * width);
            let (count, mut lines) = (lines.len(), lines.into_iter());
            for rows in steps(count, at_once).map(|rows| top + rows.start..top + rows.end) {
                let mut out = Unwritten::all_zeroed(lines.by_ref().take(rows.len()));
                addends
                    .iter()
                    .for_each(|addend| add(addend.with_rows(rows.clone()), column, &mut out));
                multiply(x.with_rows(rows), column, &mut out);
            }
        });
    })
}

fn add(addend: Matrix, column: usize, out: &mut [&mut [f32]]) {
    vectorized(
        #[inline(always)]
        || {
            for (row, out) in out.iter_mut().enumerate() {
                out.iter_mut()
                    .zip(&addend.row(row)[column..])
                    .for_each(|(out, value)| *out += value);
            }
        },
    );
}

/// `left`ᵀ × `right`.
pub(super) fn transposed_product(precision: Precision, left: Matrix, right: Matrix) -> Vec<f32> {
    /// As many as leave both packed sides in the cache.
    const ROWS_AT_ONCE: usize = 256;
    if is_in_integers(precision) && left.rows > 0 {
        let turned = || Compact::of_columns(left).as_left(left.columns);
        let (turned, factor) = rayon::join(turned, || Compact::of_columns(right));
        let turned = Matrix::new(&turned, turned.len() / left.columns);
        return compact_product(turned, &factor, right.columns, &[]);
    }
    let mut out = vec![0.0; left.columns * right.columns];
    let heights = steps(left.columns, BLOCK_COLUMNS).map(|rows| rows.len());
    let mut blocks = blocks(&mut out, right.columns, heights, 3 * BLOCK_COLUMNS);
    for rows in steps(left.rows, ROWS_AT_ONCE) {
        let pack = |side: Matrix| Packed::new(precision, side.with_rows(rows.clone()));
        let (left, right) = rayon::join(|| pack(left), || pack(right));
        blocks.par_iter_mut().for_each(|block| {
            right.multiply_transposed(
                &left,
                (block.rows.start, block.columns.start),
                &mut block.out,
            );
        });
    }
    out
}

pub(super) fn column_sums(x: Matrix) -> Vec<f32> {
    let (_, sums) = by_rows_summing(
        (x.rows, 1),
        x.columns,
        #[inline(always)]
        |row, _, sums| sums.iter_mut().zip(x.row(row)).for_each(|(sum, value)| *sum += value),
    );
    sums
}

fn plain(x: &Tensor, weight: &Tensor, precision: Precision, addends: &[&Tensor]) -> Result<Tensor> {
    let product = precision.matmul(&x.contiguous()?, &weight.t()?)?;
    addends.iter().try_fold(product, |sum, addend| sum.broadcast_add(addend))
}

#[cfg(test)]
mod tests {
    use candle_core::{DType, Device, Var};

    use super::*;
    use crate::engine::ops::testing::{assert_twins, assert_twins_within, bytes_of, random};
    use crate::engine::ops::{Half, Mode};

    #[test]
    fn equals_its_twin() {
        for (rows, inputs, outputs) in
            [(1, 5, 2), (7, 400, 150), (303, 33, 40), (9, 20, 600), (401, 130, 6)]
        {
            let shapes: [&[usize]; 4] =
                [&[rows, inputs + 3], &[outputs, inputs], &[outputs], &[rows, outputs]];
            let fused = |precision| {
                move |x: &[Tensor], tape: &Tape| {
                    let weight = Weight::new(&x[1], Mode { precision, training: false })?;
                    linear(&x[0].narrow(1, 2, inputs)?, &weight, Some(&x[2]), Some(&x[3]), tape)
                }
            };
            let plain = |x: &[Tensor], precision| {
                plain(&x[0].narrow(1, 2, inputs)?, &x[1], precision, &[&x[2], &x[3]])
            };
            let twin = |x: &[Tensor]| plain(x, Precision::F32);
            assert_twins_within(0.1, &shapes, |x, _| plain(x, Precision::Bf16), twin);
            assert_twins(&shapes, fused(Precision::F32), twin);
            let slack = if is_in_integers(Precision::Bf16) { 0.01 } else { 0.1 };
            assert_twins_within(slack, &shapes, fused(Precision::Bf16), twin);
        }
    }

    #[test]
    fn sixteen_bits_give_the_very_sums_of_f32_however_many_rows_there_are() -> Result<()> {
        let (x, bias, tape) = (random("x", &[401, 802]), random("b", &[333]), &Tape::default());
        for (half, dtype) in [(Half::Bf16, DType::BF16), (Half::F16, DType::F16)] {
            let stored = random("weight", &[333, 802]).to_dtype(dtype)?;
            let wide = Weight::new(&stored.to_dtype(DType::F32)?, Mode::default())?;
            let expected = linear(&x, &wide, Some(&bias), None, tape)?.to_vec2::<f32>()?;
            let compact = Weight::compact((333, 802), half, Precision::F32, |rows| {
                bytes_of(&stored.narrow(0, rows.start, rows.len())?)
            })?;
            for rows in [1, 32, 401] {
                let found = linear(&x.narrow(0, 0, rows)?, &compact, Some(&bias), None, tape)?;
                assert!(found.to_vec2::<f32>()? == expected[..rows], "{half:?} on {rows} rows");
            }
        }
        Ok(())
    }

    #[test]
    fn reduced_products_stay_near_f32_however_many_rows_there_are() -> Result<()> {
        let tape = &Tape::default();
        // Equal factors give the largest sums, and an outlier the coarsest scale.
        let level = |rows| Tensor::ones((rows, 802), DType::F32, &Device::Cpu);
        let outlier =
            (random("x", &[1, 802]) + (random("spike", &[1, 802]).sqr()?.powf(20.0)? * 900.0)?)?;
        let x =
            Tensor::cat(&[random("x", &[140, 802]), outlier, level(1)?, (level(1)? * 0.0)?], 0)?;
        let stored =
            Tensor::cat(&[random("weight", &[332, 802]), level(1)?], 0)?.to_dtype(DType::BF16)?;
        let compact = Weight::compact((333, 802), Half::Bf16, Precision::Bf16, |rows| {
            bytes_of(&stored.narrow(0, rows.start, rows.len())?)
        })?;
        let (found, wide) = (linear(&x, &compact, None, None, tape)?, stored.to_dtype(DType::F32)?);
        let lengths = |x: &Tensor| x.sqr()?.sum(1)?.sqrt()?.to_vec1::<f32>();
        let slack = if is_in_integers(Precision::Bf16) { 5e-4 } else { 5e-3 };
        let ids = Vec::from_iter(0..333);
        for (found, expected) in [(&found, &x.matmul(&wide.t()?)?), (&compact.rows(&ids)?, &wide)] {
            for (error, length) in
                lengths(&(found - expected)?)?.into_iter().zip(lengths(expected)?)
            {
                assert!(error <= slack * length, "{error} of {length}");
            }
        }
        for rows in [1, 7, 33] {
            let few = linear(&x.narrow(0, 0, rows)?, &compact, None, None, tape)?;
            assert!(few.to_vec2::<f32>()? == found.to_vec2::<f32>()?[..rows], "{rows} rows");
        }
        let broken = linear(&(level(1)? * f64::NAN)?, &compact, None, None, tape)?;
        assert!(broken.to_vec2::<f32>()?[0].iter().all(|value| value.is_nan()));
        Ok(())
    }

    #[test]
    fn a_constant_weight_passes_a_gradient_on_or_refuses_but_never_drops_it() -> Result<()> {
        let (x, weight) = (Var::from_tensor(&random("x", &[2, 3]))?, random("weight", &[4, 3]));
        let tape = Tape::default();
        assert!(linear(&x, &Weight::new(&weight, Mode::default())?, None, None, &tape).is_err());
        let frozen = Weight::new(&weight, Mode { training: true, ..Mode::default() })?;
        let loss = linear(&x, &frozen, None, None, &tape)?.sum_all()?;
        assert!(tape.backward(&loss)?.get(&x).is_some());
        Ok(())
    }
}
