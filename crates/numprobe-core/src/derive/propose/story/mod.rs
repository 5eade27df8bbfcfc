//! Searches a word problem for the programs of several steps that give its answer.
//!
//! The features named `story:` say how likely each program is without the answer. Those named
//! `solved:` then weigh the programs that give it against a coincidence.

mod beam;
mod context;
mod node;
mod parts;

use self::beam::{Beam, Root};
use self::parts::Parts;
use super::{Candidate, Proposal, Source, coincidence, is_rounded_to, slip};
use crate::derive::weights::{Score, Weights, count_name, softmax};
use crate::number::Number;
use crate::program::{Condition, Operation, Operator, Program, Round, Slot, Tree};
use crate::tag::Kind;
use crate::text::{Cue, Gap, Genre, Problem, Question, Reason};

/// The search tries every subset of the numbers.
const MOST_NUMBERS: usize = 8;
/// In words.
const LONGEST_PLAIN: usize = 48;
/// What it costs a sum that the question asks for a difference, and the other way round.
const AGAINST_THE_QUESTION: f64 = 4.0;
const MOST_CANDIDATES: usize = 30;
/// How many of the programs that miss the answer are kept for fitting.
const MOST_MISSES: usize = 150;

/// How many pairs of partial programs the search combines.
#[derive(Clone, Copy)]
pub(in crate::derive) enum Effort {
    Full = 8_000,
    /// Enough for the likeliest short programs, which may challenge a given derivation.
    Glance = 60,
}

pub(in crate::derive) struct Found<'w> {
    pub(in crate::derive) proposal: Proposal<'w>,
    /// For fitting: the scores of all parts, and the parts of each candidate and then of each miss.
    pub(in crate::derive) parts: (Vec<Score<'w>>, Vec<Vec<usize>>),
}

/// The numbers to compute with, or `None` where the item is no word problem within reach.
pub(in crate::derive) fn numbers(problem: &Problem) -> Option<Vec<Slot>> {
    let is_new = |slot: &Slot| {
        let refers_back =
            || problem.before(*slot).next().is_some_and(|word| word.is(Cue::Definite));
        problem.mention(*slot).kind != Kind::Ordinal
            && problem.place(*slot).pin != Some(Reason::Precision)
            && (problem.class[*slot] == *slot || !refers_back())
    };
    let slots: Vec<Slot> = problem.slots().filter(is_new).collect();
    (problem.genre == Genre::Story && (1..=MOST_NUMBERS).contains(&slots.len())).then_some(slots)
}

/// The shortest stories are seldom more than a step or two, and are weighed apart.
pub(in crate::derive) fn is_plain(problem: &Problem, slots: &[Slot]) -> bool {
    let multiplies =
        problem.says(Cue::Multiple) || problem.words().any(|word| word.text == "times");
    let is_share = |slot: &Slot| {
        problem.mention(*slot).figure_span.is_none() || problem.mention(*slot).kind == Kind::Percent
    };
    !multiplies && !slots.iter().any(is_share) && problem.words().count() <= LONGEST_PLAIN
}

pub(in crate::derive) fn propose<'w>(
    problem: &Problem,
    question: &Question,
    (slots, effort): (&[Slot], Effort),
    gold: &Number,
    weights: &'w Weights,
) -> Found<'w> {
    let mut beam = Beam::new(Parts::new(problem, question, slots, weights), gold);
    let (hits, misses) = beam.run(effort as usize);
    let chances = softmax(hits.iter().chain(&misses).map(|root| root.score));
    let favourite = chances.iter().copied().fold(f64::MIN_POSITIVE, f64::max);

    let model = if is_plain(problem, slots) { "solved plain" } else { "solved" };
    let (mut candidates, mut options) = (Vec::new(), Vec::new());
    for (root, chance) in hits.iter().zip(&chances).take(MOST_CANDIDATES) {
        let program = beam.program(root);
        let Some(is_rounded) = is_rounded_to(problem, &program, gold) else { continue };
        // Among so many programs, one rounds to any short answer.
        if is_rounded && gold.decimals() < Some(2) && !problem.says(Cue::Rounded) {
            continue;
        }
        let mut score = weights.score();
        score.total -= AGAINST_THE_QUESTION * f64::from(goes_against(question, &program));
        score.add_prior(&[model, "prior"], chance.max(f64::MIN_POSITIVE).ln());
        score.add(&[model, "behind the favourite"], (favourite / chance).ln().min(6.0));
        score.total -= slip(favourite / chance) * f64::from(root.steps <= 1);
        score.mark_if(is_rounded, &[model, "rounded"]);
        let idle = weigh(problem, (slots, model), &program, root, &mut score);
        let overlaps = |are_idle| {
            beam.contexts()
                .iter()
                .filter(|number| idle.contains(&number.slot) == are_idle)
                .map(|number| number.overlap)
                .collect::<Vec<_>>()
        };
        if let (Some(used), Some(left)) = (
            overlaps(false).into_iter().reduce(f64::min),
            overlaps(true).into_iter().reduce(f64::max),
        ) {
            score.add(
                &[model, "operands are more like the question"],
                (used - left).clamp(-1.0, 1.0),
            );
        }
        let mut candidate = Candidate::new(program, Source::Search, score);
        // The 1 of "1 tree to 20 feet" is a factor that changes nothing, until it moves.
        let ones = idle.into_iter().filter(|slot| problem.sizes[*slot] == 1.0);
        candidate.pins.extend(Reason::Rival.pins(ones));
        candidate.conditions.extend(left_from_groups(problem, question, &candidate.program));
        candidates.push(candidate);
        options.push(beam.parts_of(root));
    }
    favour_rounding_up(question, slots, &mut candidates);
    options.extend(misses.iter().take(MOST_MISSES).map(|root| beam.parts_of(root)));

    let mut doubt = weights.score();
    doubt.mark(&[model, "doubt", "numbers", count_name(slots.len(), 6)]);
    doubt.add_prior(&[model, "doubt", "coincidence"], coincidence(gold));
    doubt.add(&[model, "doubt", "words"], (problem.words().count() as f64 / 30.0).ln());
    let sentences = problem.words().filter(|word| word.gap >= Gap::Sentence).count();
    doubt.add(&[model, "doubt", "sentences"], (sentences.max(1) as f64 / 3.0).ln());
    doubt.add(&[model, "doubt", "constants"], (problem.implied.len() as f64).ln_1p());
    doubt.add(&[model, "doubt", "favourite"], favourite.ln());
    let says = |texts: &[&str]| problem.words().any(|word| word.is_one_of(texts));
    let relates = problem.says(Cue::Multiple) || says(&["than", "times"]);
    let states_total = problem
        .words()
        .take(problem.words().count() - question.words.len())
        .any(|word| word.is(Cue::Total));
    for (holds, name) in [
        (problem.says(Cue::Multiple), "twice"),
        (relates, "relates amounts"),
        (relates && states_total, "may need algebra"),
        (says(&["old", "older", "age", "ages", "younger"]), "ages"),
        (says(&["if"]), "if"),
        (slots.iter().any(|slot| problem.class[*slot] != *slot), "equal numbers"),
        (slots.iter().any(|slot| problem.mention(*slot).figure_span.is_none()), "fraction"),
    ] {
        doubt.mark_if(holds, &[model, "doubt", name]);
    }
    Found { proposal: Proposal { candidates, doubt }, parts: (beam.into_scores(), options) }
}

