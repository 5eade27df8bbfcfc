//! Weights in 16 bits.
//!
//! A step of decoding reads every weight once, so its time is that of their bytes. Where they are
//! widened as they are used, each sum is the very one that f32 weights would give.

use std::ops::Range;

use candle_core::Result;
use rayon::prelude::*;

use super::Precision;
use super::compact_tiles::{PIECE_LINES, Product, panel_width};
use super::fixed::{from_integers, is_in_integers, pieces, to_integers};
use super::kernel::Unit;
use super::pack::pair_up;
use crate::engine::ops::matrix::{Matrix, by_rows, vectorized};
use crate::engine::ops::prefetch::CACHE_LINE;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Half {
    Bf16,
    F16,
}

impl Half {
    /// The two values of a slot, exactly.
    #[inline(always)]
    pub(super) fn widen(self, slot: f32) -> [f32; 2] {
        let halves = [slot.to_bits() << 16, slot.to_bits() & 0xffff_0000];
        match self {
            Self::Bf16 => [f32::from_bits(halves[0]), f32::from_bits(halves[1])],
            Self::F16 => [widen_f16(halves[0]), widen_f16(halves[1])],
        }
    }
}

/// From the high half of `bits`, with neither a branch nor a subnormal f32, which would be slow.
#[inline(always)]
fn widen_f16(bits: u32) -> f32 {
    const SMALLEST_NORMAL: f32 = 1.0 / 16_384.0;
    let as_normal = f32::from_bits(((bits & 0x7fff_0000) >> 3) + ((127 - 15) << 23));
    let size =
        if as_normal < SMALLEST_NORMAL { 2.0 * as_normal - SMALLEST_NORMAL } else { as_normal };
    let size = if size < 65_536.0 { size } else { f32::NAN };
    f32::from_bits(size.to_bits() | bits & 0x8000_0000)
}

/// Outputs × an even number of inputs, in panels of neighbouring outputs. A line of a panel has a
/// slot for each of its outputs, with the weights of two neighbouring inputs.
pub(in crate::engine::ops) struct Compact {
    pub(super) unit: Unit,
    pub(super) half: Half,
    slots: Vec<f32>,
    /// Where the first cache line of `slots` begins.
    start: usize,
    /// If the slots hold integers: for each panel, a line of scales for each piece.
    scales: Vec<f32>,
    in_integers: bool,
    /// In a panel.
    pub(super) lines: usize,
    /// A power of two.
    pub(super) width: usize,
}

/// A multiple of every panel's width.
pub(super) const OUTPUTS_AT_ONCE: usize = 128;

/// The panels of some neighbouring outputs.
pub(super) struct Part<'a> {
    pub(super) outputs: Range<usize>,
    pub(super) slots: &'a mut [f32],
    pub(super) scales: &'a mut [f32],
    pub(super) width: usize,
    pub(super) lines: usize,
}

impl Part<'_> {
    /// `row` has the slots and then the scales of the part's own `output`.
    pub(super) fn set_output(&mut self, output: usize, row: &[f32]) {
        let (lane, (slots, scales)) = (output % self.width, row.split_at(self.lines));
        for (all, own) in [(&mut *self.slots, slots), (&mut *self.scales, scales)] {
            let lines = all[(output - lane) * own.len()..].chunks_exact_mut(self.width);
            lines.zip(own).for_each(|(line, value)| line[lane] = *value);
        }
    }
}

impl Compact {
    /// `read` gives the bytes of some rows, so that the whole is never held twice.
    pub(in crate::engine::ops) fn load(
        shape: (usize, usize),
        half: Half,
        precision: Precision,
        read: impl Fn(Range<usize>) -> Result<Vec<u8>> + Sync,
    ) -> Result<Self> {
        let unit = Unit::best(if half == Half::Bf16 { precision } else { Precision::F32 });
        Self::load_for((unit, is_in_integers(precision)), shape, half, read)
    }

    fn load_for(
        (unit, in_integers): (Unit, bool),
        (outputs, inputs): (usize, usize),
        half: Half,
        read: impl Fn(Range<usize>) -> Result<Vec<u8>> + Sync,
    ) -> Result<Self> {
        let lines = inputs / 2;
        let mut compact = Self::zeros((unit, in_integers), (outputs, lines), half);
        compact.parts(outputs).try_for_each(|mut part| -> Result<()> {
            let bytes = read(part.outputs.clone())?;
            let (mut row, mut wide) = (vec![0.0; lines + pieces(lines)], vec![[0.0; 2]; lines]);
            for (output, stored) in bytes.as_chunks::<4>().0.chunks(lines).enumerate() {
                row.iter_mut()
                    .zip(stored)
                    .for_each(|(slot, pair)| *slot = f32::from_le_bytes(*pair));
                if in_integers {
                    vectorized(
                        #[inline(always)]
                        || {
                            wide.iter_mut()
                                .zip(&row)
                                .for_each(|(pair, slot)| *pair = half.widen(*slot));
                            to_integers(wide.as_flattened(), &mut row);
                        },
                    );
                }
                part.set_output(output, &row);
            }
            Ok(())
        })?;
        Ok(compact)
    }

