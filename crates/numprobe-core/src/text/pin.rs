//! Numbers that must stay, or the text would contradict itself.

use std::fmt;

use super::{Cue, Gap, Genre, Text, Word, constants};
use crate::program::Slot;
use crate::tag::{Kind, Mention};

/// The most things that a text is taken to list one by one.
pub(crate) const LISTABLE: i64 = 12;

#[derive(Clone, Copy)]
pub(crate) struct Pin {
    pub(crate) slot: Slot,
    pub(crate) reason: Reason,
}

/// Why a number stays.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Reason {
    Unwritable,
    DecimalComma,
    BaseOfRate,
    Band,
    Date,
    Score,
    Listed,
    Fact,
    Precision,
    InQuestion,
    InAnswer,
    Unused,
    Small,
    Rival,
    Choice,
    Tied,
}

impl Reason {
    pub(crate) fn pins(self, slots: impl IntoIterator<Item = Slot>) -> impl Iterator<Item = Pin> {
        slots.into_iter().map(move |slot| Pin { slot, reason: self })
    }
}

impl fmt::Display for Reason {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Unwritable => "no other number can be written in its style",
            Self::DecimalComma => "its decimal comma may be read as a break between two numbers",
            Self::BaseOfRate => "it is the base of a rate",
            Self::Band => "it bounds one of a table's bands",
            Self::Date => "it may be part of a date",
            Self::Score => "it is a score, or adds up to one",
            Self::Listed => "it may count things that the text names",
            Self::Fact => "it may be a fact of the world",
            Self::Precision => "it says how to round",
            Self::InQuestion => "the question holds it, or compares with it, and cannot follow it",
            Self::InAnswer => "the answer repeats it and cannot follow it",
            Self::Unused => "the solution never names it, but may use it unseen",
            Self::Small => {
                "so small a number may be bound up with the words, and moves only if it must"
            }
            Self::Tied => "the text ties it to numbers that stay",
            Self::Choice => "the answer may be chosen by something that is worked out from it",
            Self::Rival => "the likely programs would disagree if it moved",
        })
    }
}

pub(super) fn reason(text: &Text, index: usize) -> Option<Reason> {
    let mention = &text.mentions[index];
    let Some(figure) = mention.figure_span.clone() else { return Some(Reason::Unwritable) };
    if mention.kind.is_movable()
        && text.source[figure].rsplit_once(',').is_some_and(|(_, last)| last.chars().count() < 3)
    {
        return Some(Reason::DecimalComma);
    }
    let may_move = mention.kind.is_movable() || mention.period.is_some();
    if !may_move || text.is_expression {
        return None;
    }
    if text.places[index].cell.is_some() {
        return bounds_band(text, index).then_some(Reason::Band);
    }
    let is_count = mention.kind == Kind::Cardinal;
    if is_base_of_rate(text, index) {
        Some(Reason::BaseOfRate)
    } else if is_precision(text, index) {
        Some(Reason::Precision)
    } else if is_shortened_range(text, index) {
        Some(Reason::Unwritable)
    } else if text.is_yard_line(index) || is_zero_of_scale(text, index) {
        Some(Reason::Fact)
    } else if is_count && may_be_year(text, index) {
        Some(Reason::Date)
    } else if is_points(text, index)
        || (is_count && (is_score(text, index) || is_tally(text, index)))
    {
        Some(Reason::Score)
    } else if ((is_count || mention.period.is_some()) && is_listed(text, index))
        || (is_count && counts_rows(text, index))
    {
        Some(Reason::Listed)
    } else {
        constants::is_fact(text, index).then_some(Reason::Fact)
    }
}

/// A cell such as "31–60" or ">90", which sorts things and is no amount.
fn bounds_band(text: &Text, index: usize) -> bool {
    let is_range = |first: usize| {
        let [one, other] = text.mentions.get(first..first + 2).and_then(<[_]>::as_array)?;
        let between = text.source.get(one.span.end..other.span.start)?;
        Some(["-", "–", "—", "to"].contains(&between.trim_matches(' ')))
    };
    let before = text.source[..text.mentions[index].span.start].trim_end_matches(' ');
    before.ends_with(['<', '>', '≤', '≥'])
        || [Some(index), index.checked_sub(1)]
            .into_iter()
            .flatten()
            .any(|at| is_range(at) == Some(true))
}

