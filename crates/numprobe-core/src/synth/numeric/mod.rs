//! Numeric data: the passage is an expression, and the question is empty.

mod amounts;
mod dates;
mod words;

use serde::{Deserialize, Serialize};

use super::named::named;
use super::pool::{Digits, Pool, Range, Split};
use crate::data::Item;
use crate::{Error, Result};

named! {
    Template, "template" {
        /// `- 40 + 12.5 - 3`
        SignedSum = "signed-sum",
        /// `largest(8, 51.2)`, `least(8, 51.2)`, `average(8, 51.2)`
        Aggregate = "aggregate",
        /// `argmin(oak 9, fern 4)`
        ArgExtreme = "arg-extreme",
        /// `earliest(03 May 1510; June 01, 1510)`
        DateExtreme = "date-extreme",
        /// `difference in months(03 May 1510; June 01, 1510)`
        DateDifference = "date-difference",
        /// `percent not oak :: oak 20%, fern 45.5%, elm 34.5%`
        Percentage = "percentage",
        /// `812 - 47`: two whole numbers, and no negative answer. It is not among the defaults.
        Arithmetic = "arithmetic",
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct NumericSettings {
    /// With neither this nor `digits`, 0..19999.
    pub range: Option<Range>,
    pub digits: Option<Digits>,
    pub split: Split,
    /// They take turns.
    pub templates: Vec<Template>,
}

impl Default for NumericSettings {
    fn default() -> Self {
        let templates = Template::ALL.iter().copied().filter(|one| *one != Template::Arithmetic);
        Self { range: None, digits: None, split: Split::All, templates: templates.collect() }
    }
}

/// An endless list of numeric examples for each seed.
pub struct Numeric {
    pool: Pool,
    templates: Vec<Template>,
}

impl Numeric {
    pub fn new(settings: &NumericSettings) -> Result<Self> {
        let NumericSettings { range, digits, split, templates } = settings;
        if templates.is_empty() {
            return Err(Error::new("the list of templates is empty"));
        }
        let pool = Pool::new(range.as_ref(), *digits, *split, 0)?;
        Ok(Self { pool, templates: templates.clone() })
    }

    pub fn item(&self, seed: u64, index: u64) -> Item {
        let template = self.templates[(index % self.templates.len() as u64) as usize];
        let (name, mut rng) = self.pool.stream("nd", seed, index);
        let (pool, rng) = (&self.pool, &mut rng);
        loop {
            // A template gives nothing where its answer would be tied.
            let draft = match template {
                Template::SignedSum => Some(amounts::signed_sum(pool, rng)),
                Template::Aggregate => amounts::aggregate(pool, rng),
                Template::ArgExtreme => amounts::arg_extreme(pool, rng),
                Template::DateExtreme => dates::extreme(rng),
                Template::DateDifference => Some(dates::difference(rng)),
                Template::Percentage => Some(amounts::percentage(rng)),
                Template::Arithmetic => Some(amounts::arithmetic(pool, rng)),
            };
            if let Some(draft) = draft {
                return draft.alone(format!("{name}-{}", template.name()));
            }
        }
    }
}
