//! The inner loops of a product of 16-bit integers.

use pulp::{Simd, bytemuck};

use super::TILE_ROWS;
use super::compact_tiles::{PIECE_LINES, Product, tiles};
use super::integers::{IntegerKernel, Integers};
use super::kernel::Vector;
use crate::engine::ops::matrix::{Matrix, steps};
use crate::engine::ops::prefetch::prefetch;

/// Both sides come from [`to_integers`](super::fixed::to_integers).
pub(super) fn multiply(unit: Integers, product: Product) {
    match unit {
        // A product needs a register before it is added.
        Integers::Avx2(kernel) => in_pieces::<_, 2>(kernel, TILE_ROWS - 1, product),
        Integers::Vnni(kernel) => in_pieces::<_, 4>(kernel, TILE_ROWS, product),
    }
}

fn in_pieces<K: IntegerKernel, const VECTORS: usize>(
    kernel: K,
    most_rows: usize,
    product: Product,
) {
    let Product { left, right, first_column, out } = product;
    let (width, columns) = (VECTORS * K::Simd::F32_LANES, out[0].len());
    for (number, lines) in steps(right.lines, PIECE_LINES).enumerate() {
        for column in (0..columns).step_by(width) {
            let (slots, next) = right.piece(first_column..first_column + columns, column, &lines);
            let scales = K::Simd::as_simd_f32s(right.scales(first_column + column)).0;
            let piece = Piece {
                kernel,
                lines: K::Simd::as_simd_f32s(slots).0.as_chunks::<VECTORS>().0,
                scales: &scales.as_chunks().0[number],
                next,
                column,
            };
            let bytes = PIECE_LINES * width * size_of::<f32>();
            for (rows, ahead) in tiles(left.rows, most_rows, bytes, lines.len()) {
                let (left, out) = (left.with_rows(rows.clone()), &mut out[rows]);
                let places = (lines.start, right.lines + number);
                match left.rows {
                    1 => piece.tile::<1>(left, places, ahead, out),
                    2 => piece.tile::<2>(left, places, ahead, out),
                    3 => piece.tile::<3>(left, places, ahead, out),
                    4 => piece.tile::<4>(left, places, ahead, out),
                    5 => piece.tile::<5>(left, places, ahead, out),
                    _ => piece.tile::<TILE_ROWS>(left, places, ahead, out),
                }
            }
        }
    }
}

struct Piece<'a, K: IntegerKernel, const VECTORS: usize> {
    kernel: K,
    lines: &'a [[Vector<K>; VECTORS]],
    scales: &'a [Vector<K>; VECTORS],
    next: &'a [f32],
    column: usize,
}

impl<K: IntegerKernel, const VECTORS: usize> Piece<'_, K, VECTORS> {
    /// The piece's slots begin at column `first` of `left`, and its scale is at `scale`.
    #[inline(always)]
    fn tile<const ROWS: usize>(
        &self,
        left: Matrix,
        (first, scale): (usize, usize),
        (mut ahead, step): (usize, usize),
        out: &mut [&mut [f32]],
    ) {
        let (kernel, lines) = (self.kernel, self.lines);
        kernel.apart(
            #[inline(always)]
            move || {
                let mut sums = [[kernel.simd().splat_f32s(0.0); VECTORS]; ROWS];
                let mut factors: [&[f32]; ROWS] = [&[]; ROWS];
                for (row, factors) in factors.iter_mut().enumerate() {
                    *factors = &left.row(row)[first..][..lines.len()];
                    prefetch(out[row], self.column * size_of::<f32>());
                }
                for (at, line) in lines.iter().enumerate() {
                    prefetch(self.next, ahead);
                    ahead += step;
                    for row in 0..ROWS {
                        let factor = kernel.simd().splat_f32s(factors[row][at]);
                        for part in 0..VECTORS {
                            sums[row][part] = kernel.mul_add(factor, line[part], sums[row][part]);
                        }
                    }
                }
                for (row, sums) in sums.into_iter().enumerate() {
                    self.add_scaled(sums, left.row(row)[scale], &mut out[row][self.column..]);
                }
            },
        );
    }

    #[inline(always)]
    fn add_scaled(&self, mut sums: [Vector<K>; VECTORS], scale: f32, out: &mut [f32]) {
        let simd = self.kernel.simd();
        for (sum, own) in sums.iter_mut().zip(self.scales) {
            let scale = simd.mul_f32s(*own, simd.splat_f32s(scale));
            *sum = simd.mul_f32s(self.kernel.to_floats(*sum), scale);
        }
        if let Some(out) = K::Simd::as_mut_simd_f32s(out).0.first_chunk_mut::<VECTORS>() {
            for (out, sum) in out.iter_mut().zip(sums) {
                *out = simd.add_f32s(*out, sum);
            }
        } else {
            let sums = bytemuck::cast_slice::<_, f32>(&sums);
            out.iter_mut().zip(sums).for_each(|(out, sum)| *out += sum);
        }
    }
}
