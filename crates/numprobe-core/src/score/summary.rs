use std::collections::BTreeMap;

use serde::Serialize;

use super::official::{Score, mean};
use crate::data::AnswerType;

/// A dataset's scores, in all and for each type of answer that occurs.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Summary {
    #[serde(flatten)]
    pub all: Means,
    pub by_type: BTreeMap<AnswerType, Means>,
}

/// In percent, and not rounded.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Means {
    pub count: usize,
    pub em: f64,
    pub f1: f64,
}

impl Summary {
    pub fn new(scores: &[Score]) -> Self {
        let mut by_type = BTreeMap::<_, Vec<_>>::new();
        for score in scores {
            by_type.entry(score.answer_type).or_default().push(*score);
        }
        let by_type = by_type.into_iter().map(|(name, scores)| (name, Means::new(&scores)));
        Self { all: Means::new(scores), by_type: by_type.collect() }
    }
}

impl Means {
    fn new(scores: &[Score]) -> Self {
        let percent = |part: fn(&Score) -> f64| match scores {
            [] => 0.0,
            _ => 100.0 * mean(&scores.iter().map(part).collect::<Vec<_>>()),
        };
        Self { count: scores.len(), em: percent(|score| score.em), f1: percent(|score| score.f1) }
    }
}
