//! One item as derivation sees it: the mentions of its passage and question in one row of slots.

use std::ops::Range;

use super::constants;
use super::program::{Guard, Program, Slot};
use super::text::{Cue, Gap, LISTABLE, Place, Text, Word};
use crate::number::Number;
use crate::tag::{Kind, Mention};

/// The sort of text, which says what sort of answer to expect.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Genre {
    /// A word problem: a few numbers, there to be computed with.
    Story,
    Table,
    Game,
    Prose,
}

pub(super) struct Scene<'a> {
    pub(super) passage: &'a Text<'a>,
    pub(super) question: &'a Text<'a>,
    pub(super) genre: Genre,
    /// The numbers that a word problem may need without stating them.
    pub(super) implied: Vec<Number>,
    magnitudes: Vec<Number>,
    /// Whether each slot is free to move. Derivation pins what it cannot account for.
    pub(super) moves: Vec<bool>,
}

impl<'a> Scene<'a> {
    pub(super) fn new(passage: &'a Text<'a>, question: &'a Text<'a>) -> Self {
        let moves = passage.places.iter().chain(&question.places).map(|place| place.is_free);
        let magnitudes = magnitudes(&passage.mentions, &question.mentions);
        let genre = genre(passage, question);
        let implied = if genre == Genre::Story {
            constants::implied([passage, question])
        } else {
            Vec::new()
        };
        Self { passage, question, genre, implied, magnitudes, moves: moves.collect() }
    }

    pub(super) fn slots(&self) -> Range<Slot> {
        0..self.moves.len()
    }

    pub(super) fn passage_slots(&self) -> Range<Slot> {
        0..self.passage.mentions.len()
    }

    pub(super) fn question_slots(&self) -> Range<Slot> {
        self.passage.mentions.len()..self.moves.len()
    }

    /// The text that holds a slot, and its index among that text's mentions.
    pub(super) fn locate(&self, slot: Slot) -> (&'a Text<'a>, usize) {
        match slot.checked_sub(self.passage.mentions.len()) {
            Some(index) => (self.question, index),
            None => (self.passage, slot),
        }
    }

    pub(super) fn mention(&self, slot: Slot) -> &'a Mention {
        let (text, index) = self.locate(slot);
        &text.mentions[index]
    }

    pub(super) fn place(&self, slot: Slot) -> &'a Place {
        let (text, index) = self.locate(slot);
        &text.places[index]
    }

    pub(super) fn nouns(&self, slot: Slot) -> &'a [Word] {
        let (text, index) = self.locate(slot);
        text.nouns(index)
    }

    /// The slots of the same magnitude, this one included.
    pub(super) fn equal_to(&self, slot: Slot) -> impl Iterator<Item = Slot> {
        self.slots().filter(move |other| self.magnitudes[*other] == self.magnitudes[slot])
    }

    /// A whole number so small that the things it counts may be told one by one.
    pub(super) fn is_small_count(&self, slot: Slot) -> bool {
        let mention = self.mention(slot);
        mention.kind == Kind::Cardinal
            && mention.value.to_i64().is_some_and(|count| (0..=LISTABLE).contains(&count))
    }

    /// A word such as "dozen" or "third" that stands right after a number, or before "of".
    pub(super) fn is_factor(&self, slot: Slot) -> bool {
        let (text, index) = self.locate(slot);
        let follows_number =
            text.before(index, Gap::Comma).next().is_some_and(|word| word.mention.is_some());
        let takes_part = text.after(index, Gap::Comma).next().is_some_and(|word| word.text == "of");
        self.mention(slot).figure_span.is_none() && (follows_number || takes_part)
    }

    /// A small count in words, in a text long enough to tell the things counted one by one.
    pub(super) fn may_be_told(&self, slot: Slot) -> bool {
        let (text, index) = self.locate(slot);
        matches!(self.genre, Genre::Game | Genre::Prose)
            && self.is_small_count(slot)
            && text.is_in_words(index)
    }

    /// Whether two slots count or measure the same thing, going by their nouns.
    pub(super) fn share_unit(&self, one: Slot, other: Slot) -> bool {
        let (nouns, others) = (self.nouns(one), self.nouns(other));
        match (self.mention(one).kind, self.mention(other).kind) {
            (Kind::Money, Kind::Money) | (Kind::Percent, Kind::Percent) => true,
            (Kind::Quantity, Kind::Quantity) => {
                nouns.first().zip(others.first()).is_none_or(|(a, b)| a.stem == b.stem)
            }
            (Kind::Quantity, _) | (_, Kind::Quantity) => {
                nouns.first().zip(others.first()).is_some_and(|(a, b)| a.stem == b.stem)
            }
            _ => nouns.iter().any(|noun| others.iter().any(|other| other.stem == noun.stem)),
        }
    }

    /// The slot's value, sign included, × 10^`shift`.
    pub(super) fn signed(&self, slot: Slot, shift: i32) -> Program {
        Program::operand(slot, shift).negated_if(self.mention(slot).value.is_negative())
    }

    /// Whether a word of the passage or the question has this cue.
    pub(super) fn says(&self, cue: Cue) -> bool {
        self.passage.words.iter().chain(&self.question.words).any(|word| word.is(cue))
    }

    pub(super) fn order(&self, slots: &[Slot]) -> Guard {
        Guard::Order(slots.iter().map(|slot| self.signed(*slot, 0)).collect())
    }

    /// A program's value on the original numbers.
    pub(super) fn run(&self, program: &Program) -> Option<Number> {
        program.run(&self.magnitudes)
    }

    pub(super) fn pin_where(&mut self, stays: impl Fn(&Self, Slot) -> bool) {
        let slots: Vec<Slot> = self.slots().filter(|slot| stays(self, *slot)).collect();
        self.pin(slots);
    }

    pub(super) fn pin(&mut self, slots: impl IntoIterator<Item = Slot>) {
        for slot in slots {
            self.moves[slot] = false;
        }
    }
}

/// The value of each slot, without its sign.
pub(crate) fn magnitudes(passage: &[Mention], question: &[Mention]) -> Vec<Number> {
    passage.iter().chain(question).map(|mention| mention.value.abs()).collect()
}

fn genre(passage: &Text, question: &Text) -> Genre {
    const LONGEST_STORY: usize = 90;
    const MOST_IN_STORY: usize = 7;
    let mentions = || passage.mentions.iter().chain(&question.mentions);
    let is_year =
        |mention: &&Mention| mention.kind == Kind::Date && mention.value.whole_digits() > 2;
    if passage.places.iter().any(|place| place.cell.is_some()) {
        Genre::Table
    } else if passage.words.is_empty() {
        Genre::Story
    } else if passage.is_game {
        Genre::Game
    } else if passage.words.len() <= LONGEST_STORY
        && passage.mentions.len() <= MOST_IN_STORY
        && mentions().filter(is_year).count() < 2
    {
        Genre::Story
    } else {
        Genre::Prose
    }
}