/// "17 per 100,000 people".
fn is_base_of_rate(text: &Text, index: usize) -> bool {
    text.before(index, Gap::Comma).next().is_some_and(|word| word.text == "per")
}

/// "17 degrees below zero".
fn is_zero_of_scale(text: &Text, index: usize) -> bool {
    text.mentions[index].value.is_zero()
        && text
            .before(index, Gap::Comma)
            .next()
            .is_some_and(|word| word.is_one_of(&["below", "above"]))
}

/// "To 2 decimal places", "(2 d.p.)", "to the nearest ten".
fn is_precision(text: &Text, index: usize) -> bool {
    let after = text.source[text.mentions[index].span.end..].trim_start_matches([' ', '-']);
    after.starts_with("d.p")
        || text
            .after(index, Gap::Comma)
            .next()
            .is_some_and(|word| word.is_one_of(&["decimal", "decimals", "dp"]))
        || text.before(index, Gap::Comma).next().is_some_and(|word| word.text == "nearest")
}

/// "750-800,000", whose first end leaves its thousands to the second.
pub(crate) fn is_shortened_range(text: &Text, index: usize) -> bool {
    let is_range = |first: usize| {
        let Some(next) =
            text.after(first, Gap::Comma).next().filter(|next| next.gap == Gap::Hyphen)
        else {
            return false;
        };
        let digits = |at: usize| text.mentions[at].figure().whole_digits();
        next.mention.is_some_and(|second| {
            digits(second) >= digits(first) + 3 && text.mentions[second].value.last_place() >= 3
        })
    };
    is_range(index) || (index > 0 && is_range(index - 1))
}

/// In a game, points add up to its score.
fn is_points(text: &Text, index: usize) -> bool {
    text.genre == Genre::Game
        && text.nouns(index).iter().take(3).any(|word| word.text.starts_with("point"))
}

/// "Won 24-17", "a 10-6 record", "by a vote of 5 to 4".
fn is_score(text: &Text, index: usize) -> bool {
    let joined = |first: usize| {
        let mut between = text.after(first, Gap::Comma);
        let next = between.next()?;
        let second = if next.text == "to" { between.next()? } else { next };
        let second = second.mention.filter(|_| next.text == "to" || next.gap == Gap::Hyphen)?;
        Some((first, second, next.text != "to"))
    };
    let mut pairs = [Some(index), index.checked_sub(1)].into_iter().flatten().filter_map(joined);
    pairs.any(|(first, second, hyphenated)| {
        let value = |at: usize| text.mentions[at].value.to_i64().filter(|value| *value < 200);
        let (Some(left), Some(right)) = (value(first), value(second)) else { return false };
        let around = text.before(first, Gap::Sentence).take(5).chain(text.nouns(second));
        let is_result = around.into_iter().any(|word| word.is(Cue::Result));
        // A range rises, and has a noun.
        let no_range = left >= right || left == 0 || text.nouns(second).is_empty();
        let from = text.before(first, Gap::Comma).next().is_some_and(|word| word.text == "from");
        if hyphenated {
            text.genre == Genre::Game
                || no_range
                || text.nouns(second).iter().any(|word| word.is(Cue::Result))
        } else {
            is_result && !from
        }
    })
}

/// In a game, a small count is a score, a down or a tally of the plays that the recap tells,
/// unless its noun says otherwise.
fn is_tally(text: &Text, index: usize) -> bool {
    const HIGHEST_SCORE: i64 = 70;
    if text.genre != Genre::Game
        || text.mentions[index].value.to_i64().is_none_or(|n| n > HIGHEST_SCORE)
    {
        return false;
    }
    // "70+" and "kicked from 48" are distances.
    let is_from = text.before(index, Gap::Comma).next().is_some_and(|word| word.text == "from");
    if is_from || text.source[text.mentions[index].span.end..].starts_with('+') {
        return false;
    }
    let nouns = text.nouns(index);
    let is_scoring = nouns.iter().any(|word| word.cues.has_any(&[Cue::Touchdown, Cue::FieldGoal]));
    let is_statistic = nouns.iter().any(|word| word.is(Cue::Statistic));
    !is_part_or_whole(text, index) && (is_scoring || text.is_in_words(index) || !is_statistic)
}

fn is_part_or_whole(text: &Text, index: usize) -> bool {
    text.is_part_of_next(index) || (index > 0 && text.is_part_of_next(index - 1))
}