/// Adds what the program's shape says, and returns the numbers that it leaves idle.
fn weigh(
    problem: &Problem,
    (slots, model): (&[Slot], &str),
    program: &Program,
    root: &Root,
    score: &mut Score,
) -> Vec<Slot> {
    let used: Vec<Slot> = program.slots().map(|slot| problem.class[slot]).collect();
    let is_idle = |slot: &Slot| !used.contains(&problem.class[*slot]);
    let idle: Vec<Slot> = slots.iter().copied().filter(is_idle).collect();
    let sort = if program.scales() { "scaling" } else { "adding" };
    score.mark_if(matches!(program, Tree::Round(..)), &[model, "rounds up or down"]);
    let is_one = |part: &&Program| {
        matches!(part, Tree::Step(..)) && part.estimate(&|slot| problem.sizes[slot]) == Some(1.0)
    };
    score.mark_if(program.parts().iter().any(is_one), &[model, "a step gives 1"]);
    score.mark(&[model, "steps", count_name(root.steps, 5)]);
    score.mark(&[model, sort, "idle", count_name(idle.len(), 3)]);
    let is_operator = |slot: &Slot| {
        problem.mention(*slot).kind == Kind::Percent || problem.mention(*slot).figure_span.is_none()
    };
    score.mark_if(idle.iter().any(is_operator), &[model, "idle fraction"]);
    let extras = program.leaves().count() - (slots.len() - idle.len()).min(used.len());
    score.mark(&[model, "constants and repeats", count_name(extras, 3)]);
    score.mark_if(used.iter().any(|slot| problem.sizes[*slot] == 1.0), &[model, "uses a 1"]);
    idle
}

/// The buses that are needed are rounded up. That is too rare for the fit to learn, so another
/// program that gives the answer by chance would win. The two must agree.
fn favour_rounding_up(question: &Question, slots: &[Slot], candidates: &mut [Candidate]) {
    if question.asks_difference() || !question.has(Cue::Needing) {
        return;
    }
    let best = candidates.iter().map(|one| one.score.total).fold(f64::MIN, f64::max);
    let rounds_up = |one: &&mut Candidate| {
        matches!(one.program, Tree::Round(Round::Up, _))
            && one.program.leaves().count() == slots.len()
            && slots.iter().all(|slot| one.program.slots().any(|used| used == *slot))
    };
    if let Some(Candidate { score, .. }) = candidates.iter_mut().find(rounds_up) {
        score.total = score.total.max(best - 1.0);
    }
}

/// What is left of 20 eggs in cartons of 12 is 20 − 12 only while they fill as many cartons.
fn left_from_groups(
    problem: &Problem,
    question: &Question,
    program: &Program,
) -> Option<Condition> {
    let Tree::Step(Operator::Subtract, _, taken) = program else { return None };
    let slot = taken.slots().next().filter(|first| taken.slots().all(|slot| slot == *first))?;
    let group = Program::operand(slot, 0);
    let before: Vec<_> = problem.before(slot).take(2).map(|word| word.text.as_str()).collect();
    let fills = problem
        .words()
        .zip(problem.words().skip(1))
        .any(|(word, next)| word.text == "as" && next.text == "many");
    let has_groups = fills
        || problem.around(slot).any(|word| word.is(Cue::Rate))
        || matches!(before[..], ["of", groups] | [groups, "into"] if groups.ends_with('s'));
    (has_groups && question.has(Cue::Remainder) && problem.run(program) < problem.run(&group))
        .then(|| Condition::Order(vec![program.clone(), group]))
}

/// Whether one step is plainly not what the question asks for, so that the gold is a slip.
fn goes_against(question: &Question, program: &Program) -> bool {
    let says = |text| question.words.iter().any(|word| word.text == text);
    match Operation::of(program) {
        Operation::Sum => question.asks_difference() && says("than"),
        Operation::Difference => {
            question.has(Cue::Total)
                && says("and")
                && !question.asks_difference()
                && !question.has(Cue::Remainder)
        }
        _ => false,
    }
}
