//! Rounds f32 matrices to [integers](super::fixed), for the three products of a layer in training.

use rayon::prelude::*;

use super::Precision;
use super::compact::{Compact, Half, OUTPUTS_AT_ONCE, Part};
use super::compact_tiles::PIECE_LINES;
use super::fixed::{integer_slot, pieces, scale_and_factor, to_integers};
use super::kernel::Unit;
use crate::engine::ops::matrix::{Matrix, by_rows, steps, vectorized};

impl Compact {
    fn for_integers(outputs: usize, inputs: usize) -> Self {
        let kind = (Unit::best(Precision::Bf16), true);
        Self::zeros(kind, (outputs, inputs.div_ceil(2)), Half::Bf16)
    }

    /// Each row of `matrix` is an output, and has an even length.
    pub(in crate::engine::ops) fn of_rows(matrix: Matrix) -> Self {
        let mut compact = Self::for_integers(matrix.rows, matrix.columns);
        compact.parts(matrix.rows).for_each(|mut part| {
            let mut slots = vec![0.0; part.lines + pieces(part.lines)];
            for (at, output) in part.outputs.clone().enumerate() {
                vectorized(
                    #[inline(always)]
                    || to_integers(matrix.row(output), &mut slots),
                );
                part.set_output(at, &slots);
            }
        });
        compact
    }

    /// Each column of `matrix` is an output.
    pub(in crate::engine::ops) fn of_columns(matrix: Matrix) -> Self {
        let mut compact = Self::for_integers(matrix.columns, matrix.rows);
        compact.parts(matrix.columns).for_each(|part| {
            vectorized(
                #[inline(always)]
                || round_columns(matrix.with_columns(part.outputs.clone()), part),
            );
        });
        compact
    }

    /// The first `outputs` as rows, in the way that [`multiply`](Self::multiply) takes its left side.
    pub(in crate::engine::ops) fn as_left(&self, outputs: usize) -> Vec<f32> {
        by_rows(
            outputs,
            self.lines + pieces(self.lines),
            #[inline(always)]
            |output, out| {
                let (panel, lane) = (output & !(self.width - 1), output & (self.width - 1));
                let (slots, scales) = out.split_at_mut(self.lines);
                for (own, all) in [(slots, self.panels(panel)), (scales, self.scales(panel))] {
                    let lines = all.chunks_exact(self.width);
                    own.iter_mut().zip(lines).for_each(|(value, line)| *value = line[lane]);
                }
            },
        )
    }
}

#[inline(always)]
fn round_columns(matrix: Matrix, Part { slots, scales, width, lines, .. }: Part) {
    const ZEROS: [f32; OUTPUTS_AT_ONCE] = [0.0; OUTPUTS_AT_ONCE];
    for (piece, rows) in steps(matrix.rows, 2 * PIECE_LINES).enumerate() {
        let (mut squares, mut factors, mut line) = (ZEROS, ZEROS, ZEROS);
        for row in rows.clone() {
            squares.iter_mut().zip(matrix.row(row)).for_each(|(sum, value)| *sum += value * value);
        }
        for at in 0..OUTPUTS_AT_ONCE {
            (line[at], factors[at]) = scale_and_factor(squares[at]);
        }
        spread(&line, scales, (piece, pieces(lines)), width);
        for row in rows.step_by(2) {
            let high = if row + 1 < matrix.rows { matrix.row(row + 1) } else { &ZEROS };
            let values = matrix.row(row).iter().zip(high).zip(&factors);
            for (slot, ((low, high), factor)) in line.iter_mut().zip(values) {
                *slot = integer_slot(low * factor, high * factor);
            }
            spread(&line, slots, (row / 2, lines), width);
        }
    }
}

/// Makes `values` that `line` of neighbouring `panels`, which have so many `lines`.
#[inline(always)]
fn spread(values: &[f32], panels: &mut [f32], (line, lines): (usize, usize), width: usize) {
    for (panel, values) in panels.chunks_mut(lines * width).zip(values.chunks(width)) {
        // With a length that is known, each copy is a vector's move.
        let out = panel[line * width..].as_chunks_mut::<8>().0;
        out.iter_mut().zip(values.as_chunks().0).for_each(|(out, values)| *out = *values);
    }
}
