//! One item as the later stages see it: the mentions of its passage and question in one row of slots.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::{Cue, Gap, Genre, Implied, LISTABLE, Place, Text, Word, constants};
use crate::number::Number;
use crate::program::{Condition, Program, Slot};
use crate::tag::{Kind, Mention};

pub(crate) struct Problem<'a> {
    pub(crate) passage: &'a Text<'a>,
    pub(crate) question: &'a Text<'a>,
    pub(crate) genre: Genre,
    /// The numbers that a word problem may need without stating them.
    pub(crate) implied: Vec<Implied>,
    pub(crate) magnitudes: Vec<Number>,
    /// The magnitudes as floats.
    pub(crate) sizes: Vec<f64>,
    /// For each slot, the first that may state the same amount. Those move or stay together.
    pub(crate) class: Vec<Slot>,
}

impl<'a> Problem<'a> {
    pub(crate) fn new(passage: &'a Text<'a>, question: &'a Text<'a>) -> Self {
        let magnitudes = magnitudes(&passage.mentions, &question.mentions);
        let is_table = passage.words.is_empty() && question.genre == Genre::Table;
        let genre = if is_table { Genre::Table } else { passage.genre };
        let implied = match genre {
            Genre::Story => constants::implied([passage, question]),
            _ => Vec::new(),
        };
        let sizes = magnitudes.iter().map(Number::approximate).collect();
        let mut problem =
            Self { passage, question, genre, implied, magnitudes, sizes, class: Vec::new() };
        problem.class = problem.classes();
        problem
    }

    fn classes(&self) -> Vec<Slot> {
        let mut firsts = FxHashMap::<_, Vec<Slot>>::default();
        let class = |slot: Slot| {
            let mention = self.mention(slot);
            let sort = (self.is_free(slot), self.is_bounded(slot), mention.kind == Kind::Percent);
            let equal = firsts.entry((&self.magnitudes[slot], mention.scale, sort)).or_default();
            let first = equal.iter().copied().find(|first| self.may_restate(slot, *first));
            first.unwrap_or_else(|| {
                equal.push(slot);
                slot
            })
        };
        self.slots().map(class).collect()
    }

    /// In a word problem, "5 trays" and "$5" are equal by chance, while "the 5 trays" refers back.
    fn may_restate(&self, slot: Slot, earlier: Slot) -> bool {
        let is_money = |slot: Slot| self.mention(slot).kind == Kind::Money;
        let is_definite = || self.before(slot).next().is_some_and(|word| word.is(Cue::Definite));
        let is_bare = || self.nouns(slot).is_empty() || self.nouns(earlier).is_empty();
        self.genre != Genre::Story
            || self.share_unit(slot, earlier)
            || (is_money(slot) == is_money(earlier) && (is_definite() || is_bare()))
    }

    /// Whether any perturbation may move it, as far as its own text can tell.
    pub(crate) fn is_free(&self, slot: Slot) -> bool {
        let (text, index) = self.locate(slot);
        text.is_free(index)
    }

    /// A duration, an age or a percentage of a word problem, which may move a little. 50% stays, as
    /// a solution takes its result for the other half too.
    pub(crate) fn is_bounded(&self, slot: Slot) -> bool {
        let mention = self.mention(slot);
        let is_share = mention.kind == Kind::Percent
            && mention.value.is_whole()
            && self.sizes[slot] % 50.0 != 0.0;
        self.genre == Genre::Story
            && self.place(slot).pin.is_none()
            && (mention.period.is_some() || is_share)
    }

    /// Whether it may be drawn afresh, or computed from numbers that are.
    pub(crate) fn may_change(&self, slot: Slot) -> bool {
        let is_share = self.mention(slot).kind == Kind::Percent && self.place(slot).pin.is_none();
        self.is_free(slot) || self.is_bounded(slot) || (is_share && self.genre != Genre::Story)
    }

