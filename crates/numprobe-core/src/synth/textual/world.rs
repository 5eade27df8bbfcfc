//! Who has gained and lost what.

use std::fmt;

use super::theme::Theme;
use crate::number::Number;

pub(super) struct World {
    pub(super) theme: &'static Theme,
    /// In the order in which they are told.
    pub(super) changes: Vec<Change>,
}

pub(super) struct Change {
    pub(super) holder: Holder,
    pub(super) thing: Thing,
    /// Negative for a loss.
    pub(super) amount: Number,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) struct Holder {
    pub(super) sort: Sort,
    pub(super) name: &'static str,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Sort {
    Person,
    /// It has what its people have.
    Side,
    City,
}

/// *Black horses*, or in a question also *horses* of any attribute.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Thing {
    pub(super) attribute: Option<&'static str>,
    pub(super) noun: &'static str,
}

/// Some of the changes, summed.
pub(super) struct Total {
    pub(super) value: Number,
    pub(super) amounts: Vec<Number>,
}

impl World {
    pub(super) fn total(&self, holder: Holder, thing: Thing) -> Option<Total> {
        self.total_where(|change| change.holder == holder && thing.includes(change.thing))
    }

    /// `None` if no change counts.
    pub(super) fn total_where(&self, counts: impl Fn(&Change) -> bool) -> Option<Total> {
        let changes = self.changes.iter().filter(|change| counts(change));
        let amounts: Vec<Number> = changes.map(|change| change.amount.clone()).collect();
        Some(Total { value: amounts.iter().cloned().reduce(|sum, next| sum + next)?, amounts })
    }

    pub(super) fn holders(&self) -> Vec<Holder> {
        without_repeats(self.changes.iter().map(|change| change.holder))
    }

    /// What the chosen holders have, each with its attribute.
    pub(super) fn things(&self, is_chosen: impl Fn(Holder) -> bool) -> Vec<Thing> {
        let changes = self.changes.iter().filter(|change| is_chosen(change.holder));
        without_repeats(changes.map(|change| change.thing))
    }

    /// The same, and the bare nouns that take in several of them.
    pub(super) fn topics(&self, is_chosen: impl Fn(Holder) -> bool) -> Vec<Thing> {
        let things = self.things(is_chosen);
        let is_varied =
            |bare: &Thing| things.iter().filter(|thing| bare.includes(**thing)).count() > 1;
        let bare = things.iter().map(|thing| thing.bare()).filter(is_varied);
        without_repeats(things.iter().copied().chain(bare))
    }
}

fn without_repeats<T: PartialEq>(all: impl Iterator<Item = T>) -> Vec<T> {
    let mut kept = Vec::new();
    for one in all {
        if !kept.contains(&one) {
            kept.push(one);
        }
    }
    kept
}

impl Thing {
    pub(super) fn bare(self) -> Self {
        Self { attribute: None, ..self }
    }

    pub(super) fn includes(self, other: Self) -> bool {
        self == other || self == other.bare()
    }
}

impl Total {
    pub(super) fn formula(&self) -> String {
        let term = |amount: &Number| match amount.is_negative() {
            true => format!(" - {}", amount.abs()),
            false => format!(" + {amount}"),
        };
        self.amounts.iter().map(term).collect::<String>().trim_start_matches(" + ").to_owned()
    }

    /// The formula as a term of a longer one.
    pub(super) fn term(&self) -> String {
        if self.amounts.len() > 1 { format!("({})", self.formula()) } else { self.formula() }
    }
}

impl fmt::Display for Holder {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name)
    }
}

impl fmt::Display for Thing {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.attribute {
            Some(attribute) => write!(f, "{attribute} {}", self.noun),
            None => f.write_str(self.noun),
        }
    }
}
