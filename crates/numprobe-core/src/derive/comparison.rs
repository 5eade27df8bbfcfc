//! The numbers that a question compares, and what must hold for its choice to stand.

use std::ops::Range;

use super::{Derivation, Inquiry};
use crate::derive::propose::search::Fit;
use crate::derive::roles::Threshold;
use crate::program::{Aggregate, Condition, Operation, Program, Slot, Tree};
use crate::tag::Kind;
use crate::text::{Asked, Cue, Gap, Genre, Pick, Problem, Question, Reason};

/// How much worse than the best a mention may fit and still be a candidate.
const SHORTFALL: f64 = 3.0;

impl Inquiry<'_> {
    /// Adds what the question compares: the numbers around a threshold, those from which "the
    /// longest" picks an operand, or those between which an answer in words chooses.
    pub(super) fn add_comparisons(
        &self,
        is_computed: bool,
        is_given: bool,
        derivation: &mut Derivation,
    ) {
        let (problem, question) = (self.problem, &self.question);
        // A program that compares by itself needs no more.
        if derivation.values.iter().any(|value| {
            value.ruling.program().parts().iter().any(|part| matches!(part, Tree::Over(..)))
        }) {
            return;
        }
        let amounts: Vec<Slot> =
            derivation.operands().filter(|slot| problem.may_change(*slot)).collect();
        let mut bounded = Vec::new();
        for threshold in &self.roles.thresholds {
            let slots = self.bound(threshold, is_computed, &mut derivation.conditions);
            let is_held = derivation.pins.iter().any(|pin| pin.slot == threshold.slot);
            // "How many 1-yard runs" compares as much as "how many runs over 1 yard" does.
            if problem.is_free(threshold.slot) && !is_held && (threshold.is_bound || is_computed) {
                bounded.extend(slots);
            }
        }
        let is_story = problem.genre == Genre::Story;
        let asks_range = (is_story || derivation.operation == Operation::Difference)
            && question.words.iter().any(|word| word.text == "range");
        if !amounts.is_empty()
            && (question.picks_by_size() || asks_range)
            && !(is_given && is_story)
        {
            derivation.conditions.push(problem.order(&peers(problem, question, &amounts)));
            if derivation.operation == Operation::Copy {
                derivation.operation = Operation::Extreme;
                self.pick_again(derivation);
            }
        } else if amounts.is_empty() && !bounded.is_empty() {
            derivation.compared = bounded;
            derivation.operation =
                if is_computed { Operation::Count } else { Operation::Comparison };
        } else if !is_computed && question.compares() {
            let compared = candidates(problem, question, self.fit());
            // "Two ships" may be set against ships that are named one by one, a rank against an ordinal.
            let is_rank = question.words.iter().any(|word| word.text.starts_with("rank"));
            let told =
                compared.iter().copied().filter(|slot| is_rank || problem.may_be_told(*slot));
            derivation.pins.extend(Reason::Listed.pins(told));
            derivation.conditions.extend(conditions(problem, question, &compared));
            if amounts.is_empty() && !compared.is_empty() {
                derivation.operation = Operation::Comparison;
            }
            derivation.compared = compared;
        }
    }

    /// Keeps a threshold where it is among the numbers that it may bound, and returns them all.
    fn bound(
        &self,
        threshold: &Threshold,
        is_computed: bool,
        kept: &mut Vec<Condition>,
    ) -> Vec<Slot> {
        let problem = self.problem;
        let mut slots = vec![threshold.slot];
        if threshold.lines.is_empty() {
            slots.extend(&threshold.compared);
            match is_computed {
                true => kept.push(problem.order(&slots)),
                false => kept.extend(conditions(problem, &self.question, &slots)),
            }
            return slots;
        }
        let fits = &self.fit().whole.by_words;
        let fit =
            |slots: &[Slot]| slots.iter().map(|slot| fits[*slot]).sum::<f64>() / slots.len() as f64;
        let best = threshold.lines.iter().map(|line| fit(&line.slots)).fold(f64::MIN, f64::max);
        for line in threshold.lines.iter().filter(|line| best - fit(&line.slots) <= SHORTFALL) {
            for cell in &line.slots {
                let pair =
                    [Program::operand(threshold.slot, line.shift), Program::operand(*cell, 0)];
                kept.push(Condition::Order(pair.to_vec()));
                slots.push(*cell);
            }
        }
        slots
    }

    /// Makes "the longest" a maximum over the mentions that fit the question as well as its copy.
    fn pick_again(&self, derivation: &mut Derivation) {
        let (problem, [value]) = (self.problem, &mut derivation.values[..]) else { return };
        let program = &mut value.ruling.rivals[0].program;
        let (Some(own), Some(Pick::Largest(0) | Pick::Smallest(0))) =
            (program.slots().next(), self.question.whole.pick)
        else {
            return;
        };
        let fits = &self.fit().whole.by_words;
        let mut like = peers(problem, &self.question, &[own]);
        like.retain(|slot| fits[*slot] >= fits[own] - 1.0);
        let all: Vec<Program> = like.iter().map(|slot| problem.signed(*slot, 0)).collect();
        let ends =
            [Aggregate::Largest(0), Aggregate::Smallest(0)].map(|end| Tree::Over(end, all.clone()));
        let gives = |pick: &Program| all.len() > 1 && problem.run(pick) == problem.run(program);
        if let Some(pick) = ends.into_iter().find(gives) {
            *program = pick;
        }
    }
}

