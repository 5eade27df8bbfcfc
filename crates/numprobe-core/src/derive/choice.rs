//! Guards a choice in a word problem or a table whose grounds no program shows. "Who won" and "the
//! cheapest" compare numbers in more words than any list holds, so the guard does not wait for one.

use std::collections::{BTreeMap, BTreeSet};

use super::comparison::{peers, stated_slots};
use super::{Derivation, Inquiry};
use crate::data::Answer;
use crate::program::{Condition, Operation, Slot};
use crate::tag::Kind;
use crate::text::{Cue, Genre, Problem, Question, Reason, Stem, Word};

impl Inquiry<'_> {
    /// For an answer that was found by search.
    pub(super) fn guard_choice(&self, answer: &Answer, derivation: &mut Derivation) {
        let (problem, question) = (self.problem, &self.question);
        if !matches!(problem.genre, Genre::Story | Genre::Table) {
            return;
        }
        let operands: Vec<Slot> =
            derivation.values.iter().flat_map(|value| value.ruling.operands.clone()).collect();
        let is_label = derivation.values.is_empty();
        let picks = question.picks_by_size() || question.words.iter().any(is_superlative);
        let amounts: Vec<Slot> =
            stated_slots(problem).filter(|slot| is_amount(problem, *slot)).collect();
        // "The highest profit" is the largest of several differences, of which one was found.
        let picks_a_result = picks
            && operands.len() > 1
            && amounts.len() >= 2 * operands.len()
            && derivation.values.len() == 1
            && !question.asks_difference()
            && derivation.operation != Operation::Extreme;
        let mut asked = question.words.iter().filter_map(|word| word.mention);
        let asks_with_an_amount = asked.any(|at| problem.question.mentions[at].kind.is_movable());
        match problem.genre {
            Genre::Story if is_label => {
                let compares = picks || question.compares();
                let share_a_unit = amounts.windows(2).all(|two| problem.share_unit(two[0], two[1]));
                if !compares || has_one_for_each(problem, question, &amounts, answer) {
                    derivation.conditions.extend(orders(problem, &amounts, |slot| {
                        let kind = problem.mention(slot).kind;
                        Some(if kind.is_movable() { Kind::Cardinal } else { kind } as usize)
                    }));
                } else if share_a_unit {
                    derivation.conditions.push(Condition::Proportions(amounts));
                } else {
                    // Not even one factor keeps a product in its place.
                    derivation.pins.extend(Reason::Choice.pins(amounts));
                }
            }
            Genre::Story | Genre::Table if picks_a_result => {
                derivation.conditions.push(Condition::Proportions(amounts));
            }
            Genre::Story if picks || derivation.operation == Operation::Copy => {
                derivation.conditions.push(problem.order(&peers(problem, question, &operands)));
            }
            Genre::Table if is_label && compares_what_is_not_stated(problem, question) => {
                derivation.conditions.push(Condition::Proportions(amounts));
            }
            // "Which under $900 lasts longest" bounds a column that it does not name.
            Genre::Table if picks && is_label && asks_with_an_amount => {
                let all: Vec<Slot> =
                    problem.slots().filter(|slot| is_amount(problem, *slot)).collect();
                derivation.conditions.push(problem.order(&all));
            }
            // "The price of the lightest" picks in one column, and reads another.
            Genre::Table
                if picks && !(is_label && question.compares() && !names_row(problem, answer)) =>
            {
                let column = |slot: Slot| Some(problem.place(slot).cell?.column);
                derivation.conditions.extend(orders(problem, &amounts, column));
            }
            _ => {}
        }
    }
}

fn is_superlative(word: &Word) -> bool {
    word.text.len() > 5 && word.text.ends_with("est") && !word.is(Cue::NoSuperlative)
}

fn is_amount(problem: &Problem, slot: Slot) -> bool {
    let mention = problem.mention(slot);
    (mention.kind.is_movable() || mention.kind == Kind::Percent || mention.period.is_some())
        && problem.place(slot).pin != Some(Reason::Listed)
}

/// Whether each amount stands for another of the people or things among which `answer` is chosen.
/// Otherwise some are added up, multiplied or subtracted before they are compared.
fn has_one_for_each(
    problem: &Problem,
    question: &Question,
    amounts: &[Slot],
    answer: &Answer,
) -> bool {
    let chosen = answer.spans().join(" ").to_lowercase();
    let counts_chosen = |slot: &&Slot| {
        let nouns = problem.nouns(**slot);
        chosen.split(' ').any(|word| nouns.iter().any(|noun| noun.stem == Stem::of(word)))
    };
    // "24 cats, 31 dogs and 27 birds".
    let are_counted = amounts.iter().filter(counts_chosen).count() == 1 && !problem.says(Cue::Rate);
    let are_apart =
        are_counted || have_own_names(problem, amounts) || have_own_subjects(problem, amounts);
    amounts.len() <= 2 || (are_apart && !question.has(Cue::Total))
}