    pub(super) fn zeros(
        (unit, in_integers): (Unit, bool),
        (outputs, lines): (usize, usize),
        half: Half,
    ) -> Self {
        let width = panel_width(unit.lanes());
        let slots = vec![0.0; lines * outputs.next_multiple_of(width) + CACHE_LINE];
        let start = slots.as_ptr().align_offset(CACHE_LINE).min(CACHE_LINE);
        let scales = vec![0.0; pieces(lines) * outputs.next_multiple_of(width)];
        Self { unit, half, slots, start, scales, in_integers, lines, width }
    }

    /// All its `outputs`, in parts that can be filled side by side.
    pub(super) fn parts(&mut self, outputs: usize) -> impl ParallelIterator<Item = Part<'_>> {
        let (width, lines) = (self.width, self.lines);
        let slots = &mut self.slots[self.start..][..lines * outputs.next_multiple_of(width)];
        let scales = self.scales.par_chunks_mut(OUTPUTS_AT_ONCE * pieces(lines));
        let parts = slots.par_chunks_mut(OUTPUTS_AT_ONCE * lines).zip(scales).enumerate();
        parts.map(move |(part, (slots, scales))| {
            let outputs = part * OUTPUTS_AT_ONCE..outputs.min((part + 1) * OUTPUTS_AT_ONCE);
            Part { outputs, slots, scales, width, lines }
        })
    }

    /// The panels from `column` on, which begins one.
    #[inline(always)]
    pub(super) fn panels(&self, column: usize) -> &[f32] {
        &self.slots[self.start + column * self.lines..]
    }

    /// Likewise their scales.
    pub(super) fn scales(&self, column: usize) -> &[f32] {
        &self.scales[column * pieces(self.lines)..]
    }

    /// Some `lines` of the panel at `column` of a task's `columns`, and what the task reads next.
    #[inline(always)]
    pub(super) fn piece(
        &self,
        columns: Range<usize>,
        column: usize,
        lines: &Range<usize>,
    ) -> (&[f32], &[f32]) {
        let from = |column, line| &self.panels(columns.start + column)[line * self.width..];
        let next = match column + self.width {
            next if next < columns.len() => from(next, lines.start),
            _ if lines.end < self.lines => from(0, lines.end),
            _ => from(column, lines.end),
        };
        (&from(column, lines.start)[..lines.len() * self.width], next)
    }

    /// The weights of one output.
    pub(in crate::engine::ops) fn row(&self, output: usize) -> impl Iterator<Item = f32> {
        let (panel, lane) = (output - output % self.width, output % self.width);
        let slots = self.panels(panel)[lane..].iter().step_by(self.width).take(self.lines);
        slots.enumerate().flat_map(move |(line, &slot)| {
            if self.in_integers {
                from_integers(slot, self.scales(panel)[line / PIECE_LINES * self.width + lane])
            } else {
                self.half.widen(slot)
            }
        })
    }

    /// The columns for each task, up to `most`, with which all threads finish soonest.
    pub(in crate::engine::ops) fn task_width(&self, outputs: usize, most: usize) -> usize {
        let longest_share =
            |width: &usize| outputs.div_ceil(*width).div_ceil(rayon::current_num_threads()) * width;
        let widths = (1..=most / self.width).rev().map(|panels| panels * self.width);
        widths.min_by_key(longest_share).unwrap_or(self.width)
    }

    /// What [`multiply`](Self::multiply) takes in place of `x`, if the products are in 16 bits.
    pub(in crate::engine::ops) fn rounded(&self, x: Matrix) -> Option<Vec<f32>> {
        if self.in_integers {
            return Some(by_rows(
                x.rows,
                self.lines + pieces(self.lines),
                #[inline(always)]
                |row, out| to_integers(x.row(row), out),
            ));
        }
        (self.unit.depths_per_slot() == 2).then(|| {
            by_rows(
                x.rows,
                self.lines,
                #[inline(always)]
                |row, out| pair_up(x.row(row), 1.0, out),
            )
        })
    }

    /// Adds `left` × the transposed weights to the rows `out`, from `first_column`, which begins a
    /// panel, and as far as they reach.
    pub(in crate::engine::ops) fn multiply(
        &self,
        left: Matrix,
        first_column: usize,
        out: &mut [&mut [f32]],
    ) {
        let product = Product { left, right: self, first_column, out };
        #[cfg(target_arch = "x86_64")]
        if let Some(unit) =
            super::integers::Integers::beside(self.unit).filter(|_| self.in_integers)
        {
            return super::fixed_tiles::multiply(unit, product);
        }
        assert_eq!(left.columns * self.unit.depths_per_slot(), 2 * self.lines);
        self.unit.run(product);
    }
}