/// The passage's numbers, with the question's where that tells the story or holds the table.
pub(super) fn stated_slots(problem: &Problem) -> Range<Slot> {
    match problem.genre == Genre::Story || problem.passage.words.is_empty() {
        true => problem.slots(),
        false => problem.passage_slots(),
    }
}

/// The mentions among which a question chooses: "who threw the longest pass", "which city is larger".
fn candidates(problem: &Problem, question: &Question, fit: &Fit) -> Vec<Slot> {
    let of_kind = |kind: Kind| {
        problem.passage_slots().filter(move |slot| problem.mention(*slot).kind == kind)
    };
    if problem.genre == Genre::Game {
        let is_named = |slot: &Slot| {
            let nouns = problem.nouns(*slot);
            nouns.iter().any(|noun| question.words.iter().any(|word| word.stem == noun.stem))
        };
        return match question.has(Cue::Length) || question.asked == Asked::Measure {
            true => of_kind(Kind::Quantity)
                .filter(|slot| !is_beside_the_plays(problem, question, *slot))
                .collect(),
            false => of_kind(Kind::Cardinal).filter(is_named).collect(),
        };
    }
    let is_amount = |slot: &Slot| {
        let kind = problem.mention(*slot).kind;
        kind.is_movable() || kind == Kind::Percent
    };
    let closeness = |slot: Slot| fit.sides[0].by_words[slot].max(fit.sides[1].by_words[slot]);
    if problem.genre == Genre::Story {
        return problem.slots().filter(|slot| problem.mention(*slot).kind.is_movable()).collect();
    }
    let amounts = || stated_slots(problem).filter(is_amount);
    let Some(best) = amounts().max_by(|a, b| closeness(*a).total_cmp(&closeness(*b))) else {
        return Vec::new();
    };
    let is_candidate = |slot: &Slot| {
        let is_listed = match problem.place(best).cell.zip(problem.place(*slot).cell) {
            Some((a, b)) => a.row == b.row,
            None => problem.genre != Genre::Table && problem.share_unit(best, *slot),
        };
        closeness(best) - closeness(*slot) <= SHORTFALL || is_listed
    };
    amounts().filter(is_candidate).collect()
}

/// A drive or a yard line, where the question is about kicks, passes, runs or touchdowns.
fn is_beside_the_plays(problem: &Problem, question: &Question, slot: Slot) -> bool {
    let asked = question.whole.play;
    let (told, names_play) =
        (problem.place(slot).play, asked.field_goal || asked.touchdown || asked.has_manner());
    let is_drive = told.no_play && !(told.field_goal || told.has_manner());
    names_play
        && !asked.no_play
        && is_drive
        && !(told.touchdown && asked.touchdown && !asked.has_manner())
}

