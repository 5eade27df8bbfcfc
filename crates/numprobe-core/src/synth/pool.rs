//! The whole numbers that a generator draws from.

use std::fmt;
use std::str::FromStr;

use rand::Rng as _;
use serde::{Deserialize, Serialize};

use super::chance::{Rng, distinct};
use super::named::named;
use crate::hash::seeded_rng;
use crate::number::{MAX_DIGITS, Number};
use crate::{Error, Result};

/// The most digits that always fit an `i64`.
const CHUNK: u32 = 18;

/// Whole numbers from one to another, both included: `0..19999`, which is the default.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Range {
    least: Number,
    most: Number,
}

/// The lengths that a number may have: `7`, or `1-5`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "CountOrText", into = "String")]
pub struct Digits {
    fewest: u16,
    most: u16,
}

named! {
    /// Of each ten numbers that differ only in the last digit, two are `Dev` and eight `Train`.
    #[derive(Default)]
    Split, "split" {
        #[default]
        All = "all",
        Train = "train",
        Dev = "dev",
    }
}

pub(super) struct Pool {
    /// Equally likely, and each with two numbers of the split at least.
    ranges: Vec<Range>,
    split: Split,
}

impl Pool {
    /// Leaves out the numbers below `floor`.
    pub(super) fn new(
        range: Option<&Range>,
        digits: Option<Digits>,
        split: Split,
        floor: i64,
    ) -> Result<Self> {
        let mut ranges = match (range, digits) {
            (Some(_), Some(_)) => return Err(Error::new("give a range or digits, not both")),
            (None, Some(digits)) => (digits.fewest..=digits.most).map(Range::of_length).collect(),
            (range, None) => vec![range.cloned().unwrap_or_default()],
        };
        for range in &mut ranges {
            let asked = range.to_string();
            range.least = range.least.clone().max(floor.into());
            // Any twenty numbers in a row take in a whole ten.
            let first = (0..20).map(|step| &range.least + &step.into());
            if first.filter(|number| *number <= range.most && split.holds(number)).count() < 2 {
                return Err(Error::new(format_args!(
                    "the range {asked} is too narrow: it needs two numbers of {floor} or more \
                     in the split {:?}",
                    split.name()
                )));
            }
        }
        Ok(Self { ranges, split })
    }

    pub(super) fn draw(&self, rng: &mut Rng) -> Number {
        let range = &self.ranges[rng.random_range(0..self.ranges.len())];
        loop {
            let number = range.draw(rng);
            if self.split.holds(&number) {
                return number;
            }
        }
    }

    /// The start of an example's id, and its random numbers. The split is part of both, or those
    /// examples that draw nothing from the pool would be the same in each.
    pub(super) fn stream(&self, generator: &str, seed: u64, index: u64) -> (String, Rng) {
        let name = match self.split {
            Split::All => format!("{generator}-{seed}-{index}"),
            split => format!("{generator}-{}-{seed}-{index}", split.name()),
        };
        let rng = seeded_rng(seed, &[&name]);
        (name, rng)
    }
}

impl Split {
    /// This hangs on no seed, so the pools of any two runs are disjoint.
    fn holds(self, number: &Number) -> bool {
        if self == Self::All {
            return true;
        }
        let written = number.to_string();
        let (tens, last) = written.split_at(written.len() - 1);
        // With this word neither 0 nor 1 is held out, so a passage can have one-digit numbers.
        let mut rng = seeded_rng(0, &["splits", tens]);
        let held_out = distinct(2, || rng.random_range(b'0'..=b'9'));
        held_out.contains(&last.as_bytes()[0]) == (self == Self::Dev)
    }
}

impl Range {
    fn of_length(digits: u16) -> Self {
        let least = Number::power_of_ten(i32::from(digits) - 1);
        let most = least.shifted(1) - Number::ONE;
        Self { least: if digits == 1 { Number::ZERO } else { least }, most }
    }

    fn draw(&self, rng: &mut Rng) -> Number {
        if let Some((least, most)) = self.least.to_i64().zip(self.most.to_i64()) {
            return rng.random_range(least..=most).into();
        }
        let width = &self.most - &self.least;
        loop {
            let offset = random_digits(rng, width.whole_digits());
            if offset <= width {
                return &self.least + &offset;
            }
        }
    }
}

/// Uniform below 10^`count`.
pub(super) fn random_digits(rng: &mut Rng, count: u32) -> Number {
    (0..count).step_by(CHUNK as usize).fold(Number::ZERO, |number, done| {
        let digits = CHUNK.min(count - done);
        number.shifted(digits as i32) + rng.random_range(0..10_i64.pow(digits)).into()
    })
}

impl Default for Range {
    fn default() -> Self {
        Self { least: Number::ZERO, most: 19_999.into() }
    }
}

impl FromStr for Range {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let whole = |end: &str| {
            end.parse::<Number>().ok().filter(|_| end.bytes().all(|byte| byte.is_ascii_digit()))
        };
        let ends = text.split_once("..").and_then(|(least, most)| whole(least).zip(whole(most)));
        match ends {
            Some((least, most)) if least <= most => Ok(Self { least, most }),
            _ => Err(Error::new(format_args!(
                "{text:?} is not a range such as 0..19999: two whole numbers from 0 up, \
                 the smaller first, of at most {MAX_DIGITS} digits"
            ))),
        }
    }
}

impl fmt::Display for Range {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}..{}", self.least, self.most)
    }
}

impl TryFrom<String> for Range {
    type Error = Error;

    fn try_from(text: String) -> Result<Self> {
        text.parse()
    }
}

impl From<Range> for String {
    fn from(range: Range) -> Self {
        range.to_string()
    }
}

impl FromStr for Digits {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let (fewest, most) = text.split_once('-').unwrap_or((text, text));
        match (fewest.parse(), most.parse()) {
            (Ok(fewest @ 1..), Ok(most)) if fewest <= most && usize::from(most) <= MAX_DIGITS => {
                Ok(Self { fewest, most })
            }
            _ => Err(Error::new(format_args!(
                "{text:?} is not a number of digits from 1 to {MAX_DIGITS}, such as 7 or 1-5"
            ))),
        }
    }
}

impl fmt::Display for Digits {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self { fewest, most } if fewest == most => write!(f, "{most}"),
            Self { fewest, most } => write!(f, "{fewest}-{most}"),
        }
    }
}

/// A config may say `digits = 7` as well as `digits = "1-5"`.
#[derive(Deserialize)]
#[serde(untagged, expecting = "expected a number of digits, such as 7 or \"1-5\"")]
enum CountOrText {
    Count(i64),
    Text(String),
}

impl TryFrom<CountOrText> for Digits {
    type Error = Error;

    fn try_from(written: CountOrText) -> Result<Self> {
        match written {
            CountOrText::Count(count) => count.to_string().parse(),
            CountOrText::Text(text) => text.parse(),
        }
    }
}

impl From<Digits> for String {
    fn from(digits: Digits) -> Self {
        digits.to_string()
    }
}
