//! The 95% interval of a change in accuracy, when items cluster in groups.
//!
//! The jackknife, which leaves out one group at a time, says how many independent items the
//! sample is worth. Tango's score interval for paired proportions is then taken at that size.
//! Unlike a percentile bootstrap, this holds with few groups, and does not shrink to a point when
//! no item changes. It draws nothing at random.

use std::collections::BTreeMap;

use super::share::Share;

const Z: f64 = 1.959_963_984_540_054;
/// The correlation within groups that is assumed where the data show nothing. It counts as much
/// as one changed item.
const ASSUMED_CORRELATION: f64 = 0.2;

/// The means that a test accepts, given the arguments of [`tango`].
type ScoreTest = fn(f64, f64, f64) -> [f64; 2];

/// The changes of items, from −1 to 1, summed by group.
#[derive(Default)]
pub(super) struct Changes {
    /// How many groups have each size and sum. Its order is not that of arrival.
    closed: BTreeMap<Cluster, u64>,
    open: Option<(usize, Cluster)>,
    gains: Share,
    losses: Share,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
struct Cluster {
    items: u64,
    sum: Share,
}

impl Changes {
    /// The items of one group must come one after another.
    pub(super) fn add(&mut self, group: usize, change: Share) {
        if self.open.is_some_and(|(open, _)| open != group) {
            self.close();
        }
        let (_, cluster) = self.open.get_or_insert((group, Cluster::default()));
        cluster.items += 1;
        cluster.sum += change;
        self.gains += change.max(Share::ZERO);
        self.losses += Share::ZERO - change.min(Share::ZERO);
    }

    fn close(&mut self) {
        if let Some((_, cluster)) = self.open.take() {
            *self.closed.entry(cluster).or_default() += 1;
        }
    }

    /// The number of groups, and the interval of the mean change, from −1 to 1.
    pub(super) fn finish(self) -> (usize, Option<[f64; 2]>) {
        self.finish_by(tango)
    }

    pub(super) fn finish_by(mut self, test: ScoreTest) -> (usize, Option<[f64; 2]>) {
        self.close();
        let groups = self.closed.values().sum::<u64>() as usize;
        let interval = match groups {
            0 => None,
            // One passage says nothing of how passages differ.
            1 => Some([-1.0, 1.0]),
            _ => Some(self.interval(groups as f64, test)),
        };
        (groups, interval)
    }

    fn interval(&self, groups: f64, test: ScoreTest) -> [f64; 2] {
        let items = self.total(|size, _| size);
        let (gains, losses) = (self.gains.value() / items, self.losses.value() / items);
        let mean = gains - losses;
        let without = |size: f64, sum: f64| (mean * items - sum) / (items - size);
        let variance =
            (1.0 - 1.0 / groups) * self.total(|size, sum| (without(size, sum) - mean).powi(2));
        let typical_size = self.total(|size, _| size * size) / items;
        let assumed_effect = 1.0 + ASSUMED_CORRELATION * (typical_size - 1.0);
        let design_effect = (items * (items - 1.0) * variance + assumed_effect)
            / (items * (gains + losses - mean * mean) + 1.0);
        // Student's t pays for estimating the design effect, which groups of one do not have.
        let critical = Z + (student(groups - 1.0) - Z) * (1.0 - 1.0 / typical_size);
        test(gains, losses, critical * critical * design_effect / items)
    }

    /// The sum over groups of a function of their size and their sum.
    fn total(&self, term: impl Fn(f64, f64) -> f64) -> f64 {
        let terms = self.closed.iter();
        terms
            .map(|(group, &count)| count as f64 * term(group.items as f64, group.sum.value()))
            .sum()
    }
}

/// The changes that a score test accepts. `slack` is the critical value squared, over the items.
fn tango(gains: f64, losses: f64, slack: f64) -> [f64; 2] {
    let mean = gains - losses;
    let accepts = |change: f64| {
        let linear = (2.0 - mean) * change - gains - losses;
        let constant = -losses * change * (1.0 - change);
        let likeliest_losses = ((linear * linear - 8.0 * constant).max(0.0).sqrt() - linear) / 4.0;
        (mean - change).powi(2) <= slack * (2.0 * likeliest_losses + change * (1.0 - change))
    };
    [-1.0, 1.0].map(|mut outside: f64| {
        let mut inside = mean;
        for _ in 0..50 {
            let middle = inside.midpoint(outside);
            *(if accepts(middle) { &mut inside } else { &mut outside }) = middle;
        }
        inside
    })
}

/// The 97.5th percentile of Student's t, by Fisher's expansion where that is close.
fn student(freedom: f64) -> f64 {
    match freedom {
        ..1.5 => 12.706,
        ..2.5 => 4.303,
        _ => {
            Z + [1.589_5, 2.555_8, 2.822_5, 2.372_3].iter().fold(0.0, |sum, c| (sum + c) / freedom)
        }
    }
}

#[cfg(test)]
mod tests;
