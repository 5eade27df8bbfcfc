//! How well each mention fits what a question asks about. Fits are natural logarithms of odds.

use crate::derive::program::Slot;
use crate::derive::question::{Asked, Pick, Question, Side};
use crate::derive::scene::{Genre, Scene};
use crate::derive::text::{Cue, Play, Word};
use crate::tag::Kind;

/// What a mention of the wrong unit costs.
const MISFIT: f64 = -5.0;
/// What it costs that the text plainly tells a longer play than "the longest".
const DISPROVED: f64 = 20.0;

pub(crate) struct Fit {
    /// Whether its unit is the one asked for: above 0 if so, below if not.
    pub(crate) unit: Vec<f64>,
    /// By the words around it, for the whole question and for each of its sides.
    pub(crate) whole: Vec<f64>,
    pub(crate) sides: [Vec<f64>; 2],
}

impl Fit {
    pub(crate) fn new(scene: &Scene, question: &Question) -> Self {
        let by_words = |side: &Side| scene.slots().map(|slot| words(scene, side, slot)).collect();
        Self {
            unit: scene.slots().map(|slot| unit(scene, question, slot)).collect(),
            whole: by_words(&question.whole),
            sides: question.sides.each_ref().map(by_words),
        }
    }

    /// The better of the two sides, each measured from its best mention: 0 for the best of all.
    pub(crate) fn shortfalls(&self) -> Vec<f64> {
        let [left, right] = self.sides.each_ref().map(|side| {
            let fits: Vec<f64> =
                side.iter().zip(&self.unit).map(|(words, unit)| words + unit).collect();
            let best = fits.iter().copied().fold(f64::MIN, f64::max);
            fits.into_iter().map(move |fit| best - fit)
        });
        left.zip(right).map(|(left, right)| left.min(right)).collect()
    }

    /// For each slot, the chance that it is the one number that a side means.
    pub(crate) fn chances(&self, scene: &Scene, words: &[f64], pick: Option<Pick>) -> Vec<f64> {
        let fits: Vec<f64> =
            words.iter().zip(&self.unit).map(|(words, unit)| words + unit).collect();
        let picked = scene
            .slots()
            .map(|slot| fits[slot] - pick.map_or(0.0, |pick| misranking(scene, &fits, slot, pick)));
        let chances = softmax(picked);
        // The best of a bad lot is still bad.
        chances.iter().zip(&self.unit).map(|(chance, unit)| chance * unit.min(0.0).exp()).collect()
    }
}

pub(super) fn softmax(fits: impl Iterator<Item = f64>) -> Vec<f64> {
    let odds: Vec<f64> = fits.map(f64::exp).collect();
    let all: f64 = odds.iter().sum();
    odds.into_iter().map(|odds| odds / all).collect()
}

/// What it costs to take a mention for the longest, say, when others that fit as well are longer.
fn misranking(scene: &Scene, fits: &[f64], slot: Slot, pick: Pick) -> f64 {
    let value = |slot: Slot| &scene.mention(slot).value;
    let (rank, cost) = match pick {
        Pick::Largest(rank) | Pick::Smallest(rank) => (rank, 4.0),
        Pick::Earliest(rank) => (rank, 2.5),
        Pick::Last => (0, 2.5),
    };
    let is_ahead = |other: &Slot| match pick {
        Pick::Largest(_) => value(*other) > value(slot),
        Pick::Smallest(_) => value(*other) < value(slot),
        Pick::Earliest(_) => *other < slot,
        Pick::Last => *other > slot,
    };
    let rivals =
        scene.passage_slots().filter(|other| fits[*other] > fits[slot] - 3.0).filter(is_ahead);
    let rivals: Vec<f64> = rivals.map(|other| (fits[other] - fits[slot]).exp().min(1.0)).collect();
    let ahead: f64 = rivals.iter().sum();
    let plainly_ahead = rivals.iter().filter(|likeness| **likeness > 0.95).count();
    // Elsewhere "the first" and "the largest" often name a thing rather than choose a number.
    let trust = if scene.genre == Genre::Game { 1.0 } else { 0.4 };
    let places = (ahead - rank as f64).abs();
    let is_disproved = scene.genre == Genre::Game
        && plainly_ahead > rank
        && matches!(pick, Pick::Largest(_) | Pick::Smallest(_));
    if is_disproved { DISPROVED } else { trust * cost * places.min(1.5) }
}