    /// The words of its clause before a slot, nearest first.
    pub(crate) fn before(&self, slot: Slot) -> impl Iterator<Item = &'a Word> + Clone {
        let (text, index) = self.locate(slot);
        text.before(index, Gap::Comma)
    }

    /// The words of its clause after a slot.
    pub(crate) fn after(&self, slot: Slot) -> impl Iterator<Item = &'a Word> + Clone {
        let (text, index) = self.locate(slot);
        text.after(index, Gap::Comma)
    }

    /// The other words of a slot's sentence.
    pub(crate) fn around(&self, slot: Slot) -> impl Iterator<Item = &'a Word> + Clone {
        let (text, index) = self.locate(slot);
        text.before(index, Gap::Sentence).chain(text.after(index, Gap::Sentence))
    }

    /// The number of a slot's sentence, counted through both texts.
    pub(crate) fn sentence(&self, slot: Slot) -> usize {
        let earlier = || self.passage.words.iter().filter(|word| word.gap >= Gap::Sentence).count();
        self.place(slot).sentence + if self.passage_slots().contains(&slot) { 0 } else { earlier() }
    }

    pub(crate) fn words(&self) -> impl Iterator<Item = &'a Word> + Clone {
        self.passage.words.iter().chain(&self.question.words)
    }

    pub(crate) fn slots(&self) -> Range<Slot> {
        0..self.magnitudes.len()
    }

    pub(crate) fn passage_slots(&self) -> Range<Slot> {
        0..self.passage.mentions.len()
    }

    pub(crate) fn question_slots(&self) -> Range<Slot> {
        self.passage.mentions.len()..self.magnitudes.len()
    }

    /// The text that holds a slot, and its index among that text's mentions.
    pub(crate) fn locate(&self, slot: Slot) -> (&'a Text<'a>, usize) {
        match slot.checked_sub(self.passage.mentions.len()) {
            Some(index) => (self.question, index),
            None => (self.passage, slot),
        }
    }

    pub(crate) fn mention(&self, slot: Slot) -> &'a Mention {
        let (text, index) = self.locate(slot);
        &text.mentions[index]
    }

    pub(crate) fn place(&self, slot: Slot) -> &'a Place {
        let (text, index) = self.locate(slot);
        &text.places[index]
    }

    pub(crate) fn nouns(&self, slot: Slot) -> &'a [Word] {
        let (text, index) = self.locate(slot);
        text.nouns(index)
    }

    /// A whole number so small that the things it counts may be told one by one.
    pub(crate) fn is_small_count(&self, slot: Slot) -> bool {
        let mention = self.mention(slot);
        mention.kind == Kind::Cardinal
            && mention.value.to_i64().is_some_and(|count| (0..=LISTABLE).contains(&count))
    }

    /// A small count in words, in a text long enough to tell the things counted one by one.
    pub(crate) fn may_be_told(&self, slot: Slot) -> bool {
        let (text, index) = self.locate(slot);
        self.genre != Genre::Story && self.is_small_count(slot) && text.is_in_words(index)
    }

    /// Whether two slots count or measure the same thing, going by their nouns.
    pub(crate) fn share_unit(&self, one: Slot, other: Slot) -> bool {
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
    pub(crate) fn signed(&self, slot: Slot, shift: i32) -> Program {
        Program::operand(slot, shift).negated_if(self.mention(slot).value.is_negative())
    }

    /// Whether a word of the passage or the question has this cue.
    pub(crate) fn says(&self, cue: Cue) -> bool {
        self.words().any(|word| word.is(cue))
    }

    pub(crate) fn order(&self, slots: &[Slot]) -> Condition {
        Condition::Order(slots.iter().map(|slot| self.signed(*slot, 0)).collect())
    }

    /// A program's value on the original numbers.
    pub(crate) fn run(&self, program: &Program) -> Option<Number> {
        program.run(&self.magnitudes)
    }
}

/// The value of each slot, without its sign.
pub(crate) fn magnitudes(passage: &[Mention], question: &[Mention]) -> Vec<Number> {
    passage.iter().chain(question).map(|mention| mention.value.abs()).collect()
}
