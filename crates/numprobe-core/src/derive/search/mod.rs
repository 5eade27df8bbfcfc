//! Finds the programs that give a number answer and fit the question.
//!
//! Each program is weighed by how likely it was before the answer was known: its operator against
//! the question's words, its operands against their units and surroundings. The best must clearly
//! beat coincidence, and all that come near the best must later agree.

mod expect;
mod fit;
mod programs;
mod steps;
mod target;

pub(super) use fit::Fit;

use self::expect::Expectation;
use self::programs::Search;
use self::target::{Hit, Target};
use super::program::{Program, Slot};
use super::question::Question;
use super::scene::{Genre, Scene};

use super::text::{Cue, Gap};
use crate::number::Number;
use crate::perturb::{Operation, Refusal};
use crate::tag::Kind;

/// The search tries every pair, so this bounds its steps.
pub(super) const MOST_MENTIONS: usize = 1000;
/// A program is a rival of the best one unless that is this many times as likely.
const MARGIN: f64 = 12.0;
/// If some other program was this many times as likely, the gold is taken for a slip of whoever
/// wrote it: the wrong operand, or a sum for a difference.
const SLIP: f64 = 60.0;

/// The programs that may be the true one, the likeliest first, and that one's operation.
pub(super) fn explain(
    scene: &mut Scene,
    question: &Question,
    fit: &Fit,
    gold: &Number,
    has_threshold: bool,
) -> Result<(Vec<Program>, Operation), Refusal> {
    // A number that may as well be a constant of the story stays, and is right either way.
    scene.pin_where(|scene, slot| scene.implied.contains(&scene.mention(slot).value));
    let expect = Expectation::new(scene, question, fit, gold, has_threshold);
    let coincidence = target::coincidence(gold);
    let unexplained = expect.unexplained * coincidence;
    let target = Target::new(scene, question, gold, unexplained / MARGIN / MARGIN);
    let target = Search::new(scene, question, fit, &expect, target).run();
    if target.is_swamped() {
        return Err(Refusal::SearchLimit);
    }
    let Target { mut hits, favourite, .. } = target;
    if scene.genre == Genre::Story {
        // "Dozen" and "half" multiply. They are no terms.
        let has_factor = |hit: &Hit| hit.program.slots().any(|slot| scene.is_factor(slot));
        hits.retain(|hit| hit.program.scales() || !has_factor(hit));
    }
    if expect.independent > 0.0 {
        let (program, weight) = (Program::constant(gold.clone()), expect.independent * coincidence);
        hits.push(Hit { program, operation: Operation::Independent, weight });
    }
    hits.sort_by(|a, b| b.weight.total_cmp(&a.weight));
    let (best, others) = hits.split_first().ok_or(Refusal::NoDerivation)?;
    let agreeing = hits.iter().filter(|hit| is_same(scene, hit, best));
    let support: f64 = agreeing.map(|hit| hit.weight).sum();
    if support < support_needed(scene, best, unexplained, favourite) {
        return Err(Refusal::NoDerivation);
    }
    // A second way to a long answer is no chance: the text's numbers add up, and either may be meant.
    let is_long = scene.genre == Genre::Prose && coincidence < 5e-4;
    let least = (support / MARGIN).min(if is_long { unexplained * 3.0 } else { f64::MAX });
    let kept =
        [best].into_iter().chain(others.iter().filter(|hit| is_rival(scene, hit, best, least)));
    let stated = stated_result(scene, &best.program, gold);
    let programs: Vec<Program> = kept.map(|hit| hit.program.clone()).chain(stated).collect();
    let is_constant = |program: &Program| program.slots().next().is_none();
    if expect::may_be_tally(question, gold) && programs.iter().any(is_constant) {
        pin_tallies(scene, fit, &programs, gold);
    }
    if scene.genre == Genre::Story && best.program.scales() {
        // The 1 of "1 tree to 20 feet" is a factor that changes nothing, until it moves.
        let idle = steps::idle(scene, &best.program);
        scene.pin_where(|scene, slot| {
            idle.contains(&slot) && scene.mention(slot).value == Number::ONE
        });
    }
    Ok((programs, best.operation))
}

