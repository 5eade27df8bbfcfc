//! The way from tensors to the slices that kernels work on.

use std::ops::Range;

use candle_core::{CpuStorage, Layout, Storage, Tensor};
use pulp::{Simd, WithSimd};
use rayon::prelude::*;

use super::arch::Arch;

/// A borrowed matrix. Each row is contiguous, but rows may lie apart.
#[derive(Clone, Copy)]
pub(super) struct Matrix<'a> {
    values: &'a [f32],
    stride: usize,
    pub(super) rows: usize,
    pub(super) columns: usize,
}

impl<'a> Matrix<'a> {
    pub(super) fn new(values: &'a [f32], columns: usize) -> Self {
        Self { values, stride: columns, rows: values.len() / columns, columns }
    }

    /// A vector counts as one row.
    fn of(storage: &'a Storage, layout: &Layout) -> Option<Self> {
        let Storage::Cpu(CpuStorage::F32(values)) = storage else { return None };
        let values = &values[layout.start_offset()..];
        match (layout.dims(), layout.stride()) {
            (&[columns], &[1]) => Some(Self { values, stride: 0, rows: 1, columns }),
            (&[rows, columns], &[stride, 1]) => Some(Self { values, stride, rows, columns }),
            _ => None,
        }
    }

    #[inline(always)]
    pub(super) fn row(self, row: usize) -> &'a [f32] {
        &self.values[row * self.stride..][..self.columns]
    }

    pub(super) fn with_rows(self, rows: Range<usize>) -> Self {
        Self { values: &self.values[rows.start * self.stride..], rows: rows.len(), ..self }
    }

    pub(super) fn with_columns(self, columns: Range<usize>) -> Self {
        Self { values: &self.values[columns.start..], columns: columns.len(), ..self }
    }
}

/// Runs `kernel` on the tensors' values, unless one of them calls for the plain twin.
pub(super) fn fused<T>(tensors: &[&Tensor], kernel: impl FnOnce(&[Matrix]) -> T) -> Option<T> {
    if tensors.iter().any(|tensor| tensor.track_op()) {
        return None;
    }
    let locked: Vec<_> = tensors.iter().map(|tensor| tensor.storage_and_layout()).collect();
    let matrices = locked.iter().map(|(storage, layout)| Matrix::of(storage, layout));
    Some(kernel(&matrices.collect::<Option<Vec<_>>>()?))
}

/// Builds a matrix row by row, in parallel. `fill` is compiled for each instruction set, provided
/// that it is `#[inline(always)]`.
pub(super) fn by_rows(
    rows: usize,
    columns: usize,
    fill: impl Fn(usize, &mut [f32]) + Sync,
) -> Vec<f32> {
    const VALUES_PER_TASK: usize = 1 << 15;
    let arch = Arch::best();
    let mut values = vec![0.0; rows * columns];
    let tasks = values.par_chunks_mut(columns).with_min_len(VALUES_PER_TASK.div_ceil(columns));
    tasks.enumerate().for_each(|(row, out)| arch.dispatch(Fill { fill: &fill, row, out }));
    values
}

/// A closure in its place would be called through a shim that is not always inlined.
struct Fill<'a, F> {
    fill: &'a F,
    row: usize,
    out: &'a mut [f32],
}

impl<F: Fn(usize, &mut [f32])> WithSimd for Fill<'_, F> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(self, _: S) {
        (*self.fill)(self.row, self.out);
    }
}

/// A rectangle of an output matrix that one task writes.
pub(super) struct Block<'a> {
    /// Which of the horizontal bands it lies in.
    pub(super) band: usize,
    pub(super) rows: Range<usize>,
    pub(super) columns: Range<usize>,
    pub(super) out: Vec<&'a mut [f32]>,
}

/// Cuts a matrix into bands of the given heights, and each band into blocks `width` wide.
pub(super) fn blocks(
    values: &mut [f32],
    columns: usize,
    heights: impl Iterator<Item = usize>,
    width: usize,
) -> Vec<Block<'_>> {
    let mut blocks = Vec::new();
    let mut lines = values.chunks_mut(columns);
    let mut top = 0;
    for (band, height) in heights.enumerate() {
        let first = blocks.len();
        blocks.extend(steps(columns, width).map(|columns| Block {
            band,
            rows: top..top + height,
            columns,
            out: Vec::with_capacity(height),
        }));
        for line in lines.by_ref().take(height) {
            for (block, piece) in blocks[first..].iter_mut().zip(line.chunks_mut(width)) {
                block.out.push(piece);
            }
        }
        top += height;
    }
    blocks
}

/// `0..total` in ranges of `step`; the last may be shorter.
#[inline(always)]
pub(super) fn steps(total: usize, step: usize) -> impl Iterator<Item = Range<usize>> {
    (0..total).step_by(step).map(move |start| start..total.min(start + step))
}
