//! Which of a sentence's numbers is its answer, judged by the words that lead up to each.

use super::sentence::{head, is_in, tail, words};
use super::value::{Value, values};

const STATING: &str = "is are was were be been equals equal get gets got gives yields leaves \
    leaving makes has have had totals totaling totalling it's that's there's";
const APPROXIMATING: &str = "about approximately approx around roughly exactly nearly only just \
    still now also then indeed therefore thus likely probably least most a an us you usd";
/// Before *of*, these name a result.
const RESULTS: &str = "total sum difference average profit loss gain increase decrease margin";
const CIRCUMSTANTIAL: &str = "in from than for on at per each every among during over across \
    with within the all those these between into until before under his her their its past aged ages age \
    week game day round season";
const SUBORDINATING: &str = "because since after if when given while whereas although though \
    assuming compared including unless using considering";
/// These open a side clause only after a number: *15 girls who have 2 pets*.
const QUALIFYING: &str = "who that which whose where as to";
const OPERATORS: &str = "plus minus times x divided multiplied";
const HEDGING: &str = "or maybe perhaps possibly alternatively could might";
const CORRECTING: &str = "wait actually sorry correction";

/// From the least likely to be the answer to the most.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Role {
    /// *not 12*
    Denied,
    /// *45 - 20*, *18 to 24*, *less than 24*
    Operand,
    /// *in 1990*, *out of 20*
    Circumstance,
    /// In brackets or a side clause.
    Aside,
    StatedAside,
    Plain,
    /// *is 25*
    Stated,
    /// First in its sentence, and set off from the rest: *25 yards, as…*
    Opening,
    /// *= 25*, *which rounds to 25*
    Computed,
    Bold,
    /// *no wait, 13*
    Corrected,
}

pub(super) enum Choice {
    /// The sentence has no number to speak of.
    Nothing,
    /// *12 or 13*
    Hedge,
    /// A list, a range, a bound, or a sum that is not worked out.
    Several,
    One(Chosen),
}

pub(super) struct Chosen {
    pub(super) value: Value,
    pub(super) role: Role,
    /// An earlier number has the same role.
    pub(super) is_tied: bool,
}

/// A sentence's numbers, with the text between them.
pub(super) struct Candidates<'a> {
    sentence: &'a str,
    pub(super) values: Vec<Value>,
}

impl<'a> Candidates<'a> {
    pub(super) fn new(sentence: &'a str) -> Self {
        let is_short = words(sentence).nth(3).is_none();
        let mut values = values(sentence);
        values.retain(|value| is_short && value.is_ordinal || is_amount(sentence, value));
        Self { sentence, values }
    }

    /// How many words stand before the first number, less such as *about*.
    pub(super) fn delay(&self) -> usize {
        words(self.lead(0)).filter(|word| !is_in(APPROXIMATING, word)).count()
    }

