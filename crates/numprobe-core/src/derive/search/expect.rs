//! How likely each sort of program is, going by the question's words alone.

use super::fit::Fit;
use crate::derive::question::{Asked, Question};
use crate::derive::scene::{Genre, Scene};
use crate::derive::text::{Cue, LISTABLE};
use crate::number::Number;
use crate::tag::Kind;

/// Prior chances. They need not add up to 1: only their ratios are used.
pub(super) struct Expectation {
    pub(super) copy: f64,
    pub(super) sum: f64,
    pub(super) difference: f64,
    /// The whole less the part, where the text gives one as part of the other.
    pub(super) rest_of_whole: f64,
    /// Three or four terms of mixed signs.
    pub(super) signed_sum: f64,
    /// 100 − x, or 100 less a sum.
    pub(super) complement: f64,
    pub(super) average: f64,
    pub(super) product: f64,
    pub(super) ratio: f64,
    /// A ratio in percent.
    pub(super) share: f64,
    pub(super) percent_change: f64,
    /// So many percent of a number.
    pub(super) part: f64,
    /// Two steps, one of them a product or a ratio.
    pub(super) mixed: f64,
    /// The answer hangs on no number that moves: events counted, points added, days between dates.
    pub(super) independent: f64,
    /// The answer is wrong, or comes from a program that the search does not try.
    pub(super) unexplained: f64,
}

/// The chance of the first case that holds.
fn first<const N: usize>(cases: [(bool, f64); N], otherwise: f64) -> f64 {
    cases.into_iter().find(|(holds, _)| *holds).map_or(otherwise, |(_, chance)| chance)
}

impl Expectation {
    pub(super) fn new(
        scene: &Scene,
        question: &Question,
        fit: &Fit,
        gold: &Number,
        has_threshold: bool,
    ) -> Self {
        let (story, table) = (scene.genre == Genre::Story, scene.genre == Genre::Table);
        let has_and = question.words.iter().any(|word| word.text == "and");
        let difference = question.asks_difference();
        let remainder = question.has(Cue::Remainder);
        let total = question.has(Cue::Total) || has_and;
        let average = question.has(Cue::Average);
        let ratio = question.has(Cue::Ratio);
        let percent = question.asked == Asked::Percent || (table && question.has(Cue::Percent));
        let rate = question.has(Cue::Rate) || (story && scene.says(Cue::Rate));

        let subtracts = difference || remainder;
        let computes = subtracts || average || ratio;
        let only_adds = question.has(Cue::Total) && has_and;
        let only_picks = question.picks_by_size() && !total;
        let scaling =
            first([(story && rate, 0.3), (story, 0.04), (rate, 0.02), (table, 0.003)], 3e-4)
                * first([(difference, 0.3)], 1.0);
        Self {
            copy: match story {
                true => first([(average, 0.003), (computes || total, 0.02)], 0.15),
                false => first([(computes, 0.03), (total, 0.3)], 0.7),
            },
            sum: first(
                [(average || only_picks, 0.002), (difference, 0.01), (total, 0.5), (story, 0.25)],
                0.1,
            ),
            difference: first(
                [(subtracts, 0.8), (only_picks || only_adds || average, 0.005), (story, 0.35)],
                0.03,
            ),
            rest_of_whole: first([(remainder, 1.5), (only_picks, 0.0)], 0.15),
            signed_sum: first(
                [(story, 0.15), (subtracts && total, 0.4), (subtracts, 0.1), (average, 2e-4)],
                0.002,
            ),
            complement: first([(!percent, 0.0), (remainder, 0.7)], 0.02),
            average: first([(average, 0.7)], 0.0),
            product: scaling,
            ratio: scaling.max(first([(ratio, 0.6), (average, 0.1)], 0.0)),
            share: first([(!(percent || ratio), 0.0), (table || story, 0.4)], 0.05),
            percent_change: first([(!(percent && difference), 0.0), (table || story, 0.7)], 0.05),
            part: first([(story, 0.1)], 0.003),
            mixed: first([(story, scaling / 3.0)], 0.0),
            independent: independence(scene, question, fit, gold, has_threshold),
            unexplained: first([(story, 0.05)], 0.1),
        }
    }
}

/// Whether the answer may be a count of things that the text tells one by one.
pub(super) fn may_be_tally(question: &Question, gold: &Number) -> bool {
    let most = 2 * LISTABLE;
    matches!(question.asked, Asked::Things | Asked::Amount | Asked::Time)
        && question.scale() == 0
        && gold.to_i64().is_some_and(|count| (0..=most).contains(&count))
}

fn independence(
    scene: &Scene,
    question: &Question,
    fit: &Fit,
    gold: &Number,
    has_threshold: bool,
) -> f64 {
    let computes = question.cues.has_any(&[Cue::Hypothetical, Cue::DigitCount]);
    match (scene.genre, question.asked) {
        (Genre::Story | Genre::Table, _) if has_threshold && may_be_tally(question, gold) => 0.5,
        (Genre::Story, Asked::Things)
            if may_be_tally(question, gold) && !scene.passage.words.is_empty() =>
        {
            // With no number of the thing asked for, and no hint of a sum, it may be counted.
            let counts =
                || scene.slots().filter(|slot| scene.mention(*slot).kind == Kind::Cardinal);
            let is_plain = !(computes || scene.says(Cue::Rate) || question.asks_difference());
            let is_few = *gold <= Number::from(scene.slots().len() as i64);
            let is_unnumbered =
                counts().next().is_none() || (is_few && counts().all(|slot| fit.unit[slot] <= 0.0));
            if is_plain && is_unnumbered { 0.5 } else { 0.0 }
        }
        (Genre::Story, _) => 0.0,
        (Genre::Table, Asked::Things) if may_be_tally(question, gold) && !question.compares() => {
            0.3
        }
        (Genre::Table, _) => 0.0,
        _ if question.has(Cue::DigitCount) => 0.0,
        (_, Asked::Time) if computes && question.has(Cue::Rate) => 0.0,
        (_, Asked::Time) | (Genre::Game, Asked::Points) => 0.9,
        _ if may_be_tally(question, gold) && question.asked == Asked::Things => {
            // What the text counts by the dozen, it does not also tell one by one.
            let is_numerous =
                |slot| fit.unit[slot] > 0.0 && scene.moves[slot] && !scene.is_small_count(slot);
            if scene.passage_slots().any(is_numerous) && !has_threshold { 0.07 } else { 0.7 }
        }
        (Genre::Game, Asked::Amount) if may_be_tally(question, gold) => 0.2,
        _ => 0.0,
    }
}
