//! Which of a question's numbers move: one that repeats the passage's moves with it, a threshold
//! moves with what it is compared to, and any other stays.

use super::program::Slot;
use super::scene::{Genre, Scene};
use super::text::{Cue, Gap};
use crate::tag::Kind;

/// A number in the question that others are compared to: "longer than 40 yards".
pub(super) struct Threshold {
    pub(super) slot: Slot,
    pub(super) compared: Vec<Slot>,
    /// Whether it bounds them, rather than naming one of them: "the 40-yard pass".
    pub(super) is_bound: bool,
}

/// The roles of the question's numbers.
#[derive(Default)]
pub(super) struct Roles {
    pub(super) thresholds: Vec<Threshold>,
    /// Numbers that the passage does not state, yet that may follow from it: "who gained 135
    /// yards in all". The question would be false once the passage moves.
    pub(super) unexplained: Vec<Slot>,
}

pub(super) fn settle(scene: &mut Scene) -> Roles {
    let mut roles = Roles::default();
    for slot in scene.question_slots() {
        // A story's numbers are operands, unless its question sets a bound on the passage's.
        if scene.genre == Genre::Story
            && (scene.passage.mentions.is_empty() || !is_threshold(scene, slot))
        {
            continue;
        }
        let twins = twins(scene, slot);
        let is_bound = is_threshold(scene, slot);
        let is_amount = scene.mention(slot).kind.is_movable();
        let is_margin = scene
            .question
            .after(scene.locate(slot).1, Gap::Comma)
            .take(2)
            .any(|word| word.is(Cue::Comparative));
        let is_foreign = twins.is_empty() && !scene.is_small_count(slot);
        if is_amount && scene.moves[slot] && !is_bound && (is_foreign || is_margin) {
            roles.unexplained.push(slot);
        }
        if is_amount && (is_bound || scene.mention(slot).kind == Kind::Quantity) {
            let compared = compared(scene, slot);
            // "More than 2 touchdowns" is compared to plays that are told, not numbered.
            let is_told =
                scene.genre == Genre::Game || compared.iter().all(|at| scene.is_small_count(*at));
            if scene.is_small_count(slot) && is_told && !scene.nouns(slot).is_empty() {
                scene.pin(compared.iter().copied());
            }
            scene.moves[slot] &= compared.iter().any(|other| scene.moves[*other]);
            roles.thresholds.push(Threshold { slot, compared, is_bound });
        } else if twins.is_empty() {
            scene.moves[slot] &= !scene.is_small_count(slot);
        }
        if !scene.moves[slot] || twins.iter().any(|twin| !scene.moves[*twin]) {
            scene.pin(twins.into_iter().chain([slot]));
        }
    }
    roles
}

/// The passage's mentions that this one may repeat.
fn twins(scene: &Scene, slot: Slot) -> Vec<Slot> {
    let mention = scene.mention(slot);
    let equal = || {
        let same = |other: &Slot| scene.mention(*other).figure() == mention.figure();
        scene.passage_slots().filter(same)
    };
    let same_kind = |other: &Slot| scene.mention(*other).kind == mention.kind;
    let by_noun: Vec<_> = equal().filter(|other| scene.share_unit(slot, *other)).collect();
    let is_distinctive = mention.value.whole_digits() > 2
        || (scene.genre == Genre::Prose
            && mention.kind.is_movable()
            && !scene.is_small_count(slot));
    if !by_noun.is_empty() || mention.kind == Kind::Quantity {
        by_noun
    } else if is_distinctive && !equal().any(|other| same_kind(&other)) {
        // One of the two has been taken for the wrong kind, as a year for a count.
        equal().collect()
    } else if is_threshold(scene, slot) || (scene.is_small_count(slot) && !scene.moves[slot]) {
        Vec::new()
    } else {
        equal().filter(same_kind).collect()
    }
}

fn is_threshold(scene: &Scene, slot: Slot) -> bool {
    let (text, index) = scene.locate(slot);
    let before = || text.before(index, Gap::Comma);
    let after: Vec<_> = text.after(index, Gap::Comma).take(4).collect();
    before().take(2).any(|word| word.is(Cue::Threshold))
        || before().take(5).any(|word| word.text == "between")
        || after.windows(2).any(|pair| pair[0].text == "or" && pair[1].mention.is_none())
        || after.first().is_some_and(|word| word.text == "plus")
        || text.source[text.mentions[index].span.end..].starts_with('+')
}

fn compared(scene: &Scene, slot: Slot) -> Vec<Slot> {
    let movable = || scene.passage_slots().filter(|other| scene.mention(*other).kind.is_movable());
    let alike: Vec<_> = movable().filter(|other| scene.share_unit(slot, *other)).collect();
    let is_bare = scene.nouns(slot).is_empty();
    match scene.genre {
        Genre::Game if is_bare => {
            movable().filter(|other| scene.mention(*other).kind == Kind::Quantity).collect()
        }
        Genre::Game => alike,
        _ if scene.is_small_count(slot) && !is_bare => alike,
        // A list names its noun once at most, so any number of that size may be meant.
        _ => {
            let digits = scene.mention(slot).value.whole_digits();
            let is_near =
                |other: Slot| scene.mention(other).value.whole_digits().abs_diff(digits) <= 1;
            let is_meant =
                |other: &Slot| alike.contains(other) || (scene.moves[*other] && is_near(*other));
            movable().filter(is_meant).collect()
        }
    }
}