    /// The text before the value at `index`, back to the one before it. Past the last, the rest.
    fn lead(&self, index: usize) -> &'a str {
        let start = index.checked_sub(1).map_or(0, |before| self.values[before].span.end);
        &self.sentence[start..self.values.get(index).map_or(self.sentence.len(), |v| v.span.start)]
    }

    /// The last number of the best role, unless it stands level with another.
    pub(super) fn choose(&self, is_bold: impl Fn(usize) -> bool) -> Choice {
        let roles = self.roles(is_bold);
        let Some((index, &role)) = roles.iter().enumerate().max_by_key(|(_, role)| **role) else {
            return Choice::Nothing;
        };
        let neighbours = [index.checked_sub(1), Some(index + 1).filter(|&next| next < roles.len())];
        let mut rivals =
            neighbours.into_iter().flatten().filter(|&other| !self.agree(index, other));
        let between = |other: usize| self.lead(index.max(other));
        let is_hedge = |other| words(between(other)).any(|word| is_in(HEDGING, word));
        let is_level = |other: usize| {
            let is_lesser = roles[other] < Role::Plain && roles[other] < role;
            is_list_gap(between(other)) && !is_lesser
        };
        match role {
            Role::Denied => Choice::Nothing,
            Role::Operand => Choice::Several,
            _ if rivals.clone().any(is_hedge) => Choice::Hedge,
            _ if role != Role::Corrected && rivals.any(is_level) => Choice::Several,
            _ => Choice::One(Chosen {
                value: self.values[index].clone(),
                role,
                is_tied: roles[..index].contains(&role),
            }),
        }
    }

    /// The same value twice, perhaps once as a percentage.
    fn agree(&self, one: usize, other: usize) -> bool {
        let share = |index: usize| {
            let is_percent = self.lead(index + 1).trim_start().starts_with('%');
            self.values[index].number.as_ref().map(|n| n.shifted(if is_percent { -2 } else { 0 }))
        };
        self.values[one].number == self.values[other].number || share(one) == share(other)
    }

    fn roles(&self, is_bold: impl Fn(usize) -> bool) -> Vec<Role> {
        let mut clause = Clause::default();
        let role = |(index, value): (usize, &Value)| {
            let lead = self.lead(index);
            clause.advance(lead, index > 0);
            match (self.local_role(index), clause.is_aside()) {
                (Role::Denied, _) => Role::Denied,
                (Role::Operand, _) => Role::Operand,
                _ if self.is_operand(index) || self.is_operand(index + 1) => Role::Operand,
                _ if index > 0 && words(lead).any(|w| is_in(CORRECTING, w)) => Role::Corrected,
                _ if is_bold(value.span.end - 1) => Role::Bold,
                (Role::Computed, _) if clause.is_reason() => Role::StatedAside,
                (Role::Plain, true) => Role::Aside,
                (Role::Stated, true) => Role::StatedAside,
                (role, _) => role,
            }
        };
        self.values.iter().enumerate().map(role).collect()
    }

    /// Whether an operator or a range joins the value at `index` to the one before it.
    fn is_operand(&self, index: usize) -> bool {
        if index == 0 || index == self.values.len() {
            return false;
        }
        let gap = self.lead(index);
        let is_between =
            words(self.lead(index - 1)).next_back().is_some_and(|w| is_in("between", w));
        is_operator(gap) || gap.trim() == "to" || is_between && is_list_gap(gap)
    }

    fn local_role(&self, index: usize) -> Role {
        let (lead, after) = (self.lead(index), self.lead(index + 1));
        let mut before = words(lead).rev().filter(|word| !is_in(APPROXIMATING, word));
        let (last, second_last) = (before.next().unwrap_or(""), before.next().unwrap_or(""));
        let written = &self.sentence[self.values[index].span.clone()];
        let is_year = written.len() == 4 && ("1000".."2100").contains(&written);
        let symbol = lead.trim_end_matches([' ', '£', '€', '~', '"']).chars().next_back();
        let is_rounded = words(lead).any(|word| is_in("rounds rounded rounding", word));
        let is_set_off = after
            .split_once([',', ';', '(', '—', ':'])
            .is_some_and(|(unit, _)| words(unit).count() <= 3)
            || is_in("check note explanation", first_word(after));
        match symbol {
            _ if is_in("not never", last) || last.ends_with("n't") => Role::Denied,
            _ if is_in("instead rather", second_last) => Role::Denied,
            Some('=' | '≈' | '→') => Role::Computed,
            Some('>') if lead.contains("->") || lead.contains("=>") => Role::Computed,
            Some('<' | '≤' | '≥' | '≠') => Role::Operand,
            // With a space after it, it opens a quotation.
            Some('>') if lead.ends_with('>') => Role::Operand,
            _ if is_in("than", last) && is_in("more less fewer greater", second_last) => {
                Role::Operand
            }
            _ if is_year && is_in("before after", last) => Role::Operand,
            Some(':') => Role::Stated,
            _ if last.is_empty() && index == 0 && is_set_off => Role::Opening,
            Some(',' | ';') => Role::Plain,
            _ if is_rounded && !is_in("decimal place places digits", first_word(after)) => {
                Role::Computed
            }
            _ if is_in(STATING, last) => Role::Stated,
            _ if is_in("to", last) && is_in("equal comes up amounts", second_last) => Role::Stated,
            _ if is_in("of", last) => {
                let is_part = index > 0 || is_year || is_in("out each all", second_last);
                if is_part && !is_in(RESULTS, second_last) {
                    Role::Circumstance
                } else {
                    Role::Stated
                }
            }
            _ if is_in(CIRCUMSTANTIAL, last) => Role::Circumstance,
            _ if is_year && is_in("by and to", last) => Role::Circumstance,
            _ => Role::Plain,
        }
    }
}

