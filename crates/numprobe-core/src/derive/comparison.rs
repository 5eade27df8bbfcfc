//! The numbers that a question compares, and what must hold for its choice to stand.

use super::program::{Guard, Slot};
use super::question::{Asked, Question};
use super::scene::{Genre, Scene};
use super::search::Fit;
use super::text::Cue;
use crate::tag::Kind;

/// How much worse than the best a mention may fit and still be a candidate.
const SHORTFALL: f64 = 2.5;

/// The mentions among which a question chooses: "who threw the longest pass", "which city is larger".
pub(super) fn candidates(scene: &Scene, question: &Question, fit: &Fit) -> Vec<Slot> {
    let of_kind =
        |kind: Kind| scene.passage_slots().filter(move |slot| scene.mention(*slot).kind == kind);
    if scene.genre == Genre::Game {
        let is_named = |slot: &Slot| {
            let nouns = scene.nouns(*slot);
            nouns.iter().any(|noun| question.words.iter().any(|word| word.stem == noun.stem))
        };
        return match question.has(Cue::Length) || question.asked == Asked::Measure {
            true => of_kind(Kind::Quantity).collect(),
            false => of_kind(Kind::Cardinal).filter(is_named).collect(),
        };
    }
    let is_amount = |slot: &Slot| {
        let kind = scene.mention(*slot).kind;
        kind.is_movable() || kind == Kind::Percent
    };
    let closeness = |slot: Slot| fit.sides[0][slot].max(fit.sides[1][slot]);
    let amounts = || scene.passage_slots().filter(is_amount);
    let Some(best) = amounts().max_by(|a, b| closeness(*a).total_cmp(&closeness(*b))) else {
        return Vec::new();
    };
    let is_percent = |slot: Slot| scene.mention(slot).kind == Kind::Percent;
    let is_candidate = |slot: &Slot| {
        is_percent(*slot) == is_percent(best)
            && (closeness(best) - closeness(*slot) <= SHORTFALL || scene.share_unit(best, *slot))
    };
    amounts().filter(is_candidate).collect()
}

/// The like of each operand, which "the longest" or "the smallest" chose it from.
pub(super) fn peers(scene: &Scene, operands: &[Slot]) -> Vec<Slot> {
    let is_peer = |slot: &Slot| {
        operands.iter().any(|operand| {
            let in_line = scene.place(*slot).cell.zip(scene.place(*operand).cell);
            slot == operand
                || scene.share_unit(*slot, *operand)
                || in_line.is_some_and(|(a, b)| {
                    (a.row == b.row || a.column == b.column)
                        && scene.mention(*slot).kind.is_movable()
                })
        })
    };
    scene.passage_slots().filter(is_peer).collect()
}

pub(super) fn order(scene: &Scene, slots: &[Slot]) -> Guard {
    Guard::Order(slots.iter().map(|slot| scene.signed(*slot, 0)).collect())
}

/// Whether the things compared are themselves sums, differences or averages: "who kicked more
/// yards in total", "which year saw the larger rise".
pub(super) fn compares_results(scene: &Scene, question: &Question) -> bool {
    let ranks = question.cues.has_any(&[Cue::Largest, Cue::Smallest, Cue::Comparative]);
    let is_amount = |pair: &[super::text::Word]| {
        pair[0].is_one_of(&["more", "most", "fewer", "fewest", "less", "least"])
    };
    let sums_yards = scene.genre == Genre::Game
        && question.words.windows(2).any(is_amount)
        && question.words.iter().any(|word| word.is(Cue::MeasureUnit))
        && scene.question_slots().all(|slot| scene.mention(slot).kind != Kind::Quantity);
    let computed = question.words.iter().any(|word| {
        word.cues.has_any(&[Cue::Average, Cue::Ratio])
            || (word.is(Cue::Change) && !word.is(Cue::Pivot))
            || word.is_one_of(&["combined", "together", "altogether", "twice", "double", "half"])
                && scene.genre != Genre::Game
    });
    sums_yards || (ranks && computed)
}
