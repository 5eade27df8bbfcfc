//! DROP's EM and F1, bit for bit as `drop.py` of allennlp-models computes them, quirks included.

mod assignment;
mod normalize;

use normalize::{normalize, parse_float};

use crate::data::{Answer, AnswerType};

/// One question's score, each from 0 to 1.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Score {
    pub em: f64,
    pub f1: f64,
    /// The type under which the question counts in a breakdown.
    pub answer_type: AnswerType,
}

/// EM and F1 each take their best over the answers. The type is that of the last answer that
/// reached both, so a wholly wrong prediction counts under the last answer's type.
pub(super) fn score(prediction: &[String], answers: &[Answer]) -> Score {
    let predicted: Vec<_> = prediction.iter().map(|span| normalize(span)).collect();
    let predicted_bags: Vec<_> = predicted.iter().map(|span| bag(span)).collect();
    let answer_type = answers.first().map_or(AnswerType::Number, Answer::answer_type);
    let mut best = Score { em: 0.0, f1: 0.0, answer_type };
    for answer in answers {
        let spans = answer.spans();
        if spans.first().is_none_or(|span| span.chars().all(normalize::is_space)) {
            continue;
        }
        let gold: Vec<_> = spans.iter().map(|span| normalize(span)).collect();
        let em = f64::from(gold.len() == predicted.len() && set(&gold) == set(&predicted));
        let f1 = f1(&predicted_bags, &gold);
        (best.em, best.f1) = (best.em.max(em), best.f1.max(f1));
        if (em, f1) == (best.em, best.f1) {
            best.answer_type = answer.answer_type();
        }
    }
    best
}

fn set<T: Ord>(members: impl IntoIterator<Item = T>) -> Vec<T> {
    let mut sorted: Vec<_> = members.into_iter().collect();
    sorted.sort_unstable();
    sorted.dedup();
    sorted
}

fn bag(normalized: &str) -> Vec<&str> {
    set(normalized.split_terminator(' '))
}

fn f1(predicted: &[Vec<&str>], gold: &[String]) -> f64 {
    let row = |span: &String| {
        let gold = bag(span);
        predicted.iter().map(|predicted| pair_f1(predicted, &gold)).collect()
    };
    let scores: Vec<Vec<f64>> = gold.iter().map(row).collect();
    let mut matched = vec![0.0; gold.len().max(predicted.len())];
    for (row, column) in assignment::best(&scores) {
        matched[row] = scores[row][column];
    }
    (mean(&matched) * 100.0).round_ties_even() / 100.0
}

fn pair_f1(predicted: &[&str], gold: &[&str]) -> f64 {
    let shared = || gold.iter().filter(|token| predicted.binary_search(token).is_ok());
    let is_number = |token: &&str| parse_float(token).is_some();
    if gold.iter().any(is_number) && !shared().any(is_number) {
        return 0.0;
    }
    let count = shared().count() as f64;
    let share = |bag: &[&str]| if bag.is_empty() { 1.0 } else { count / bag.len() as f64 };
    let (precision, recall) = (share(predicted), share(gold));
    if precision + recall == 0.0 { 0.0 } else { 2.0 * precision * recall / (precision + recall) }
}

/// NumPy's mean. The order of its additions shows in the last bit, and so in a rounded F1.
pub(super) fn mean(values: &[f64]) -> f64 {
    pairwise_sum(values) / values.len() as f64
}

fn pairwise_sum(values: &[f64]) -> f64 {
    if values.len() > 128 {
        let (left, right) = values.split_at(values.len() / 16 * 8);
        return pairwise_sum(left) + pairwise_sum(right);
    }
    let (blocks, rest) = values.as_chunks::<8>();
    let [a, b, c, d, e, f, g, h] =
        std::array::from_fn(|lane| blocks.iter().fold(0.0, |sum, block| sum + block[lane]));
    rest.iter().fold(((a + b) + (c + d)) + ((e + f) + (g + h)), |sum, value| sum + value)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn em_f1(prediction: &[&str], gold: &[&str]) -> (f64, f64) {
        let owned = |spans: &[&str]| spans.iter().map(|span| span.to_string()).collect::<Vec<_>>();
        let score = score(&owned(prediction), &[Answer::Spans(owned(gold))]);
        (score.em, score.f1)
    }

    #[test]
    fn keeps_the_quirks_of_the_original() {
        assert_eq!(em_f1(&["-7"], &["7"]), (1.0, 1.0));
        assert_eq!(em_f1(&["3.5%"], &["35"]), (1.0, 1.0));
        assert_eq!(em_f1(&["8 goals"], &["9 goals"]), (0.0, 0.0));
        assert_eq!(em_f1(&["8 9 goals"], &["9 goals"]), (0.0, 0.8));
        assert_eq!(em_f1(&[], &["goals"]), (0.0, 0.0));
    }

    #[test]
    fn pairs_spans_for_the_best_total() {
        assert_eq!(em_f1(&["Bo", "the Ann"], &["ann", "bo"]), (1.0, 1.0));
        // Greedily, "x y" would take "x y z" and leave "z" with nothing.
        assert_eq!(em_f1(&["x y z", "x"], &["x y", "z"]), (0.0, 0.58));
    }
}
