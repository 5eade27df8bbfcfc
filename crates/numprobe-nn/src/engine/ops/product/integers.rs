//! The instructions that multiply pairs of 16-bit integers. Their sums are 32-bit integers.
#![allow(unsafe_code)]

use std::arch::x86_64::_mm512_dpwssd_epi32;

use pulp::x86::{V3, V4};
use pulp::{cast, f32x8, f32x16};

use super::kernel::{Kernel, Unit, Vector};
use crate::engine::ops::arch::Arch;

#[derive(Clone, Copy)]
pub(super) enum Integers {
    Avx2(Avx2),
    Vnni(Vnni),
}

impl Integers {
    /// Those with the vectors of `unit`, where they beat its own products.
    pub(super) fn beside(unit: Unit) -> Option<Self> {
        match unit {
            Unit::Single(Arch::Avx2(simd)) => Some(Self::Avx2(Avx2(simd))),
            Unit::Single(Arch::Other(pulp::Arch::V4(simd))) => {
                is_x86_feature_detected!("avx512vnni").then_some(Self::Vnni(Vnni(simd)))
            }
            _ => None,
        }
    }
}

pub(super) trait IntegerKernel: Kernel {
    fn to_floats(self, sums: Vector<Self>) -> Vector<Self>;
}

#[derive(Clone, Copy)]
pub(super) struct Avx2(V3);

impl IntegerKernel for Avx2 {
    #[inline(always)]
    fn to_floats(self, sums: f32x8) -> f32x8 {
        self.0.convert_i32x8_to_f32x8(cast(sums))
    }
}

impl Kernel for Avx2 {
    type Simd = V3;
    const PAIRED: bool = true;

    #[inline(always)]
    fn simd(self) -> V3 {
        self.0
    }

    #[inline(always)]
    fn mul_add(self, left: f32x8, right: f32x8, sum: f32x8) -> f32x8 {
        let products = self.0.multiply_wrapping_add_adjacent_i16x16(cast(left), cast(right));
        cast(self.0.wrapping_add_i32x8(cast(sum), products))
    }

    #[inline(never)]
    fn apart(self, work: impl FnOnce()) {
        self.0.vectorize(work);
    }
}

/// Proof that the processor has AVX-512 VNNI, which pulp does not offer.
#[derive(Clone, Copy)]
pub(super) struct Vnni(V4);

impl IntegerKernel for Vnni {
    #[inline(always)]
    fn to_floats(self, sums: f32x16) -> f32x16 {
        self.0.convert_i32x16_to_f32x16(cast(sums))
    }
}

impl Kernel for Vnni {
    type Simd = V4;
    const PAIRED: bool = true;

    #[inline(always)]
    fn simd(self) -> V4 {
        self.0
    }

    #[inline(always)]
    fn mul_add(self, left: f32x16, right: f32x16, sum: f32x16) -> f32x16 {
        // SAFETY: `self` proves the instruction.
        cast(unsafe { _mm512_dpwssd_epi32(cast(sum), cast(left), cast(right)) })
    }

    #[inline(never)]
    fn apart(self, work: impl FnOnce()) {
        #[target_feature(enable = "avx512f,avx512bw,avx512cd,avx512dq,avx512vl,avx512vnni")]
        fn with_instructions(work: impl FnOnce()) {
            work();
        }
        // SAFETY: `self` comes only from `beside`, which has found these features.
        unsafe { with_instructions(work) }
    }
}
