//! Matrix products whose right side is laid out once, in the order in which it is read.
//!
//! Each output is summed in one fixed order, so it depends neither on the other rows nor on the
//! number of threads.

#[cfg(target_arch = "x86_64")]
mod bf16;
mod compact;
mod compact_tiles;
mod fixed;
#[cfg(target_arch = "x86_64")]
mod fixed_tiles;
#[cfg(target_arch = "x86_64")]
mod integers;
mod kernel;
mod pack;
mod rounding;
mod tiles;

use std::str::FromStr;

use candle_core::{DType, Tensor};
use numprobe_core::{Error, Result};
use serde::{Deserialize, Serialize};

pub(super) use self::compact::Compact;
pub(crate) use self::compact::Half;
pub(crate) use self::fixed::is_in_integers;
use self::kernel::Unit;
use super::matrix::Matrix;
use super::prefetch::CACHE_LINE;
use crate::engine::device::Device;

/// Six rows of two vectors keep twelve sums in the sixteen registers of AVX2.
pub(super) const TILE_ROWS: usize = 6;
/// A multiple of every panel's width.
pub(super) const BLOCK_COLUMNS: usize = 128;

/// What the factors of a product are rounded to. Sums and all else stay in f32.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Precision {
    #[default]
    F32,
    /// Up to twice as fast with the instructions of AVX-512 BF16, and more on a GPU.
    Bf16,
}

impl FromStr for Precision {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        match text {
            "f32" => Ok(Self::F32),
            "bf16" => Ok(Self::Bf16),
            _ => Err(Error::usage("it must be f32 or bf16")),
        }
    }
}

impl Precision {
    /// What products on `device` will really be in, but for those that go through integers.
    #[must_use]
    pub(crate) fn on(self, device: Device) -> Self {
        if device != Device::Cpu || Unit::best(self).depths_per_slot() == 2 {
            self
        } else {
            Self::F32
        }
    }

    pub(crate) fn dtype(self) -> DType {
        if self == Self::Bf16 { DType::BF16 } else { DType::F32 }
    }

    /// The twin of a product: `left` × `right` in f32, through factors of this precision.
    pub(super) fn matmul(self, left: &Tensor, right: &Tensor) -> candle_core::Result<Tensor> {
        // On the CPU candle multiplies no bf16, so there the rounded factors are widened again.
        let multiplied = if left.device().is_cpu() { DType::F32 } else { self.dtype() };
        let rounded = |x: &Tensor| x.to_dtype(self.dtype())?.to_dtype(multiplied);
        rounded(left)?.matmul(&rounded(right)?)?.to_dtype(DType::F32)
    }
}

/// A matrix in panels that are two vectors wide, the last padded with zeros. A slot of a panel
/// holds one f32, or the bf16 values of two neighbouring rows.
pub(super) struct Packed {
    unit: Unit,
    values: Vec<f32>,
    /// Where the first cache line of `values` begins.
    start: usize,
    panel: usize,
    /// The lines of slots in a panel.
    lines: usize,
}

impl Packed {
    pub(super) fn new(precision: Precision, matrix: Matrix) -> Self {
        pack::rows(Unit::best(precision), matrix)
    }

    /// The transpose of `matrix`, times `scale`.
    pub(super) fn transposed(precision: Precision, matrix: Matrix, scale: f32) -> Self {
        pack::columns(Unit::best(precision), matrix, scale)
    }

    fn zeros(unit: Unit, rows: usize, columns: usize) -> Self {
        let (panel, lines) = (2 * unit.lanes(), rows.div_ceil(unit.depths_per_slot()));
        let values = vec![0.0; lines * columns.next_multiple_of(panel) + CACHE_LINE];
        let start = values.as_ptr().align_offset(CACHE_LINE).min(CACHE_LINE);
        Self { unit, values, start, panel, lines }
    }

    /// The most columns that a task should take. Processors with wider vectors have larger caches.
    pub(super) fn block_columns(&self) -> usize {
        if self.panel >= 32 { 3 * BLOCK_COLUMNS } else { BLOCK_COLUMNS }
    }

    /// Whether a block of it is shallow enough to stay in the cache as a whole.
    pub(super) fn takes_one_pass(&self) -> bool {
        self.lines <= tiles::BLOCK_LINES
    }

    /// The panels from `column` on, which begins one.
    #[inline(always)]
    fn panels(&self, column: usize) -> &[f32] {
        &self.values[self.start + column * self.lines..]
    }

    /// Adds `left` × `self` to the rows `out`, from `first_column` (a multiple of `BLOCK_COLUMNS`)
    /// and as far as they reach. A narrow `left` uses only the first rows of `self`.
    pub(super) fn multiply(&self, left: Matrix, first_column: usize, out: &mut [&mut [f32]]) {
        assert!(left.rows == out.len() && left.columns <= self.lines * self.unit.depths_per_slot());
        self.unit.run(tiles::Product { left, right: self, first_column, out });
    }

    /// Adds `left`ᵀ × `self` to the rows `out`, which begin at `corner` (a row and a column, both
    /// multiples of `BLOCK_COLUMNS`).
    pub(super) fn multiply_transposed(
        &self,
        left: &Self,
        corner: (usize, usize),
        out: &mut [&mut [f32]],
    ) {
        assert!((left.lines, left.panel) == (self.lines, self.panel));
        self.unit.run(tiles::TransposedProduct { left, right: self, corner, out });
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn transpose(values: &[f32], columns: usize) -> Vec<f32> {
        (0..columns)
            .flat_map(|column| values.iter().skip(column).step_by(columns))
            .copied()
            .collect()
    }

    #[test]
    fn every_ragged_edge_is_right_on_every_unit() {
        // Small whole numbers make the sums exact, in bf16 too.
        let numbers = |count: usize| (0..count).map(|at| (at * at % 11) as f32 - 5.0).collect();
        for unit in Unit::all() {
            for (rows, depth, columns) in (1..=19).map(|n| (n * 2 - 1, n * n * 3 + 1, n * 6 - 5)) {
                let (left, right): (Vec<f32>, Vec<f32>) =
                    (numbers(rows * depth), numbers(depth * columns));
                let expected = (0..rows * columns).map(|at| {
                    let (row, column) = (at / columns, at % columns);
                    let term = |k| left[row * depth + k] * right[k * columns + column];
                    1.0 + (0..depth).map(term).sum::<f32>()
                });
                let expected: Vec<_> = expected.collect();
                let check = |product: &dyn Fn(&mut [&mut [f32]])| {
                    let mut out = vec![1.0; rows * columns];
                    product(&mut out.chunks_mut(columns).collect::<Vec<_>>());
                    assert_eq!(out, expected, "{rows} x {depth} x {columns}");
                };
                let packed = pack::rows(unit, Matrix::new(&right, columns));
                check(&|out| packed.multiply(Matrix::new(&left, depth), 0, out));
                let turned = pack::rows(unit, Matrix::new(&transpose(&left, depth), rows));
                check(&|out| packed.multiply_transposed(&turned, (0, 0), out));
                let packed =
                    pack::columns(unit, Matrix::new(&transpose(&right, columns), depth), 1.0);
                check(&|out| packed.multiply(Matrix::new(&left, depth), 0, out));
            }
        }
    }
}
