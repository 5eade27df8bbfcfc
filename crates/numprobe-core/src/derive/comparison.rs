//! The numbers that a question compares, and what must hold for its choice to stand.

use super::program::{Guard, Slot};
use super::question::{Asked, Question};
use super::scene::{Genre, Scene};
use super::search::Fit;
use super::text::{Cue, Gap};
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
    if scene.genre == Genre::Story {
        return scene.slots().filter(|slot| scene.mention(*slot).kind.is_movable()).collect();
    }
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
pub(super) fn peers(scene: &Scene, question: &Question, operands: &[Slot]) -> Vec<Slot> {
    let is_distance = |slot: Slot| {
        question.asked == Asked::Measure
            && scene.genre == Genre::Game
            && scene.mention(slot).kind == Kind::Quantity
    };
    // A list names its noun once: "Avon (57 hotels), Bray (40) and Cobh (12)".
    let is_listed = |slot: Slot, operand: Slot| {
        scene.genre == Genre::Prose
            && scene.mention(slot).kind == scene.mention(operand).kind
            && scene.nouns(slot).is_empty()
            && scene.mention(slot).value.whole_digits()
                == scene.mention(operand).value.whole_digits()
    };
    let is_peer = |slot: &Slot| {
        operands.iter().any(|operand| {
            let in_line = scene.place(*slot).cell.zip(scene.place(*operand).cell);
            slot == operand
                || scene.share_unit(*slot, *operand)
                || is_distance(*slot)
                || is_listed(*slot, *operand)
                || in_line.is_some_and(|(a, b)| {
                    (a.row == b.row || a.column == b.column)
                        && scene.mention(*slot).kind.is_movable()
                })
        })
    };
    scene.passage_slots().filter(is_peer).collect()
}

/// Whether the things compared are themselves sums, differences or averages: "who kicked more
/// yards in total", "which year saw the larger rise".
fn compares_results(scene: &Scene, question: &Question) -> bool {
    let says = |texts: &[&str]| question.words.iter().any(|word| word.is_one_of(texts));
    let sums_yards = scene.genre == Genre::Game
        && says(&["more", "most", "fewer", "fewest", "less", "least", "total"])
        && question.has(Cue::MeasureUnit)
        && scene.question_slots().all(|slot| scene.mention(slot).kind != Kind::Quantity);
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
        || (matches!(scene.genre, Genre::Story | Genre::Prose) && few_amounts_compute(scene))
}

/// Whether a text with few amounts gives rates, measures in different units, or two amounts of one
/// owner in a sentence of their own.
fn few_amounts_compute(scene: &Scene) -> bool {
    const FEW: usize = 6;
    let amounts: Vec<Slot> =
        scene.passage_slots().filter(|slot| scene.mention(*slot).kind.is_movable()).collect();
    let is_measure = |slot: Slot| scene.mention(slot).kind == Kind::Quantity;
    let joins = |slot: Slot| {
        scene
            .passage
            .before(slot, Gap::Sentence)
            .next()
            .is_some_and(|word| word.is_one_of(&["and", "plus", "then"]))
    };
    let computes = |pair: &[Slot]| match scene.share_unit(pair[0], pair[1]) {
        true => {
            let earlier =
                scene.passage.before(pair[1], Gap::Sentence).filter_map(|word| word.mention);
            joins(pair[1])
                && amounts.len() > 2
                && earlier.filter(|slot| amounts.contains(slot)).count() == 1
        }
        false => is_measure(pair[0]) && is_measure(pair[1]),
    };
    let has_rates = scene.says(Cue::Rate) && amounts.len() > 2;
    (scene.genre == Genre::Story || amounts.len() <= FEW)
        && (has_rates || amounts.windows(2).any(computes))
}

/// Guards a choice among `candidates`.
pub(super) fn guards(scene: &Scene, question: &Question, candidates: &[Slot]) -> Vec<Guard> {
    let proportions =
        compares_results(scene, question).then(|| Guard::Proportions(candidates.to_vec()));
    [scene.order(candidates)].into_iter().chain(proportions).collect()
}
