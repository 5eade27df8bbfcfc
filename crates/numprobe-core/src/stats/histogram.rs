use serde::Serialize;

use super::{Distribution, readable};
use crate::number::Number;

/// The paper's Figure 3 has bins of this width, up to this percentile.
const PAPER_WIDTH: i64 = 50;
const PAPER_PERCENTILE: u64 = 80;

/// Numbers with this many digits or more share the last bin.
const MOST_DIGITS: u32 = 13;

/// Several sets of numbers, counted in the same bins. Every number is in one.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Histogram {
    /// What the bins measure.
    pub axis: String,
    pub bins: Vec<Bin>,
    pub series: Vec<Series>,
}

/// From `from`, included, to `to`, excluded: decimal strings, or `None` for an open end.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Bin {
    pub label: String,
    pub from: Option<String>,
    pub to: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Series {
    pub name: String,
    /// One for each bin.
    pub counts: Vec<u64>,
}

impl Series {
    /// Each bin's share of the series, in percent.
    pub fn shares(&self) -> Vec<f64> {
        let total = self.counts.iter().sum::<u64>().max(1);
        self.counts.iter().map(|&count| 100.0 * count as f64 / total as f64).collect()
    }
}

impl Histogram {
    /// Bins of 50 from zero to the highest 80th percentile, with the rest in an open bin at each
    /// end. Where that takes more than `max_bins`, they widen to 100, 200, 500, 1,000 and so on.
    pub(super) fn by_value(series: &[(&str, &Distribution)], max_bins: u32) -> Self {
        let percentiles =
            series.iter().filter_map(|(_, numbers)| numbers.percentile(PAPER_PERCENTILE));
        let top = percentiles.max().cloned().unwrap_or_default().max(Number::ZERO);
        let width = bin_width(&top, max_bins);
        let mut edges = vec![Number::ZERO];
        while let Some(last) = edges.last().filter(|last| **last <= top) {
            edges.push(last + &width);
        }
        let ends = || edges.iter().map(Some);
        let bins =
            [None].into_iter().chain(ends()).zip(ends().chain([None])).map(value_bin).collect();
        let axis = format!("Value, in bins of {}", readable(&width));
        let mut histogram =
            Self::count(axis, bins, series, |value| edges.partition_point(|edge| edge <= value));
        if histogram.series.iter().all(|series| series.counts[0] == 0) {
            histogram.bins.remove(0);
            histogram.series.iter_mut().for_each(|series| _ = series.counts.remove(0));
        }
        histogram
    }

    /// By the number of digits before the point.
    pub fn by_digits(series: &[(&str, &Distribution)]) -> Self {
        let digits = |value: &Number| value.whole_digits().min(MOST_DIGITS);
        let all = series.iter().flat_map(|(_, numbers)| numbers.iter());
        let bins = (1..=all.map(|(value, _)| digits(value)).max().unwrap_or(1)).map(|count| {
            let to = (count < MOST_DIGITS).then(|| (count + 1).to_string());
            let label = if to.is_some() { count.to_string() } else { format!("≥ {count}") };
            Bin { label, from: Some(count.to_string()), to }
        });
        let axis = "Digits before the point".to_owned();
        Self::count(axis, bins.collect(), series, |value| digits(value) as usize - 1)
    }

    fn count(
        axis: String,
        bins: Vec<Bin>,
        series: &[(&str, &Distribution)],
        bin_of: impl Fn(&Number) -> usize,
    ) -> Self {
        let series = series.iter().map(|(name, numbers)| {
            let mut counts = vec![0; bins.len()];
            numbers.iter().for_each(|(value, count)| counts[bin_of(value)] += count);
            Series { name: (*name).to_owned(), counts }
        });
        Self { axis, series: series.collect(), bins }
    }
}

fn bin_width(top: &Number, max_bins: u32) -> Number {
    let bins = Number::from(i64::from(max_bins.max(1)));
    let mut decade = Number::from(PAPER_WIDTH);
    loop {
        let widths = [1, 2, 4].map(|factor| &decade * &Number::from(factor));
        if let Some(width) = widths.into_iter().find(|width| width * &bins > *top) {
            return width;
        }
        decade = decade.shifted(1);
    }
}

fn value_bin((from, to): (Option<&Number>, Option<&Number>)) -> Bin {
    let label = match (from.map(readable), to.map(readable)) {
        (Some(from), Some(to)) => format!("{from}–{to}"),
        (Some(from), None) => format!("≥ {from}"),
        (None, to) => format!("< {}", to.unwrap_or_default()),
    };
    Bin { label, from: from.map(Number::to_string), to: to.map(Number::to_string) }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::stats::distribution::tests::numbers;

    fn labels(histogram: &Histogram) -> Vec<&str> {
        histogram.bins.iter().map(|bin| bin.label.as_str()).collect()
    }

    #[test]
    fn value_bins_end_at_the_highest_percentile_and_lose_nothing() {
        let (small, large) = (numbers("-3 0 49.9 50 7"), numbers("1 60 70 100 9000"));
        let histogram = Histogram::by_value(&[("a", &small), ("b", &large)], 40);
        assert_eq!(labels(&histogram), ["< 0", "0–50", "50–100", "100–150", "≥ 150"]);
        assert_eq!(histogram.series[0].counts, [1, 3, 1, 0, 0]);
        assert_eq!(histogram.series[1].counts, [0, 1, 2, 1, 1]);
    }

    #[test]
    fn value_bins_widen_for_large_numbers() {
        let histogram = Histogram::by_value(&[("a", &numbers("3e500"))], 40);
        assert_eq!(histogram.axis, "Value, in bins of 1e499");
        assert_eq!(histogram.bins.len(), 32);
    }

    #[test]
    fn digits_ignore_signs_and_decimals() {
        let histogram = Histogram::by_digits(&[("a", &numbers("0.25 -99 100.5 1e40"))]);
        assert_eq!(histogram.series[0].counts, [1, 1, 1, 0, 0, 0, 0, 0, 0, 0, 0, 0, 1]);
        assert_eq!(labels(&histogram).last(), Some(&"≥ 13"));
    }
}
