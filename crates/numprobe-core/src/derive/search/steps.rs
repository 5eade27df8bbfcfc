//! Whether a program accounts for enough of a word problem to be believed.

use crate::derive::program::{Program, Slot, Term};
use crate::derive::scene::Scene;
use crate::derive::text::Cue;
use crate::number::Number;
use crate::tag::Kind;

/// The numbers of a word problem that `program` does not use.
pub(super) fn idle(scene: &Scene, program: &Program) -> Vec<Slot> {
    // A number that equals one of its constants is pinned, and may be the one meant.
    let is_meant = |slot: Slot, term: &Term| match term {
        Term::Operand { slot: used, .. } => *used == slot,
        Term::Constant(value) => *value == scene.mention(slot).value,
    };
    let is_idle = |slot: &Slot| !program.leaves().any(|term| is_meant(*slot, term));
    scene
        .slots()
        .filter(|slot| scene.mention(*slot).kind != Kind::Ordinal)
        .filter(is_idle)
        .collect()
}

/// Whether a word problem seems to take more steps than `program` does, which then gives the answer
/// by chance. One idle number is a distractor, but "twice" or "20%" hardly ever is.
pub(super) fn is_too_simple(scene: &Scene, program: &Program) -> bool {
    let idle = idle(scene, program);
    let is_operator = |slot: &Slot| {
        let mention = scene.mention(*slot);
        mention.kind == Kind::Percent
            || mention.figure_span.is_none()
            || scene.nouns(*slot).first().is_some_and(|noun| noun.text == "times")
    };
    let mut used: Vec<Slot> = program.slots().collect();
    used.sort_unstable();
    used.dedup();
    let has_extras = program.leaves().count() > used.len();
    let is_implied = |slot: &Slot| scene.implied.contains(&scene.mention(*slot).value);
    let is_odd = |slot: &Slot| scene.mention(*slot).value <= Number::ONE;
    let allowed = match (program.scales(), scene.says(Cue::Rate)) {
        (true, _) if scene.says(Cue::Average) => 3,
        (true, _) if has_extras || used.iter().any(is_odd) => 0,
        (true, _) => 1,
        (false, true) => 2,
        // A copy or a plain sum picks some of many like numbers.
        (false, false) => 3,
    };
    let picks_none = used.iter().all(|slot| scene.mention(*slot).kind == Kind::Percent);
    idle.len() > allowed
        || (idle.iter().any(is_operator) && !picks_none)
        || (scene.says(Cue::Multiple) && !has_extras && !used.iter().any(is_implied))
}