/// The like of each operand, which "the longest" or "the smallest" chose it from.
pub(super) fn peers(problem: &Problem, question: &Question, operands: &[Slot]) -> Vec<Slot> {
    let is_distance = |slot: Slot| {
        question.asked == Asked::Measure
            && problem.genre == Genre::Game
            && problem.mention(slot).kind == Kind::Quantity
    };
    // A list names its noun once: "Avon (57 hotels), Bray (40) and Cobh (12)".
    let is_listed = |slot: Slot, operand: Slot| {
        let [own, other] = [slot, operand].map(|at| problem.mention(at));
        let is_bare = |at: Slot| problem.nouns(at).is_empty();
        own.kind == other.kind
            && match problem.genre {
                Genre::Story => is_bare(slot) || is_bare(operand),
                Genre::Prose => {
                    is_bare(slot) && own.value.whole_digits() == other.value.whole_digits()
                }
                _ => false,
            }
    };
    let is_peer = |slot: &Slot| {
        operands.iter().any(|operand| {
            let in_line = problem.place(*slot).cell.zip(problem.place(*operand).cell);
            slot == operand
                || problem.share_unit(*slot, *operand)
                || is_distance(*slot)
                || is_listed(*slot, *operand)
                || in_line.is_some_and(|(a, b)| {
                    (a.row == b.row || a.column == b.column)
                        && problem.mention(*slot).kind.is_movable()
                })
        })
    };
    let is_meant =
        |slot: &Slot| operands.contains(slot) || !is_beside_the_plays(problem, question, *slot);
    stated_slots(problem).filter(is_peer).filter(is_meant).collect()
}

/// Whether the things compared are themselves sums, differences or averages: "who kicked more
/// yards in total", "which year saw the larger rise".
fn compares_results(problem: &Problem, question: &Question) -> bool {
    let says = |texts: &[&str]| question.words.iter().any(|word| word.is_one_of(texts));
    let sums_yards = problem.genre == Genre::Game
        && says(&["more", "most", "fewer", "fewest", "less", "least", "total"])
        && question.has(Cue::MeasureUnit)
        && problem.question_slots().all(|slot| problem.mention(slot).kind != Kind::Quantity);
    let is_computed = question.cues.has_any(&[Cue::Average, Cue::Ratio])
        || question.words.iter().any(|word| word.is(Cue::Change) && !word.is(Cue::Pivot))
        || says(&[
            "combined",
            "together",
            "altogether",
            "twice",
            "double",
            "incomplete",
            "incompletions",
        ]);
    sums_yards
        || is_computed
        || (matches!(problem.genre, Genre::Story | Genre::Prose) && few_amounts_compute(problem))
}

/// Whether a text with few amounts gives rates, measures in different units, or two amounts of one
/// owner in a sentence of their own.
fn few_amounts_compute(problem: &Problem) -> bool {
    const FEW: usize = 6;
    let amounts: Vec<Slot> =
        stated_slots(problem).filter(|slot| problem.mention(*slot).kind.is_movable()).collect();
    let is_measure = |slot: Slot| problem.mention(slot).kind == Kind::Quantity;
    let computes = |pair: &[Slot]| match problem.share_unit(pair[0], pair[1]) {
        true => is_added_to_one(problem, pair[1], &amounts) && amounts.len() > 2,
        false => is_measure(pair[0]) && is_measure(pair[1]),
    };
    let has_rates = problem.says(Cue::Rate) && amounts.len() > 2;
    (problem.genre == Genre::Story || amounts.len() <= FEW)
        && (has_rates || amounts.windows(2).any(computes))
}

/// The second of a sentence's `amounts`, after *and*: "$30 in spring and $20 in autumn".
fn is_added_to_one(problem: &Problem, slot: Slot, amounts: &[Slot]) -> bool {
    let (text, index) = problem.locate(slot);
    let mut before = text.before(index, Gap::Sentence);
    let is_joined = before.next().is_some_and(|word| word.is_one_of(&["and", "plus", "then"]));
    let earlier = before.filter_map(|word| word.mention).map(|at| at + slot - index);
    is_joined && earlier.filter(|slot| amounts.contains(slot)).count() == 1
}

/// What must hold for a choice among `candidates` to stand.
fn conditions(problem: &Problem, question: &Question, candidates: &[Slot]) -> Vec<Condition> {
    let is_sum = |two: &[Slot]| {
        problem.genre == Genre::Prose
            && problem.is_free(two[1])
            && problem.share_unit(two[0], two[1])
            && is_added_to_one(problem, two[1], candidates)
    };
    let has_sum = candidates.len() > 2 && candidates.windows(2).any(is_sum);
    let proportions = (has_sum || compares_results(problem, question))
        .then(|| Condition::Proportions(candidates.to_vec()));
    // Amounts are compared with amounts, and percentages with percentages.
    let (shares, amounts): (Vec<Slot>, Vec<Slot>) =
        candidates.iter().partition(|slot| problem.mention(**slot).kind == Kind::Percent);
    [problem.order(&amounts), problem.order(&shares)].into_iter().chain(proportions).collect()
}