fn unit(scene: &Scene, question: &Question, slot: Slot) -> f64 {
    let (kind, nouns) = (scene.mention(slot).kind, scene.nouns(slot));
    let named =
        |words: &[Word]| nouns.iter().any(|noun| words.iter().any(|word| word.stem == noun.stem));
    if scene.place(slot).cell.is_some() {
        return if kind.is_movable() || kind == Kind::Percent { 0.0 } else { -2.0 };
    }
    let is_measured = |words: &[Word]| {
        nouns.first().is_some_and(|unit| words.iter().any(|word| word.stem == unit.stem))
    };
    // The story counts the thing asked for, and this is something that the question never names.
    let is_other_thing = || {
        let is_asked = |noun: &Word| question.nouns.iter().any(|asked| asked.stem == noun.stem);
        scene.genre == Genre::Story
            && nouns.iter().any(|noun| noun.text.ends_with('s') && noun.text != "ones")
            && !named(question.words)
            && scene.slots().any(|other| scene.nouns(other).iter().any(is_asked))
    };
    let has_unit = |cue| nouns.first().is_some_and(|noun| noun.is(cue));
    match (question.asked, kind) {
        // The tagger can miss a unit that stands apart: "2 more dollars".
        (Asked::Money, Kind::Cardinal) if has_unit(Cue::MoneyUnit) => 1.5,
        (Asked::Measure | Asked::Time, Kind::Cardinal) if named(question.nouns) => 1.5,
        (Asked::Time, Kind::Date | Kind::Time) | (Asked::Percent, Kind::Percent) => 1.5,
        (Asked::Money, Kind::Money) => 1.5,
        (Asked::Time, Kind::Ordinal) | (Asked::Things, Kind::Ordinal) => -2.0,
        (Asked::Measure, Kind::Quantity) if is_measured(question.words) => 1.5,
        (Asked::Measure, Kind::Quantity) => 0.5,
        (Asked::Things, Kind::Quantity | Kind::Money) if is_measured(question.nouns) => 1.5,
        // A unit of money may be one of weight too.
        (Asked::Money, Kind::Quantity) if is_measured(question.nouns) => 1.5,
        (Asked::Things | Asked::Points | Asked::Money | Asked::Amount, Kind::Cardinal)
            if named(question.nouns) =>
        {
            1.5
        }
        (Asked::Things, Kind::Cardinal) if is_other_thing() => -1.5,
        (Asked::Things | Asked::Points | Asked::Amount, Kind::Cardinal) => 0.0,
        (Asked::Amount, Kind::Quantity | Kind::Money) => 0.0,
        (Asked::Amount | Asked::Points, Kind::Percent) => -0.5,
        (Asked::Things, Kind::Percent | Kind::Money) => -1.5,
        (Asked::Things, Kind::Quantity) if scene.genre != Genre::Game => -2.5,
        (Asked::Things | Asked::Amount, Kind::Date | Kind::Time) => -2.5,
        // In a game, a bare number that stays is a score or a place on the field.
        (Asked::Measure, Kind::Cardinal) if scene.genre == Genre::Game && !scene.moves[slot] => {
            -3.0
        }
        (Asked::Measure | Asked::Money | Asked::Percent, Kind::Cardinal) if nouns.is_empty() => {
            -1.0
        }
        (Asked::Measure | Asked::Money, Kind::Cardinal) => -3.0,
        _ => MISFIT,
    }
}

fn words(scene: &Scene, side: &Side, slot: Slot) -> f64 {
    /// The most that words can say, so that long questions do not feign certainty.
    const MOST: f64 = 12.0;
    let place = scene.place(slot);
    if scene.question_slots().contains(&slot) {
        return if scene.genre == Genre::Story { 0.5 } else { -1.0 };
    }
    let closeness = |wanted| {
        let found = place.nearby.iter().filter(|(stem, _)| *stem == wanted);
        found.map(|(_, closeness)| *closeness).fold(0.0, f32::max)
    };
    let shared =
        f64::from(side.words.iter().map(|(stem, weight)| weight * closeness(*stem)).sum::<f32>());
    let fit = match scene.genre {
        // Word problems repeat the question's words around the numbers that are not needed.
        Genre::Story => {
            let is_named = |noun: &Word| side.words.contains(&(noun.stem, 1.0));
            0.5 * shared + if scene.nouns(slot).iter().any(is_named) { 1.0 } else { 0.0 }
        }
        Genre::Table if place.cell.is_some() => 1.5 * shared - 0.1 * place.nearby.len() as f64,
        Genre::Table | Genre::Prose => 1.3 * shared,
        Genre::Game => 2.0 * shared + play(scene, side.play, slot),
    };
    fit.min(MOST)
}

/// What it costs that the play told is not the play asked for.
fn play(scene: &Scene, asked: Play, slot: Slot) -> f64 {
    let told = scene.place(slot).play;
    if scene.mention(slot).kind != Kind::Quantity
        && scene.nouns(slot).iter().all(|noun| !noun.is(Cue::MeasureUnit))
    {
        return 0.0;
    }
    let same_manner =
        (asked.pass && told.pass) || (asked.run && told.run) || (asked.is_return && told.is_return);
    let wants_touchdown = asked.touchdown && !asked.field_goal;
    let costs = [
        (asked.field_goal && !asked.touchdown && !told.field_goal, 4.0),
        ((asked.touchdown || asked.has_manner()) && !asked.field_goal && told.field_goal, 5.0),
        (wants_touchdown && !told.touchdown && !told.field_goal, 2.0),
        (asked.has_manner() && told.has_manner() && !same_manner, 3.0),
        (asked.has_manner() && !told.has_manner(), 1.0),
        (told.no_play != asked.no_play, 3.0),
        (told.missed != asked.missed, 2.0),
        (asked.periods != 0 && told.periods != 0 && asked.periods & told.periods == 0, 2.5),
    ];
    -costs.iter().filter(|(applies, _)| *applies).map(|(_, cost)| cost).sum::<f64>()
}
