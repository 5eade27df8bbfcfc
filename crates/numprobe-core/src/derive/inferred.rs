//! Answers that no program computes, but that a reader may still work out from a text's amounts:
//! the trucks that a load needs, who passed, *doubled*. Kept as they are, they would go stale.

use super::comparison::stated_slots;
use super::{Derivation, Inquiry};
use crate::data::Answer;
use crate::program::{Operation, Slot};
use crate::text::{Asked, Cue, Gap, Genre, Problem, Stem, Text, Word};

/// An answer in more words than this is the text's own statement.
const LONGEST_LABEL: usize = 4;

impl Inquiry<'_> {
    /// For an answer that was found by search.
    pub(super) fn may_be_inferred(&self, answer: &Answer, derivation: &Derivation) -> bool {
        let (problem, question, values) = (self.problem, &self.question, &derivation.values);
        let operands: Vec<&Slot> = values.iter().flat_map(|value| &value.ruling.operands).collect();
        // One day's hire costs what a day does, until the numbers call for two.
        let copies_rate = derivation.operation == Operation::Copy
            && problem.genre != Genre::Story
            && operands.iter().any(|slot| is_rate_or_rule(problem, **slot));
        let is_computed = operands.len() > values.len()
            || (!copies_rate && operands.iter().any(|slot| problem.may_change(**slot)));
        if is_computed || problem.genre == Genre::Game {
            return false;
        }
        let invites_working = amounts(problem).any(|slot| is_rate_or_rule(problem, slot));
        if operands.is_empty() && !values.is_empty() {
            let is_between_events = question.asked == Asked::Time && question.has(Cue::Event);
            let has_bound = self.roles.thresholds.iter().any(|threshold| threshold.is_bound);
            return !is_between_events && (self.asks_ratio() || (invites_working && !has_bound));
        }
        let is_ordered = !derivation.compared.is_empty();
        let spans = answer.spans();
        let texts: Vec<Text> = spans.iter().map(|span| Text::new(span)).collect();
        let said: Vec<&Word> = texts.iter().flat_map(|text| telling(&text.words)).collect();
        let is_quoted = said.iter().any(|word| self.is_stated(word));
        if is_quoted && said.len() > LONGEST_LABEL * spans.len() {
            return false;
        }
        if self.asks_ratio() || said.iter().any(|word| self.relates(word)) {
            return true;
        }
        if invites_working {
            return match is_ordered {
                true => !self.asking().all(|word| self.is_stated(word)),
                false => !self.is_looked_up(&said),
            };
        }
        // `guard_choice` has kept a story's amounts in order.
        let is_guarded = is_ordered || question.compares() || problem.genre == Genre::Story;
        let is_date = matches!(answer, Answer::Date { .. });
        !is_guarded && !is_date && (!is_quoted || self.chooses_by_amounts(&said))
    }

    /// The words before the sentence that asks.
    fn statements(&self) -> [&[Word]; 2] {
        let words = &self.problem.question.words;
        [&self.problem.passage.words, &words[..words.len() - self.question.words.len()]]
    }

    fn is_stated(&self, word: &Word) -> bool {
        self.statements().into_iter().flatten().any(|own| own.stem == word.stem)
    }

    /// What the question says of its answer, without the *city* of "which city" or the unit of
    /// "in dollars".
    fn asking(&self) -> impl Iterator<Item = &Word> {
        let plain = [Cue::Filler, Cue::Event, Cue::Largest, Cue::Smallest, Cue::Comparative];
        let says_more = move |two: &&[Word]| {
            let is_unit =
                two[0].text == "in" && two[1].cues.has_any(&[Cue::MoneyUnit, Cue::MeasureUnit]);
            !(two[0].is_one_of(&["which", "what"]) || is_unit || two[1].cues.has_any(&plain))
        };
        self.question.words.windows(2).filter(says_more).map(|two| &two[1])
    }

    /// An order among amounts outlasts a perturbation, but no ratio does.
    fn relates(&self, word: &Word) -> bool {
        word.cues.has_any(&[Cue::Relation, Cue::Needing]) && !self.is_stated(word)
    }

    fn asks_ratio(&self) -> bool {
        let words = self.question.words;
        let is_stated = |two: &[Word]| {
            let mut pairs = self.statements().into_iter().flat_map(|words| words.windows(2));
            pairs.any(|own| own[0].stem == two[0].stem && own[1].stem == two[1].stem)
        };
        let is_rate = |two: &[Word]| {
            (two[0].text == "for" && two[1].is(Cue::Rate))
                || (two[0].text == "times" && two[1].text == "as")
                || (two[0].text == "per" && !is_stated(two))
        };
        words.iter().any(|word| self.relates(word)) || words.windows(2).any(is_rate)
    }

    /// Whether one sentence, or one row with its headings, has the answer and all that is asked.
    fn is_looked_up(&self, said: &[&Word]) -> bool {
        let runs_on = |_: &Word, next: &Word| !matches!(next.gap, Gap::Sentence | Gap::Line);
        let lines = || self.statements().into_iter().flat_map(|words| words.chunk_by(runs_on));
        let is_row = |line: &&[Word]| line.iter().any(|word| word.gap == Gap::Cell);
        let headings = lines().find(is_row).unwrap_or_default();
        lines().any(|line| {
            let headings = if is_row(&line) { headings } else { &[] };
            let has = |word: &Word| line.iter().chain(headings).any(|own| own.stem == word.stem);
            said.iter().all(|word| has(word)) && self.asking().all(has)
        })
    }

    /// Whether the answer stands beside one of several like amounts, and is asked for in a word that
    /// the passage does not use: "who won", of the votes that each took.
    fn chooses_by_amounts(&self, said: &[&Word]) -> bool {
        let (problem, question) = (self.problem, &self.question);
        let stems: Vec<Stem> = said.iter().map(|word| word.stem).collect();
        let is_beside = |slot: &Slot| {
            let near = problem.before(*slot).take(2).chain(problem.after(*slot).take(3));
            let label = &problem.locate(*slot).0.words[problem.place(*slot).label.clone()];
            near.chain(label).any(|word| stems.contains(&word.stem))
        };
        let are_alike = |one: Slot, other: Slot| {
            let is_bare = [one, other].iter().any(|slot| problem.nouns(*slot).is_empty());
            problem.sentence(one) == problem.sentence(other)
                && (is_bare || problem.share_unit(one, other))
        };
        let has_like = |one| amounts(problem).any(|other| other != one && are_alike(one, other));
        question.words.iter().any(|word| word.is_one_of(&["who", "whose", "which"]))
            && question.asked != Asked::Time
            && !self.asking().all(|word| word.is(Cue::Definite) || self.is_stated(word))
            && amounts(problem).filter(is_beside).any(has_like)
    }
}

