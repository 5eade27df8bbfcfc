//! Matrix products whose right side is laid out once, in the order in which it is read.
//!
//! Each output is summed in one fixed order, so it depends neither on the other rows nor on the
//! number of threads.

use pulp::{Simd, WithSimd, bytemuck};

use super::arch::Arch;
use super::matrix::{Matrix, steps};

/// Six rows of two vectors keep twelve sums in the sixteen registers of AVX2.
pub(super) const TILE_ROWS: usize = 6;
/// With `BLOCK_COLUMNS`, the part of the right side that stays in the second-level cache.
const BLOCK_DEPTH: usize = 512;
pub(super) const BLOCK_COLUMNS: usize = 128;
const UNROLLED: usize = 4;
const CACHE_LINE: usize = 64;

/// A `depth` × `columns` matrix in panels that are two vectors wide, the last padded with zeros.
pub(super) struct Packed {
    arch: Arch,
    values: Vec<f32>,
    /// Where the first cache line of `values` begins.
    start: usize,
    panel: usize,
    depth: usize,
}

impl Packed {
    fn zeros(arch: Arch, depth: usize, columns: usize) -> Self {
        let panel = 2 * arch.dispatch(Lanes);
        let values = vec![0.0; depth * columns.next_multiple_of(panel) + CACHE_LINE];
        let start = values.as_ptr().align_offset(CACHE_LINE).min(CACHE_LINE);
        Self { arch, values, start, panel, depth }
    }

    fn panels_mut(&mut self) -> impl Iterator<Item = &mut [f32]> {
        self.values[self.start..].chunks_mut(self.depth * self.panel)
    }

    pub(super) fn new(arch: Arch, matrix: Matrix) -> Self {
        let mut packed = Self::zeros(arch, matrix.rows, matrix.columns);
        let width = packed.panel;
        for (columns, panel) in steps(matrix.columns, width).zip(packed.panels_mut()) {
            for (row, line) in panel.chunks_exact_mut(width).enumerate() {
                line[..columns.len()].copy_from_slice(&matrix.row(row)[columns.clone()]);
            }
        }
        packed
    }

    /// The transpose of `matrix`, times `scale`.
    pub(super) fn transposed(arch: Arch, matrix: Matrix, scale: f32) -> Self {
        let mut packed = Self::zeros(arch, matrix.columns, matrix.rows);
        let width = packed.panel;
        for (rows, panel) in steps(matrix.rows, width).zip(packed.panels_mut()) {
            for (lane, row) in rows.enumerate() {
                for (line, value) in panel.chunks_exact_mut(width).zip(matrix.row(row)) {
                    line[lane] = value * scale;
                }
            }
        }
        packed
    }

    /// Adds `left` × `self` to the rows `out`, from `first_column` (a multiple of `BLOCK_COLUMNS`)
    /// and as far as they reach. A narrow `left` uses only the first rows of `self`.
    pub(super) fn multiply(&self, left: Matrix, first_column: usize, out: &mut [&mut [f32]]) {
        assert!(left.rows == out.len() && left.columns <= self.depth);
        self.arch.dispatch(Product { left, right: self, first_column, out });
    }
}

struct Lanes;

impl WithSimd for Lanes {
    type Output = usize;

    fn with_simd<S: Simd>(self, _: S) -> usize {
        S::F32_LANES
    }
}

struct Product<'a, 'b> {
    left: Matrix<'a>,
    right: &'a Packed,
    first_column: usize,
    out: &'a mut [&'b mut [f32]],
}

impl WithSimd for Product<'_, '_> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) {
        let Self { left, right, first_column, out } = self;
        let lines = S::as_simd_f32s(&right.values[right.start..]).0.as_chunks::<2>().0;
        let lines = &lines[first_column / right.panel * right.depth..];
        for depths in steps(left.columns, BLOCK_DEPTH) {
            let panels = Panels { simd, lines: &lines[depths.start..], stride: right.depth };
            let left = left.with_columns(depths);
            for (rows, out) in steps(left.rows, TILE_ROWS).zip(out.chunks_mut(TILE_ROWS)) {
                let left = left.with_rows(rows);
                match left.rows {
                    1 => panels.multiply::<1>(left, out),
                    2 => panels.multiply::<2>(left, out),
                    3 => panels.multiply::<3>(left, out),
                    4 => panels.multiply::<4>(left, out),
                    5 => panels.multiply::<5>(left, out),
                    _ => panels.multiply::<TILE_ROWS>(left, out),
                }
            }
        }
    }
}

