use std::ops::{AddAssign, Sub};

const UNIT: f64 = (1u64 << 32) as f64;

/// A score, or a sum of scores, in fixed point. Unlike floats, these add up to the same bits in
/// any order, which is why merged shards give exactly the unsharded figures.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Share(i64);

impl Share {
    pub(super) const ZERO: Self = Self(0);

    pub(super) fn of(value: f64) -> Self {
        Self((value * UNIT).round() as i64)
    }

    /// `None` if there are no values.
    pub(super) fn mean(values: impl Iterator<Item = f64>) -> Option<Self> {
        let (sum, count) =
            values.fold((0.0, 0.0), |(sum, count), value| (sum + value, count + 1.0));
        (count > 0.0).then(|| Self::of(sum / count))
    }

    pub(super) fn value(self) -> f64 {
        self.0 as f64 / UNIT
    }

    /// This sum as a percentage of `count`, or `None` of nothing.
    pub(super) fn percent_of(self, count: usize) -> Option<f64> {
        (count > 0).then(|| 100.0 * self.value() / count as f64)
    }
}

impl AddAssign for Share {
    fn add_assign(&mut self, other: Self) {
        self.0 += other.0;
    }
}

impl Sub for Share {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        Self(self.0 - other.0)
    }
}