/// Whether `hit` has the `least` weight of a rival. In a word problem, a program that needs every
/// number gets the benefit of the doubt.
fn is_rival(scene: &Scene, hit: &Hit, best: &Hit, least: f64) -> bool {
    let uses_all = |hit: &Hit| steps::idle(scene, &hit.program).is_empty();
    let uses_one = || hit.program.slots().any(|slot| scene.mention(slot).value == Number::ONE);
    let is_fuller = scene.genre == Genre::Story && uses_all(hit) && !uses_all(best) && !uses_one();
    hit.weight >= if is_fuller { least / 4.0 } else { least }
}

/// The weight that the best program must have. `unexplained` is that of having no program at all,
/// and `favourite` that of the likeliest one, whatever it gives.
fn support_needed(scene: &Scene, best: &Hit, unexplained: f64, favourite: f64) -> f64 {
    let is_pair =
        matches!(best.operation, Operation::Copy | Operation::Sum | Operation::Difference)
            && best.program.slots().count() <= 2;
    // In longer prose the words say too little about the operands to be so strict.
    let is_long = scene.genre == Genre::Prose && scene.slots().len() > 6;
    let slip = if is_pair { favourite / if is_long { SLIP * SLIP } else { SLIP } } else { 0.0 };
    match scene.genre {
        Genre::Story if best.operation == Operation::Independent => 0.0,
        Genre::Story if steps::is_too_simple(scene, &best.program) => f64::INFINITY,
        Genre::Story => slip.max(unexplained),
        _ if stays(scene, best) => unexplained / 20.0,
        _ => slip.max(unexplained),
    }
}

fn stays(scene: &Scene, hit: &Hit) -> bool {
    hit.program.slots().all(|slot| !scene.moves[slot])
}

/// Programs over the same values are one explanation, as are all over numbers that stay.
fn is_same(scene: &Scene, one: &Hit, other: &Hit) -> bool {
    let values = |hit: &Hit| {
        let mut values: Vec<_> = hit
            .program
            .slots()
            .map(|slot| (&scene.mention(slot).value, scene.moves[slot]))
            .collect();
        values.sort_unstable();
        values
    };
    (stays(scene, one) && stays(scene, other))
        || (one.operation == other.operation && values(one) == values(other))
}

/// An answer that may be a count of things told one by one may also take in "two more" on the
/// way. Such small numbers stay, so that it holds either way.
fn pin_tallies(scene: &mut Scene, fit: &Fit, programs: &[Program], gold: &Number) {
    let is_operand =
        |slot: Slot| programs.iter().any(|program| program.slots().any(|used| used == slot));
    scene.pin_where(|scene, slot| {
        let mention = scene.mention(slot);
        let is_small = scene.is_small_count(slot)
            || (mention.kind == Kind::Cardinal && mention.value <= *gold);
        is_small && (fit.unit[slot] >= 0.0 || is_operand(slot))
    });
}

/// Where the text states the result beside its operands, it may as well have been copied. The
/// stated one is not recomputed, so the two may part.
pub(super) fn stated_result(scene: &Scene, program: &Program, gold: &Number) -> Option<Program> {
    let operands: Vec<Slot> = program.slots().collect();
    let is_telling = match scene.genre {
        Genre::Story => {
            scene.passage.words.iter().any(|word| word.is(Cue::Total) || word.gap == Gap::Colon)
        }
        _ => target::coincidence(gold) < 0.003,
    };
    if operands.len() < 2 || !is_telling {
        return None;
    }
    let is_beside =
        |slot: Slot, operand: Slot| match (scene.place(slot).cell, scene.place(operand).cell) {
            (Some(a), Some(b)) => a.row == b.row || a.column == b.column,
            (None, None) => slot.abs_diff(operand) <= operands.len() + 1,
            _ => false,
        };
    let is_operand = |slot: Slot| {
        operands.iter().any(|operand| scene.mention(*operand).value == scene.mention(slot).value)
    };
    let candidates = scene.passage_slots().filter(|slot| !is_operand(*slot));
    let mut candidates =
        candidates.filter(|slot| operands.iter().all(|operand| is_beside(*slot, *operand)));
    candidates.find_map(|slot| {
        let copies = [0, -scene.mention(slot).scale].map(|shift| scene.signed(slot, shift));
        copies.into_iter().find(|copy| scene.run(copy).as_ref() == Some(gold))
    })
}