struct Panels<'a, S: Simd> {
    simd: S,
    lines: &'a [[S::f32s; 2]],
    stride: usize,
}

impl<S: Simd> Panels<'_, S> {
    #[inline(always)]
    fn multiply<const ROWS: usize>(&self, left: Matrix, out: &mut [&mut [f32]]) {
        let mut rows: [&[f32]; ROWS] = [&[]; ROWS];
        for (index, row) in rows.iter_mut().enumerate() {
            *row = left.row(index);
        }
        for (panel, columns) in steps(out[0].len(), 2 * S::F32_LANES).enumerate() {
            let sums = self.tile(rows, &self.lines[panel * self.stride..][..left.columns]);
            for row in 0..ROWS {
                self.add(sums[row], &mut out[row][columns.clone()]);
            }
        }
    }

    #[inline(always)]
    fn tile<const ROWS: usize>(
        &self,
        rows: [&[f32]; ROWS],
        lines: &[[S::f32s; 2]],
    ) -> [[S::f32s; 2]; ROWS] {
        let mut sums = [[self.simd.splat_f32s(0.0); 2]; ROWS];
        let (groups, rest) = lines.as_chunks::<UNROLLED>();
        for (index, group) in groups.iter().enumerate() {
            let mut factors = [&[0.0; UNROLLED]; ROWS];
            for (factors, row) in factors.iter_mut().zip(rows) {
                *factors = &row.as_chunks().0[index];
            }
            for (depth, &line) in group.iter().enumerate() {
                for (sum, factors) in sums.iter_mut().zip(factors) {
                    self.accumulate(sum, factors[depth], line);
                }
            }
        }
        for (depth, &line) in (groups.len() * UNROLLED..).zip(rest) {
            for (sum, row) in sums.iter_mut().zip(rows) {
                self.accumulate(sum, row[depth], line);
            }
        }
        sums
    }

    #[inline(always)]
    fn accumulate(&self, sum: &mut [S::f32s; 2], factor: f32, line: [S::f32s; 2]) {
        let factor = self.simd.splat_f32s(factor);
        sum[0] = self.simd.mul_add_e_f32s(factor, line[0], sum[0]);
        sum[1] = self.simd.mul_add_e_f32s(factor, line[1], sum[1]);
    }

    #[inline(always)]
    fn add(&self, sums: [S::f32s; 2], out: &mut [f32]) {
        if let [low, high] = S::as_mut_simd_f32s(out).0 {
            *low = self.simd.add_f32s(*low, sums[0]);
            *high = self.simd.add_f32s(*high, sums[1]);
        } else {
            for (out, sum) in out.iter_mut().zip(bytemuck::cast_slice::<_, f32>(&sums)) {
                *out += sum;
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_ragged_edge_is_right_with_and_without_vector_instructions() {
        // Small whole numbers make the sums exact.
        let numbers = |count: usize| (0..count).map(|at| (at * at % 11) as f32 - 5.0).collect();
        for arch in [Arch::Other(pulp::Arch::Scalar), Arch::best()] {
            for (rows, depth, columns) in (1..=13).map(|n| (n, n * n * 4 - 3, n * 6 - 5)) {
                let (left, right): (Vec<f32>, Vec<f32>) =
                    (numbers(rows * depth), numbers(depth * columns));
                let mut out = vec![1.0; rows * columns];
                let mut lines: Vec<_> = out.chunks_mut(columns).collect();
                let packed = Packed::new(arch, Matrix::new(&right, columns));
                packed.multiply(Matrix::new(&left, depth), 0, &mut lines);
                for (at, found) in out.into_iter().enumerate() {
                    let (row, column) = (at / columns, at % columns);
                    let terms =
                        (0..depth).map(|k| left[row * depth + k] * right[k * columns + column]);
                    assert_eq!(found, 1.0 + terms.sum::<f32>(), "{rows} x {depth} x {columns}");
                }
            }
        }
    }
}
