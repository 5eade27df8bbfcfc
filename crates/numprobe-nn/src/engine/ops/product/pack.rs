//! Lays matrices out in panels.

use pulp::Simd;
use rayon::prelude::*;

use super::Packed;
use super::kernel::{Job, Kernel, Unit};
use crate::engine::ops::matrix::{Matrix, steps};

/// Lines that go into every panel before the next are read, so that reading stays sequential.
const LINES_AT_ONCE: usize = 8;

pub(super) fn rows(unit: Unit, matrix: Matrix) -> Packed {
    let mut packed = Packed::zeros(unit, matrix.rows, matrix.columns);
    unit.run(Rows { matrix, packed: &mut packed });
    packed
}

pub(super) fn columns(unit: Unit, matrix: Matrix, scale: f32) -> Packed {
    const VALUES_PER_TASK: usize = 1 << 15;
    let mut packed = Packed::zeros(unit, matrix.columns, matrix.rows);
    let (width, size) = (packed.panel, packed.panel * packed.lines);
    let panels = &mut packed.values[packed.start..][..matrix.rows.div_ceil(width) * size];
    let panels = panels.par_chunks_mut(size).with_min_len(VALUES_PER_TASK.div_ceil(size));
    panels.enumerate().for_each(|(number, panel)| {
        let matrix = matrix.with_rows(number * width..matrix.rows.min((number + 1) * width));
        unit.run(Columns { matrix, scale, panel });
    });
    packed
}

/// Two values, rounded to bf16, in the bits of one.
#[inline(always)]
fn bf16_slot(low: f32, high: f32) -> f32 {
    let rounded = |x: f32| x.to_bits().wrapping_add(0x8000);
    f32::from_bits(rounded(low) >> 16 | rounded(high) & 0xffff_0000)
}

/// Fills `slots` with the neighbouring values of `row`, times `scale`.
#[inline(always)]
pub(super) fn pair_up(row: &[f32], scale: f32, slots: &mut [f32]) {
    let (pairs, odd) = row.as_chunks::<2>();
    for (slot, [low, high]) in slots.iter_mut().zip(pairs) {
        *slot = bf16_slot(low * scale, high * scale);
    }
    if let [last] = odd {
        slots[pairs.len()] = bf16_slot(last * scale, 0.0);
    }
}

struct Rows<'a> {
    matrix: Matrix<'a>,
    packed: &'a mut Packed,
}

impl Job for Rows<'_> {
    #[inline(always)]
    fn run<K: Kernel>(self, _: K) {
        let Self { matrix, packed } = self;
        let (width, height) = (2 * K::Simd::F32_LANES, packed.lines);
        let values = &mut packed.values[packed.start..];
        for lines in steps(height, LINES_AT_ONCE) {
            for columns in steps(matrix.columns, width) {
                for line in lines.clone() {
                    let out = &mut values[columns.start * height + line * width..];
                    // The first call has a constant length, and so becomes two vector moves.
                    if columns.len() == width {
                        fill_line::<K>(matrix, line, columns.start, &mut out[..width]);
                    } else {
                        fill_line::<K>(matrix, line, columns.start, &mut out[..columns.len()]);
                    }
                }
            }
        }
    }
}

#[inline(always)]
fn fill_line<K: Kernel>(matrix: Matrix, line: usize, column: usize, out: &mut [f32]) {
    let width = out.len();
    if !K::PAIRED {
        out.copy_from_slice(&matrix.row(line)[column..][..width]);
        return;
    }
    let low = &matrix.row(2 * line)[column..][..width];
    if 2 * line + 1 < matrix.rows {
        let high = &matrix.row(2 * line + 1)[column..][..width];
        let mut slots = [0.0; 32];
        for at in 0..width {
            slots[at] = bf16_slot(low[at], high[at]);
        }
        out.copy_from_slice(&slots[..width]);
    } else {
        for (out, &low) in out.iter_mut().zip(low) {
            *out = bf16_slot(low, 0.0);
        }
    }
}

/// The rows of `matrix` become the lanes of one panel.
struct Columns<'a> {
    matrix: Matrix<'a>,
    scale: f32,
    panel: &'a mut [f32],
}

impl Job for Columns<'_> {
    #[inline(always)]
    fn run<K: Kernel>(self, _: K) {
        const LINES: usize = 32;
        let Self { matrix, scale, panel } = self;
        let (width, mut square) = (2 * K::Simd::F32_LANES, [[0.0; LINES]; 32]);
        let depths = steps(matrix.columns, if K::PAIRED { 2 * LINES } else { LINES });
        for (depths, lines) in depths.zip(panel.chunks_mut(LINES * width)) {
            // All rows are read first, so that their misses of the cache overlap.
            for (lane, slots) in square.iter_mut().enumerate().take(matrix.rows) {
                let values = &matrix.row(lane)[depths.clone()];
                match <&[f32; LINES]>::try_from(values) {
                    _ if K::PAIRED => pair_up(values, scale, slots),
                    Ok(values) => *slots = *values,
                    Err(_) => slots[..values.len()].copy_from_slice(values),
                }
            }
            for (at, line) in lines.chunks_exact_mut(width).enumerate().take(LINES) {
                for (slot, slots) in line.iter_mut().zip(&square) {
                    *slot = if K::PAIRED { slots[at] } else { slots[at] * scale };
                }
            }
        }
    }
}
