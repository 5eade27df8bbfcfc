//! What a solution may have done in the head, and what must stay on that account.

use super::readings::{Known, Reading};
use crate::program::{Condition, Operator, Program, Slot, Tree};
use crate::tag::Kind;
use crate::text::{Cue, Problem, Word};

/// A reading that scores this much less than a bare constant is not suspected behind it.
const SUSPECT: f64 = 4.0;

pub(super) const UNSTATED: &str = "unstated number";
pub(super) const SMALL_CONSTANT: &str = "small constant";
pub(super) const DOUBLED: &str = "number twice in a step";
pub(super) const REUSED: &str = "number used again";
pub(super) const UNUSED_WORD: &str = "unused operator word";
pub(super) const UNUSED: &str = "unused number";

/// Whether a reading with these oddities hides steps that no pin can make up for: it has a number
/// that comes from nowhere, or one that may come from a number or a word which it leaves out.
pub(super) fn hides_steps(oddities: &[&str]) -> bool {
    let has = |oddity| oddities.contains(&oddity);
    has(UNSTATED)
        || (has(UNUSED_WORD) && has(REUSED))
        || (has(UNUSED) && (has(SMALL_CONSTANT) || has(DOUBLED)))
}

/// The mentions from which a number that is taken for a constant, though nothing calls for it, may
/// have been worked out in the head.
pub(super) fn suspects(options: &[Reading], chosen: &Reading) -> Vec<Slot> {
    let is_unexplained = matches!(&chosen.tree, Tree::Leaf(Known::Constant { value, slot: None, implied: None }) if *value > 2.into());
    let likely = options
        .iter()
        .filter(|other| is_unexplained && other.score.total > chosen.score.total - SUSPECT);
    let slot =
        |known: &Known| if let Known::Mention { slot, .. } = known { Some(*slot) } else { None };
    likely.flat_map(|other| other.tree.leaves().filter_map(slot)).collect()
}

/// A mention that is used more often than it is stated, where the same number may come from a word
/// (the 5 of *weekdays*) or from clock times that no step takes. `classes` has each use.
pub(super) fn overused(
    problem: &Problem,
    (options, chosen): (&[Reading], &Reading),
    classes: &[Slot],
) -> Option<Slot> {
    let Tree::Leaf(Known::Mention { slot, .. }) = chosen.tree else { return None };
    let count = |all: &[Slot]| all.iter().filter(|class| **class == problem.class[slot]).count();
    let is_implied = |other: &Reading| {
        matches!(other.tree, Tree::Leaf(Known::Constant { implied: Some(_), .. }))
    };
    let is_idle_clock = |other: Slot| {
        let mention = problem.mention(other);
        mention.kind == Kind::Time
            && mention.period.is_none()
            && !classes.contains(&problem.class[other])
    };
    let may_be_from_clocks = problem.mention(slot).kind == Kind::Time
        && problem.slots().filter(|other| is_idle_clock(*other)).count() > 1;
    let has_other_source = options.iter().any(is_implied) || may_be_from_clocks;
    (count(classes) > count(&problem.class) && has_other_source).then_some(slot)
}

/// An unused number may state a step's result, or be a limit: "orders over $50 ship free". `used`
/// are the answer's operands.
pub(super) fn limits(
    problem: &Problem,
    slot: Slot,
    (steps, used): (&[Program], &[Slot]),
) -> Vec<Condition> {
    if !problem.mention(slot).kind.is_movable() {
        return Vec::new();
    }
    let after: Vec<&Word> = problem.after(slot).take(3).collect();
    let is_open_ended = after
        .windows(2)
        .any(|two| two[0].text == "or" && two[1].cues.has_any(&[Cue::Above, Cue::Below]));
    let is_marked =
        problem.before(slot).take(2).any(|word| word.is(Cue::Threshold) || word.is(Cue::Limit));
    let is_limit = problem.sizes[slot] > 1.0 && (is_marked || is_open_ended);
    let is_bound = |step: &&Program| {
        is_limit
            || (!problem.is_small_count(slot)
                && problem.run(step).as_ref() == Some(&problem.magnitudes[slot]))
    };
    let is_like = |other: &&Slot| {
        let is_bare = [slot, **other].iter().any(|at| problem.nouns(*at).is_empty());
        let is_same_kind = problem.mention(slot).kind == problem.mention(**other).kind;
        is_limit && (problem.share_unit(slot, **other) || (is_bare && is_same_kind))
    };
    let amounts = used.iter().filter(is_like).map(|other| Program::operand(*other, 0));
    let against = |other| Condition::Order(vec![Program::operand(slot, 0), other]);
    steps.iter().filter(is_bound).cloned().chain(amounts).map(against).collect()
}

/// What is left after "each gets 8", where the 8 is a division done in the head, stays less than
/// the divisor.
pub(super) fn remainder(problem: &Problem, program: &Program) -> Option<Condition> {
    let Tree::Step(Operator::Subtract, _, taken) = program else { return None };
    let Tree::Step(Operator::Multiply, left, right) = &**taken else { return None };
    let is_unseen = |factor: &Program| factor.slots().count() < factor.leaves().count();
    let divisor = match [left, right].map(|factor| is_unseen(factor)) {
        [true, false] => right,
        [false, true] => left,
        _ => return None,
    };
    let mut pairs = problem.words().zip(problem.words().skip(1));
    let is_asked = pairs.any(|(word, next)| {
        (word.text == "left" && next.text == "over") || next.is_one_of(&["remainder", "leftover"])
    });
    (is_asked && problem.run(program) < problem.run(divisor))
        .then(|| Condition::Order(vec![program.clone(), (**divisor).clone()]))
}
