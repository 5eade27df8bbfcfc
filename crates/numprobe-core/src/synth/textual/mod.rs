//! Textual data: sentences that change a world, and every question that the outcome allows.

mod questions;
mod story;
mod theme;
mod world;

use serde::{Deserialize, Serialize};

use super::draft::Passage;
use super::named::named;
use super::pool::{Digits, Pool, Range, Split};
use crate::data::Item;
use crate::{Error, Result};

/// Every noun is a plural, and no one gains or loses nothing.
const LEAST_AMOUNT: i64 = 2;

named! {
    QuestionKind, "template" {
        /// One total.
        Select = "select",
        /// One total of a holder less another.
        Difference = "difference",
        /// A holder's things with an attribute, or without it.
        Subset = "subset",
        /// Which of two holders has more, or fewer.
        Comparison = "comparison",
        /// Which holder of a sort has the most, or the fewest.
        Superlative = "superlative",
        /// The largest or smallest single change to a total.
        Extreme = "extreme",
        /// The total over the holders of a sort.
        Sum = "sum",
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct TextualSettings {
    /// With neither this nor `digits`, 0..19999. Numbers below 2 are left out.
    pub range: Option<Range>,
    pub digits: Option<Digits>,
    pub split: Split,
    pub templates: Vec<QuestionKind>,
}

impl Default for TextualSettings {
    fn default() -> Self {
        Self { range: None, digits: None, split: Split::All, templates: QuestionKind::ALL.to_vec() }
    }
}

/// An endless list of passages for each seed.
pub struct Textual {
    pool: Pool,
    kinds: Vec<QuestionKind>,
}

impl Textual {
    pub fn new(settings: &TextualSettings) -> Result<Self> {
        let TextualSettings { range, digits, split, templates } = settings;
        if templates.is_empty() {
            return Err(Error::new("the list of templates is empty"));
        }
        let kinds = QuestionKind::ALL.iter().copied().filter(|kind| templates.contains(kind));
        let pool = Pool::new(range.as_ref(), *digits, *split, LEAST_AMOUNT)?;
        Ok(Self { pool, kinds: kinds.collect() })
    }

    /// The questions on one passage. There is one at least.
    pub fn passage(&self, seed: u64, index: u64) -> Vec<Item> {
        let (name, mut rng) = self.pool.stream("td", seed, index);
        loop {
            let (text, world) = story::tell(&self.pool, &mut rng);
            let passage = Passage::new(&text);
            let mut items = Vec::new();
            for kind in &self.kinds {
                for draft in questions::ask(*kind, &world, &mut rng) {
                    let id = format!("{name}-{}-{}", items.len(), kind.name());
                    items.push(draft.about(&passage, id));
                }
            }
            if !items.is_empty() {
                return items;
            }
        }
    }
}
