//! Numbers of a movable kind that must stay, or the text would contradict itself.

use super::{Cue, Gap, Text, Word};
use crate::tag::{Kind, Mention};

/// The most things that a text is taken to list one by one.
pub(crate) const LISTABLE: i64 = 12;

pub(super) fn is_free(text: &Text, index: usize) -> bool {
    let mention = &text.mentions[index];
    if !mention.kind.is_movable() || mention.figure_span.is_none() {
        return false;
    }
    if text.places[index].cell.is_some() || text.is_expression {
        return true;
    }
    let is_count = mention.kind == Kind::Cardinal;
    !(is_base_of_rate(text, index)
        || (is_count && may_be_year(text, index))
        || is_points(text, index)
        || (is_count && (is_score(text, index) || is_tally(text, index) || is_listed(text, index))))
}

/// "17 per 100,000 people".
fn is_base_of_rate(text: &Text, index: usize) -> bool {
    text.before(index, Gap::Comma).next().is_some_and(|word| word.text == "per")
}

/// In a game, points add up to its score.
fn is_points(text: &Text, index: usize) -> bool {
    text.is_game && text.nouns(index).iter().take(3).any(|word| word.text.starts_with("point"))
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
            text.is_game || no_range || text.nouns(second).iter().any(|word| word.is(Cue::Result))
        } else {
            is_result && !from
        }
    })
}

/// In a game, a small count is a score, a down or a tally of the plays that the recap tells,
/// unless its noun says otherwise.
fn is_tally(text: &Text, index: usize) -> bool {
    const HIGHEST_SCORE: i64 = 70;
    if !text.is_game || text.mentions[index].value.to_i64().is_none_or(|n| n > HIGHEST_SCORE) {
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
    is_article || is_category || is_part || is_definite || opens_list(text, index, count as usize)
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
