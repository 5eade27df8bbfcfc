use std::collections::BTreeMap;

use serde::{Serialize, Serializer};

use crate::number::Number;

/// How often each number occurs.
#[derive(Clone, Debug, Default)]
pub struct Distribution(BTreeMap<Number, u64>);

#[derive(Debug, PartialEq, Serialize)]
pub struct Summary {
    pub count: u64,
    #[serde(serialize_with = "decimal")]
    pub max: Number,
    #[serde(serialize_with = "decimal")]
    pub min: Number,
    #[serde(serialize_with = "decimal")]
    pub median: Number,
    /// The median of the distances from the median, unscaled.
    #[serde(serialize_with = "decimal")]
    pub mad: Number,
}

/// The percentages of occurrences that a reference does not prepare for.
#[derive(Debug, PartialEq, Serialize)]
pub struct Novelty {
    /// Their value never occurs in the reference.
    pub unseen: f64,
    /// They are below its smallest number or above its largest.
    pub outside_range: f64,
}

fn decimal<S: Serializer>(number: &Number, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_str(number)
}

impl FromIterator<Number> for Distribution {
    fn from_iter<I: IntoIterator<Item = Number>>(numbers: I) -> Self {
        let mut distribution = Self::default();
        numbers.into_iter().for_each(|number| distribution.add(number, 1));
        distribution
    }
}

impl Distribution {
    pub fn add(&mut self, value: Number, count: u64) {
        *self.0.entry(value).or_default() += count;
    }

    /// In increasing order.
    pub(super) fn iter(&self) -> impl Iterator<Item = (&Number, u64)> {
        self.0.iter().map(|(value, &count)| (value, count))
    }

    fn count(&self) -> u64 {
        self.0.values().sum()
    }

    /// The `rank`-th smallest, from 1.
    fn ranked(&self, rank: u64) -> Option<&Number> {
        let mut passed = 0;
        self.iter().find_map(|(value, count)| {
            passed += count;
            (passed >= rank).then_some(value)
        })
    }

    /// The smallest number that at least `percent` in a hundred do not exceed.
    pub(super) fn percentile(&self, percent: u64) -> Option<&Number> {
        self.ranked((self.count() * percent).div_ceil(100))
    }

    fn median(&self) -> Option<Number> {
        let count = self.count();
        (self.ranked(count.div_ceil(2))? + self.ranked(count / 2 + 1)?).checked_div(&2.into())
    }

    fn range(&self) -> Option<(&Number, &Number)> {
        Some((self.0.first_key_value()?.0, self.0.last_key_value()?.0))
    }

    pub(super) fn summary(&self) -> Option<Summary> {
        let ((min, max), median) = (self.range()?, self.median()?);
        let mut distances = Self::default();
        self.iter().for_each(|(value, count)| distances.add((value - &median).abs(), count));
        let mad = distances.median()?;
        Some(Summary { count: self.count(), max: max.clone(), min: min.clone(), median, mad })
    }

    pub(super) fn novelty(&self, reference: &Self) -> Novelty {
        let percent = |is_new: &dyn Fn(&Number) -> bool| {
            let new: u64 = self.iter().filter(|(value, _)| is_new(value)).map(|(_, n)| n).sum();
            100.0 * new as f64 / self.count().max(1) as f64
        };
        let range = reference.range();
        Novelty {
            unseen: percent(&|value| !reference.0.contains_key(value)),
            outside_range: percent(&|value| {
                range.is_none_or(|(min, max)| value < min || value > max)
            }),
        }
    }
}

#[cfg(test)]
pub(super) mod tests {
    use super::*;

    pub(in crate::stats) fn numbers(list: &str) -> Distribution {
        list.split_whitespace().map(|number| number.parse().unwrap()).collect()
    }

    fn median_and_mad(list: &str) -> String {
        let summary = numbers(list).summary().unwrap();
        format!("{} {}", summary.median, summary.mad)
    }

    #[test]
    fn medians_count_repeats_and_split_the_middle_pair() {
        assert_eq!(median_and_mad("7"), "7 0");
        assert_eq!(median_and_mad("3 3 3 10 500"), "3 0");
        assert_eq!(median_and_mad("-4 1 2 90"), "1.5 3");
        assert_eq!(median_and_mad("9007199254740993 9007199254740994"), "9007199254740993.5 0.5");
        assert_eq!(numbers("").summary(), None);
    }

    #[test]
    fn novelty_counts_occurrences_and_includes_the_ends_of_the_range() {
        let novelty = numbers("10 15 15 20 21").novelty(&numbers("10 20"));
        assert_eq!(novelty, Novelty { unseen: 60.0, outside_range: 20.0 });
        assert_eq!(
            numbers("1").novelty(&numbers("")),
            Novelty { unseen: 100.0, outside_range: 100.0 }
        );
    }
}