/// "Alder quoted $420, Birch $385 and Cedar $440".
fn have_own_names(problem: &Problem, amounts: &[Slot]) -> bool {
    let is_name = |word: &Word| word.capitalised && !word.is(Cue::Filler);
    let names: BTreeSet<Stem> =
        problem.words().filter(|word| is_name(word)).map(|word| word.stem).collect();
    let are_apart = |pair: &[Slot]| {
        let (text, index) = problem.locate(pair[1]);
        let is_first = |word: &Word| word.mention.is_some_and(|at| at + pair[1] - index == pair[0]);
        let before = text.words[..text.places[index].word].iter().rev();
        problem.mention(pair[0]).kind == problem.mention(pair[1]).kind
            && before.take_while(|word| !is_first(word)).any(is_name)
    };
    names.len() >= amounts.len() && amounts.windows(2).all(are_apart)
}

/// "A lamp costs $45, a chair costs $90 and a rug costs $25".
fn have_own_subjects(problem: &Problem, amounts: &[Slot]) -> bool {
    let distinct = |back: usize| {
        let words = amounts.iter().filter_map(|slot| problem.before(*slot).nth(back));
        words
            .filter(|word| back == 0 || !word.is(Cue::Filler))
            .map(|word| word.stem)
            .collect::<BTreeSet<_>>()
            .len()
    };
    distinct(0) == 1 && distinct(1) == amounts.len()
}

/// "The most profitable", of a table that has only income and costs; "more unsold seats", of one
/// that has the seats and those sold.
fn compares_what_is_not_stated(problem: &Problem, question: &Question) -> bool {
    let compares =
        |word: &Word| word.cues.has_any(&[Cue::Largest, Cue::Smallest, Cue::Comparative]);
    let is_telling = |word: &&Word| {
        !word.is(Cue::Filler) && !compares(word) && !word.is_one_of(&["value", "figure"])
    };
    let measure: Vec<&Word> = question
        .words
        .iter()
        .skip_while(|word| !compares(word))
        .skip(1)
        .take_while(|word| word.mention.is_none() && word.text != "than")
        .filter(is_telling)
        .collect();
    // In "which cost the most" the measure comes first, and must head a column.
    let is_adverb = |two: &[Word]| {
        two[0].is_one_of(&["most", "least"]) && two[1].is(Cue::Filler) && two[1].text != "of"
    };
    let ends = question.words.last().is_some_and(|word| word.is_one_of(&["most", "least"]));
    if ends || question.words.windows(2).any(is_adverb) {
        let heads = |word: &Word| {
            let mut cells = problem.slots().map(|slot| problem.place(slot));
            cells
                .any(|at| at.cell.is_some() && at.nearby.iter().any(|(stem, _)| *stem == word.stem))
        };
        return !question.words.iter().take_while(|word| !compares(word)).any(heads);
    }
    let stated = || problem.words().take(problem.words().count() - question.words.len());
    let is_stated = |word: &&Word| stated().any(|own| own.stem == word.stem);
    // "Added the most revenue" is a change between two columns.
    let mut before = question.words.iter().take_while(|word| !compares(word));
    let has_own_verb = !measure.is_empty()
        && before
            .any(|word| word.text.ends_with("ed") && !word.is(Cue::Filler) && !is_stated(&word));
    has_own_verb || measure.first().is_some_and(|first| !is_stated(first))
}

/// Whether the answer is among the labels of a table's rows, rather than of its columns.
fn names_row(problem: &Problem, answer: &Answer) -> bool {
    let chosen = answer.spans().join(" ").to_lowercase();
    problem.slots().any(|slot| {
        let label = &problem.locate(slot).0.words[problem.place(slot).label.clone()];
        !label.is_empty() && label.iter().all(|word| chosen.contains(&word.text))
    })
}

/// That the amounts of each group keep their order.
fn orders(
    problem: &Problem,
    amounts: &[Slot],
    group: impl Fn(Slot) -> Option<usize>,
) -> Vec<Condition> {
    let mut groups = BTreeMap::<_, Vec<Slot>>::new();
    for (key, slot) in amounts.iter().filter_map(|slot| Some((group(*slot)?, *slot))) {
        groups.entry(key).or_default().push(slot);
    }
    groups.values().map(|slots| problem.order(slots)).collect()
}
