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

impl Expectation {
    pub(super) fn new(
        scene: &Scene,
        question: &Question,
        fit: &Fit,
        gold: &Number,
        has_threshold: bool,
    ) -> Self {
        let when =
            |condition: bool, then: f64, otherwise: f64| if condition { then } else { otherwise };
        let (story, table) = (scene.genre == Genre::Story, scene.genre == Genre::Table);
        let difference = question.asks_difference();
        let remainder = question.has(Cue::Remainder);
        let total =
            question.has(Cue::Total) || question.words.iter().any(|word| word.text == "and");
        let average = question.has(Cue::Average);
        let percent = question.asked == Asked::Percent || (table && question.has(Cue::Percent));
        let ratio = question.has(Cue::Ratio);
        let rate = question.has(Cue::Rate) || (story && scene.says(Cue::Rate));
        let scaling = match (story, rate) {
            (true, true) => 0.3,
            (true, false) => 0.04,
            (false, true) => 0.02,
            (false, false) => when(table, 0.003, 0.0003),
        };
        let computed = difference || remainder || average || ratio;
        let scaling = scaling * when(difference, 0.3, 1.0);
        let adds = question.has(Cue::Total) && question.words.iter().any(|word| word.text == "and");
        let picks_one = question.picks_by_size() && !total;
        Self {
            copy: when(
                story,
                when(average, 0.003, when(computed || total, 0.02, 0.15)),
                when(computed, 0.03, when(total, 0.3, 0.7)),
            ),
            sum: when(
                average || picks_one,
                0.002,
                when(difference, 0.01, when(total, 0.5, when(story, 0.25, 0.1))),
            ),
            difference: when(
                difference || remainder,
                0.8,
                when(picks_one || adds, 0.005, when(story, 0.35, 0.03)),
            ),
            signed_sum: when(
                story,
                0.15,
                when(difference || remainder, when(total, 0.4, 0.1), when(average, 0.0002, 0.002)),
            ),
            complement: when(percent, when(remainder, 0.7, 0.02), 0.0),
            average: when(average, 0.7, 0.0),
            product: scaling,
            ratio: scaling.max(when(ratio, 0.6, when(average, 0.1, 0.0))),
            share: when(percent || ratio, when(table || story, 0.4, 0.05), 0.0),
            percent_change: when(percent && difference, when(table || story, 0.7, 0.05), 0.0),
            part: when(story, 0.1, 0.003),
            mixed: when(story, scaling / 3.0, 0.0),
            independent: independence(scene, question, fit, gold, has_threshold),
            unexplained: when(story, 0.05, 0.1),
        }
    }
}

/// Whether the answer may be a count of things that the text tells one by one.
pub(super) fn may_be_tally(question: &Question, gold: &Number) -> bool {
    let most = 2 * LISTABLE;
    matches!(question.asked, Asked::Things | Asked::Amount | Asked::Time)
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