fn telling(words: &[Word]) -> impl Iterator<Item = &Word> {
    words.iter().filter(|word| !word.is(Cue::Filler))
}

fn amounts(problem: &Problem) -> impl Iterator<Item = Slot> {
    stated_slots(problem).filter(|slot| problem.is_free(*slot) && !problem.may_be_told(*slot))
}

/// "Each truck carries 24 pallets", "350 tonnes a day", "a total of 75 is needed to pass".
fn is_rate_or_rule(problem: &Problem, slot: Slot) -> bool {
    const PACES: [&str; 6] = ["second", "minute", "hour", "day", "week", "month"];
    if !problem.is_free(slot) || problem.place(slot).cell.is_some() {
        return false;
    }
    let after: Vec<&Word> = problem.after(slot).take(5).collect();
    let is_pace = after.iter().take(2).any(|word| word.is_one_of(&["mph", "h", "knots"]))
        || problem.before(slot).take(3).any(|word| word.is(Cue::Recurring))
        || after.windows(2).any(|two| {
            two[0].is_one_of(&["a", "an", "per", "each", "every"]) && two[1].is_one_of(&PACES)
        });
    let says = |texts: &[&str]| problem.around(slot).any(|word| word.is_one_of(texts));
    let bounds = |word: &Word| word.cues.has_any(&[Cue::Threshold, Cue::Limit]);
    let is_bound =
        problem.passage_slots().contains(&slot) && problem.before(slot).take(2).any(bounds);
    let lays_down = says(&["each", "every"])
        || problem.around(slot).any(|word| word.is(Cue::Rule) && !word.capitalised)
        || (is_bound && says(&["is", "are"]));
    // A history or a census reports in the past tense, and its "over 500" only estimates.
    is_pace || (lays_down && !says(&["was", "were", "had"]))
}
