//! Factors as 16-bit integers with a scale for each piece, of which AVX2 and AVX-512 VNNI multiply
//! twice as many at once as of f32. They are rounded several times more finely than to bf16, and
//! their sums are exact.

use super::Precision;
use super::compact_tiles::PIECE_LINES;
use super::kernel::Unit;
use crate::engine::ops::math::{round, sum_of};

/// A piece is scaled to this Euclidean length, which leaves room for its rounding. So each value fits
/// 16 bits, and no sum of products passes the 2³⁰ of two lengths.
const LENGTH: f32 = 32_750.0;

pub(crate) fn is_in_integers(precision: Precision) -> bool {
    precision == Precision::Bf16 && Unit::best(precision).has_integers()
}

pub(super) fn pieces(lines: usize) -> usize {
    lines.div_ceil(PIECE_LINES)
}

/// For a piece whose values have this sum of `squares`: its scale, and what makes integers of them.
#[inline(always)]
pub(super) fn scale_and_factor(squares: f32) -> (f32, f32) {
    let scale = squares.sqrt() / LENGTH;
    (scale, if scale.is_normal() { scale.recip() } else { 0.0 })
}

#[inline(always)]
pub(super) fn integer_slot(low: f32, high: f32) -> f32 {
    f32::from_bits((round(low) & 0xffff | round(high) << 16).cast_unsigned())
}

/// Writes a slot for each two `values`, and then the scale of each piece.
#[inline(always)]
pub(super) fn to_integers(values: &[f32], out: &mut [f32]) {
    let (slots, scales) = out.split_at_mut(values.len() / 2);
    let pieces = values.chunks(2 * PIECE_LINES).zip(slots.chunks_mut(PIECE_LINES));
    for ((values, slots), scale) in pieces.zip(scales) {
        let factor;
        (*scale, factor) = scale_and_factor(sum_of(values, |value| value * value));
        for (slot, [low, high]) in slots.iter_mut().zip(values.as_chunks().0) {
            *slot = integer_slot(low * factor, high * factor);
        }
    }
}

pub(super) fn from_integers(slot: f32, scale: f32) -> [f32; 2] {
    let bits = slot.to_bits().cast_signed();
    [bits << 16 >> 16, bits >> 16].map(|integer| integer as f32 * scale)
}