/// Whether the text so far has led into brackets or a side clause.
#[derive(Default)]
struct Clause {
    depth: usize,
    is_subordinate: bool,
    is_causal: bool,
    /// After *3 kicks:* come their lengths.
    is_itemizing: bool,
}

impl Clause {
    fn advance(&mut self, lead: &str, follows_number: bool) {
        for part in lead.split_inclusive([',', ';', ':', '(', ')', '[', ']']) {
            for word in words(part) {
                let opens = is_in(SUBORDINATING, word) || follows_number && is_in(QUALIFYING, word);
                self.is_subordinate = opens || self.is_subordinate && !is_in("so then", word);
                self.is_causal =
                    is_in("because since", word) || self.is_causal && self.is_subordinate;
            }
            match part.chars().next_back() {
                Some('(' | '[') => self.depth += 1,
                Some(')' | ']') => self.depth = self.depth.saturating_sub(1),
                Some(',' | ';') => self.is_subordinate = false,
                Some(':') => self.is_itemizing = follows_number,
                _ => {}
            }
        }
        // A range's *to* opens no clause, and the result of a sum is never an item.
        self.is_subordinate &= lead.trim() != "to";
        self.is_itemizing &= !lead.contains('=');
    }

    /// A sum here backs an answer up. In any other clause it is the answer.
    fn is_reason(&self) -> bool {
        self.depth > 0 || self.is_subordinate && self.is_causal
    }

    fn is_aside(&self) -> bool {
        self.depth > 0 || self.is_subordinate || self.is_itemizing
    }
}

fn first_word(text: &str) -> &str {
    words(text).next().unwrap_or_default()
}

/// Leaves out *the first*, *no one*, *one of them*, *the 1990s* and *the 49ers*.
fn is_amount(sentence: &str, value: &Value) -> bool {
    let (before, after) =
        (tail(&sentence[..value.span.start], 40), head(&sentence[value.span.end..], 40));
    let next = first_word(after);
    let is_determined = || {
        let mut noun_phrase = words(before).rev().take(2).take_while(|word| !is_in(STATING, word));
        noun_phrase.any(|word| is_in("no the this that which each any", word))
    };
    let is_pronoun = is_in("one", &sentence[value.span.clone()])
        && !after.starts_with('-')
        && (is_determined() || is_in("of for another can could would must might needs", next));
    let is_name = after.starts_with(next) && is_in("s ers", next);
    !(value.is_ordinal || is_pronoun || is_name)
}

/// Whether the text between two numbers is an operator, perhaps after a unit.
fn is_operator(gap: &str) -> bool {
    let tight = gap.trim_matches([' ', '(', ')', '£', '€']);
    let mut gap_words = words(gap).rev().filter(|word| !is_in("by", word));
    let is_spelled =
        gap_words.clone().count() <= 3 && gap_words.next().is_some_and(|w| is_in(OPERATORS, w));
    let is_symbol = tight.ends_with(['+', '-', '*', '×', '·', '/', '÷', '^']) || gap == ":";
    (is_symbol && words(gap).count() <= 3 || is_spelled) && !gap.contains(['=', ','])
}

/// Whether the text between two numbers is no more than a unit and a comma, *and* or *to*, or
/// joins the parts of one measure: *2 hours 30 minutes* is neither 2 nor 30.
fn is_list_gap(gap: &str) -> bool {
    let tight = gap.trim_end_matches([' ', '£', '€']);
    let joins = tight.ends_with([',', ';', '&', '|', '.', '~', '±'])
        || words(gap).next_back().is_some_and(|word| is_in("and to through", word));
    tight.trim_matches(['%', ' ']).is_empty()
        || is_in("hour hours minute minutes foot feet ft", tight.trim_start())
        || joins && words(gap).count() <= 2 && !gap.contains(['=', '≈'])
}
