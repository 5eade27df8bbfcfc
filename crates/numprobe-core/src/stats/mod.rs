//! Describes the numbers in datasets: the paper's Table 2 and Figure 3.

mod distribution;
mod histogram;

use std::collections::BTreeMap;

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};
use serde::Serialize;

pub use distribution::{Distribution, Novelty, Summary};
pub use histogram::{Bin, Histogram, Series};

use crate::data::Item;
use crate::number::Number;
use crate::tag::{self, Kind};

const FORMAT: u32 = 1;

/// The texts whose numbers are counted.
#[derive(Clone, Copy, Debug)]
pub struct Texts {
    pub passages: bool,
    pub questions: bool,
}

/// Every number in a dataset, by kind. A passage counts once, however many questions it has.
pub struct Census {
    name: String,
    passages: usize,
    questions: usize,
    kinds: BTreeMap<Kind, Distribution>,
}

impl Census {
    pub fn new(name: &str, items: &[Item], counted: Texts) -> Self {
        let passages = items.iter().map(|item| &*item.passage);
        let passages: FxHashSet<&str> =
            passages.filter(|text| counted.passages && !text.trim().is_empty()).collect();
        let questions = items.iter().filter(|_| counted.questions).map(|item| &*item.question);
        let texts: Vec<&str> = passages.iter().copied().chain(questions).collect();
        let tallies = texts.par_iter().flat_map_iter(|text| tag::mentions(text)).fold(
            FxHashMap::<(Kind, Number), u64>::default,
            |mut tally, mention| {
                *tally.entry((mention.kind, mention.value)).or_default() += 1;
                tally
            },
        );
        let mut kinds = BTreeMap::<Kind, Distribution>::new();
        for ((kind, value), count) in tallies.collect::<Vec<_>>().into_iter().flatten() {
            kinds.entry(kind).or_default().add(value, count);
        }
        let (passages, questions) = (passages.len(), texts.len() - passages.len());
        Self { name: name.to_owned(), passages, questions, kinds }
    }

    fn merged(&self, wanted: impl Fn(Kind) -> bool) -> Distribution {
        let mut merged = Distribution::default();
        for (_, numbers) in self.kinds.iter().filter(|(kind, _)| wanted(**kind)) {
            numbers.iter().for_each(|(value, count)| merged.add(value.clone(), count));
        }
        merged
    }

    fn describe(&self, reference: Option<&Self>) -> DatasetStats {
        let row = |wanted: &dyn Fn(Kind) -> bool| {
            let numbers = self.merged(wanted);
            let novelty = reference.map(|reference| numbers.novelty(&reference.merged(wanted)));
            Some(Row { summary: numbers.summary()?, novelty })
        };
        let of_kind = |&kind| Some((kind, row(&|other| other == kind)?));
        DatasetStats {
            name: self.name.clone(),
            passages: self.passages,
            questions: self.questions,
            kinds: self.kinds.keys().filter_map(of_kind).collect(),
            all: row(&|_| true),
        }
    }
}

/// What `stats --json` prints.
#[derive(Debug, Serialize)]
pub struct Stats {
    format: u32,
    pub datasets: Vec<DatasetStats>,
    pub histograms: Histograms,
}

#[derive(Debug, Serialize)]
pub struct DatasetStats {
    pub name: String,
    /// How many were counted, like `questions`.
    pub passages: usize,
    pub questions: usize,
    /// Only the kinds that occur.
    pub kinds: BTreeMap<Kind, Row>,
    /// `None` where there is no number at all.
    pub all: Option<Row>,
}

#[derive(Debug, Serialize)]
pub struct Row {
    #[serde(flatten)]
    pub summary: Summary,
    /// Against the first dataset, which itself has none.
    #[serde(flatten)]
    pub novelty: Option<Novelty>,
}

#[derive(Debug, Serialize)]
pub struct Histograms {
    /// The kinds of number that they show.
    pub kinds: Vec<Kind>,
    pub value: Histogram,
    pub digits: Histogram,
}

impl Stats {
    /// Compares each dataset with the first. The histograms show the `charted` kinds.
    pub fn new(datasets: &[Census], charted: &[Kind], max_bins: u32) -> Self {
        let numbers: Vec<_> =
            datasets.iter().map(|census| census.merged(|kind| charted.contains(&kind))).collect();
        let series: Vec<_> =
            datasets.iter().map(|census| census.name.as_str()).zip(&numbers).collect();
        let references = std::iter::once(None).chain(std::iter::repeat(datasets.first()));
        Self {
            format: FORMAT,
            datasets: datasets
                .iter()
                .zip(references)
                .map(|(one, first)| one.describe(first))
                .collect(),
            histograms: Histograms {
                kinds: charted.to_vec(),
                value: Histogram::by_value(&series, max_bins),
                digits: Histogram::by_digits(&series),
            },
        }
    }
}

/// A number for a table or an axis: in thousands, to three decimals at most, and with an
/// exponent where that would hide it or be too long.
pub fn readable(number: &Number) -> String {
    const PLACES: u32 = 3;
    const LONGEST: u32 = 15;
    let digits = number.whole_digits();
    if digits > LONGEST {
        return format!("{}e{}", number.shifted(1 - digits as i32).rounded(PLACES), digits - 1);
    }
    let rounded = number.rounded(PLACES);
    if rounded.is_zero() && !number.is_zero() {
        return format!("{:.1e}", number.approximate());
    }
    let mut text = rounded.to_string();
    let (start, end) = (usize::from(rounded.is_negative()), text.find('.').unwrap_or(text.len()));
    for at in (start + 1..=end).rev().step_by(3).skip(1) {
        text.insert(at, ',');
    }
    text
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn writes_numbers_for_reading() {
        let cases = [
            ("0", "0"),
            ("-123", "-123"),
            ("-1234.5", "-1,234.5"),
            ("123456", "123,456"),
            ("2/3", "0.667"),
            ("0.00004", "4.0e-5"),
            ("1.25e400", "1.25e400"),
        ];
        for (number, written) in cases {
            assert_eq!(readable(&number.parse().unwrap()), written);
        }
    }
}
