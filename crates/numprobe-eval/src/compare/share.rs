use std::ops::{AddAssign, Sub};

/// An F1 is a whole number of hundredths, and every number of draws up to 16 divides 720,720. So
/// the mean of an item's draws is exact, or with more of them, right to eight places.
const UNIT: f64 = 100.0 * 720_720.0;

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
        (count > 0).then(|| self.0 as f64 / (UNIT / 100.0 * count as f64))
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn hundredths_and_their_means_lose_no_digit() {
        let mut sum = Share::ZERO;
        for draws in [&[0.67][..], &[0.29, 0.29, 0.0], &[0.0, 0.0, 0.11], &[0.33, 0.34]] {
            sum += Share::mean(draws.iter().copied()).unwrap();
        }
        assert_eq!(sum.percent_of(4), Some(30.875));
    }
}