/// A bare number among years that could be one of them, whatever the tagger took it for.
fn may_be_year(text: &Text, index: usize) -> bool {
    let is_yearlike = |mention: &Mention| {
        mention.span.len() == 4
            && mention.value.to_i64().is_some_and(|year| (1001..2100).contains(&year))
    };
    let around = &text.mentions[index.saturating_sub(3)..text.mentions.len().min(index + 4)];
    is_yearlike(&text.mentions[index])
        && text.nouns(index).is_empty()
        && around.iter().any(|mention| mention.kind == Kind::Date && is_yearlike(mention))
}

/// A count of things that the text names: "the two armies", "three sons: Al, Bo and Cy".
fn is_listed(text: &Text, index: usize) -> bool {
    let Some(count @ 1..=LISTABLE) = text.mentions[index].value.to_i64() else { return false };
    let mut next = text.after(index, Gap::Comma).map(|word| word.text.as_str());
    let is_category = next.next() == Some("or") && next.next() == Some("more");
    let is_definite = text.before(index, Gap::Comma).next().is_some_and(|word| {
        word.is(Cue::Definite)
            && (text.is_in_words(index) || word.is_one_of(&["top", "first", "last"]))
    });
    // "One" is as good as "a".
    let is_article = count == 1 && text.is_in_words(index);
    let is_part = text.is_in_words(index)
        && text.after(index, Gap::Comma).next().is_some_and(|word| word.text == "of");
    let rest: Vec<&Word> = text.after(index, Gap::Sentence).collect();
    let is_one_of_each =
        rest.windows(3).any(|words| words[0].text == "one" && words[2].text == "each");
    let is_one_and_the_other = count == 2
        && text.genre == Genre::Story
        && text
            .words
            .last_chunk()
            .is_some_and(|[the, other]| the.text == "the" && other.text == "other");
    is_article
        || is_one_and_the_other
        || is_one_of_each
        || is_category
        || is_part
        || is_definite
        || opens_list(text, index, count as usize)
        || counts_named_people(text, index, count as usize)
}

/// "Four wells", beside a table of four rows.
fn counts_rows(text: &Text, index: usize) -> bool {
    let Some(count @ 2..=LISTABLE) = text.mentions[index].value.to_i64() else { return false };
    let mut rows: Vec<usize> = text.places.iter().filter_map(|at| Some(at.cell?.row)).collect();
    rows.dedup();
    rows.len() == count as usize && !text.nouns(index).is_empty()
}

/// "Pia, Ravi and Sol went fishing. Two people caught nothing."
fn counts_named_people(text: &Text, index: usize, count: usize) -> bool {
    let is_of_people = text.after(index, Gap::Comma).take(2).any(|word| word.is(Cue::Person));
    let names = || {
        let is_name = |pair: &&[Word]| {
            let is_listed = pair[1].gap == Gap::Comma || pair[1].text == "and";
            pair[0].capitalised
                && !pair[0].is(Cue::Filler)
                && (pair[0].gap < Gap::Sentence || is_listed)
        };
        let mut names: Vec<_> =
            text.words.windows(2).filter(is_name).map(|pair| pair[0].stem).collect();
        names.sort_unstable();
        names.dedup();
        names.len()
    };
    text.genre == Genre::Story && is_of_people && count > 1 && count <= names()
}

fn opens_list(text: &Text, index: usize, count: usize) -> bool {
    let rest: Vec<&Word> = text.after(index, Gap::Sentence).collect();
    let opens = |word: &&Word| {
        word.gap >= Gap::Comma
            || word.capitalised
            || word.is_one_of(&["of", "from", "named", "namely"])
    };
    let Some(start) = rest.iter().take(7).skip(1).position(opens) else { return false };
    let list = &rest[start + 1..];
    if list[0].gap == Gap::Colon {
        return count > 1;
    }
    // "2 apples, 5 pears and 3 plums" is a list that the count is part of.
    let is_count =
        |word: &&Word| word.mention.is_some_and(|at| text.mentions[at].kind == Kind::Cardinal);
    let mut items = 1;
    for pair in list.windows(2) {
        if pair[1].text == "and" {
            return items + 1 == count && !list.iter().take(2).any(is_count);
        }
        items += usize::from(pair[1].gap == Gap::Comma);
    }
    false
}