#[cfg(test)]
mod tests {
    use candle_core::{DType, Device, Tensor};

    use super::*;
    use crate::engine::ops::testing::{bytes_of, random};

    #[test]
    fn every_f16_is_widened_as_candle_does() -> Result<()> {
        let bytes: Vec<_> = (0..=u16::MAX).flat_map(u16::to_le_bytes).collect();
        let all = Tensor::from_raw_buffer(&bytes, DType::F16, &[1 << 16], &Device::Cpu)?;
        let slots = bytes.as_chunks().0.iter().map(|pair| f32::from_le_bytes(*pair));
        let found = slots.flat_map(|slot| Half::F16.widen(slot));
        for (found, expected) in found.zip(all.to_dtype(DType::F32)?.to_vec1::<f32>()?) {
            let is_right = if expected.is_finite() { found == expected } else { found.is_nan() };
            assert!(is_right, "{found} for {expected}");
        }
        Ok(())
    }

    #[test]
    fn every_ragged_edge_is_right_on_every_unit() -> Result<()> {
        // Small whole numbers make the sums exact, in bf16 too.
        let numbers = |name, shape: [usize; 2]| (random(name, &shape) * 6.0)?.round();
        let kinds = Unit::all().flat_map(|unit| [(unit, Half::Bf16), (unit, Half::F16)]);
        for (unit, half) in
            kinds.filter(|&(unit, half)| half == Half::Bf16 || unit.depths_per_slot() == 1)
        {
            for (rows, inputs, outputs) in (1..=15).map(|n| (n, n * n * 4 + 2, n * 11 - 10)) {
                let (x, weight) = (numbers("x", [rows, inputs])?, numbers("w", [outputs, inputs])?);
                let stored =
                    weight.to_dtype(if half == Half::F16 { DType::F16 } else { DType::BF16 })?;
                let read =
                    |rows: Range<usize>| bytes_of(&stored.narrow(0, rows.start, rows.len())?);
                let compact = Compact::load_for((unit, false), (outputs, inputs), half, read)?;
                assert_eq!(
                    Vec::from_iter(compact.row(outputs - 1)),
                    weight.get(outputs - 1)?.to_vec1::<f32>()?
                );

                let (values, mut out) = (x.flatten_all()?.to_vec1()?, vec![1.0; rows * outputs]);
                let left = compact.rounded(Matrix::new(&values, inputs)).unwrap_or(values);
                let left = Matrix::new(&left, left.len() / rows);
                compact.multiply(left, 0, &mut Vec::from_iter(out.chunks_mut(outputs)));
                let expected = (x.matmul(&weight.t()?)? + 1.0)?.flatten_all()?.to_vec1::<f32>()?;
                assert_eq!(out, expected, "{half:?}: {rows} x {inputs} x {outputs}");
            }
        }
        Ok(())
    }

    #[test]
    fn integers_give_nearly_the_exact_sums_and_the_same_on_every_unit() -> Result<()> {
        for (rows, inputs, outputs) in (1..=15).map(|n| (n, n * n * 4 + 2, n * 11 - 10)) {
            let x = random("x", &[rows, inputs]);
            let stored = random("w", &[outputs, inputs]).to_dtype(DType::BF16)?;
            let exact = x.matmul(&stored.to_dtype(DType::F32)?.t()?)?;
            let (values, exact) = (x.flatten_all()?.to_vec1()?, exact.flatten_all()?.to_vec1()?);
            let read = |rows: Range<usize>| bytes_of(&stored.narrow(0, rows.start, rows.len())?);
            let mut first = None;
            for unit in Unit::all().filter(|unit| unit.has_integers()) {
                let compact = Compact::load_for((unit, true), (outputs, inputs), Half::Bf16, read)?;
                let left = compact.rounded(Matrix::new(&values, inputs)).expect("integers");
                let (left, mut out) =
                    (Matrix::new(&left, left.len() / rows), vec![0.0; exact.len()]);
                compact.multiply(left, 0, &mut Vec::from_iter(out.chunks_mut(outputs)));
                let slack = 2e-3 * (inputs as f32).sqrt();
                assert!(out.iter().zip(&exact).all(|(a, b): (_, &f32)| (a - b).abs() < slack));
                assert_eq!(&out, first.get_or_insert_with(|| out.clone()));
            }
        }
        Ok(())
    }
}
