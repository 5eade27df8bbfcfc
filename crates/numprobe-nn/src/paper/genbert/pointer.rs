//! From the scores of starts and ends to the probability of a span.

use std::num::NonZeroUsize;

use candle_core::{Result, Tensor};

use super::text::is_numeric;
use crate::engine::likelihood::{Candidate, Distributions, Head, best_span, likeliest};
use crate::engine::ops::{ranges, rows};
use crate::text::words::Word;

/// A first word and a last.
type Edges = (usize, usize);

/// The spans of one side, for each question of a batch.
pub(super) enum Pointer {
    /// The start and the end are chosen each by itself, as in the original.
    Apart([Head; 2]),
    /// One choice among the short spans, which are listed in order.
    Together(Head, Vec<Vec<Edges>>),
}

impl Pointer {
    /// `scores` are those of the `texts`' words, as starts and as ends.
    pub(super) fn new(
        scores: &[Tensor; 2],
        texts: &[&[Word]],
        longest: Option<NonZeroUsize>,
        all: &mut Distributions,
    ) -> Result<Self> {
        let counts: Vec<_> = texts.iter().map(|words| words.len()).collect();
        let Some(longest) = longest else {
            return Ok(Self::Apart([all.add(&scores[0], &counts)?, all.add(&scores[1], &counts)?]));
        };
        let spans: Vec<_> = texts.iter().map(|words| short_spans(words, longest.get())).collect();
        let in_batch = spans.iter().zip(ranges(&counts)).flat_map(|(spans, own)| {
            let row = move |word: usize| (own.start + word) as u32;
            spans.iter().map(move |&(first, last)| (row(first), row(last)))
        });
        let (firsts, lasts): (Vec<_>, Vec<_>) = in_batch.unzip();
        let sums = (rows(&scores[0], &firsts)? + rows(&scores[1], &lasts)?)?;
        Ok(Self::Together(all.add(&sums, &Vec::from_iter(spans.iter().map(Vec::len)))?, spans))
    }

    /// What question number `at` must choose for a span, unless that is too long.
    pub(super) fn choices(&self, all: &Distributions, at: usize, span: Edges) -> Option<Candidate> {
        Some(match self {
            Self::Apart([starts, ends]) => {
                vec![all.choice(*starts, at, span.0), all.choice(*ends, at, span.1)]
            }
            Self::Together(head, spans) => {
                vec![all.choice(*head, at, spans[at].binary_search(&span).ok()?)]
            }
        })
    }

    /// With its log-probability.
    pub(super) fn best(&self, all: &Distributions, at: usize) -> (Edges, f32) {
        let of = |head: &Head| all.log_probabilities(*head, at);
        match self {
            Self::Apart([starts, ends]) => {
                let (first, last) = best_span(of(starts), of(ends));
                ((first, last), of(starts)[first] + of(ends)[last])
            }
            Self::Together(head, spans) => {
                let best = likeliest(of(head));
                (spans[at][best], of(head)[best])
            }
        }
    }
}

/// Those of at most `longest` words. The parts of a number count as one, so that no form is at a
/// disadvantage.
fn short_spans(words: &[Word], longest: usize) -> Vec<Edges> {
    let mut places = vec![0];
    for pair in words.windows(2) {
        places.push(places[places.len() - 1] + usize::from(!pair.iter().all(is_numeric)));
    }
    let from = |first: usize| {
        let end = places.partition_point(|&place| place < places[first].saturating_add(longest));
        (first..end).map(move |last| (first, last))
    };
    (0..words.len()).flat_map(from).collect()
}

#[cfg(test)]
mod tests {
    use candle_core::Device;

    use super::*;
    use crate::text::words::split_or_stop;

    #[test]
    fn a_number_is_one_word_in_any_form() {
        let spans = short_spans(&split_or_stop("ran 2 e 1 7 e 0 long miles"), 2);
        let is_short = |span| spans.contains(&span);
        assert_eq!(
            [(0, 6), (1, 7), (7, 8), (0, 7), (6, 8)].map(is_short),
            [true, true, true, false, false]
        );
    }

    #[test]
    fn only_a_short_span_can_be_taught_or_given() -> Result<()> {
        let texts = ["Ada", "Ada sold ten hens"].map(split_or_stop);
        let scores = |scores: [f32; 5]| Tensor::new(&scores, &Device::Cpu)?.unsqueeze(1);
        let scores = [scores([0., 5., 0., 3., 0.])?, scores([0., 1., 0., 0., 9.])?];
        for (longest, best, has_whole) in [(0, (0, 3), true), (2, (2, 3), false)] {
            let (mut all, longest) = (Distributions::default(), NonZeroUsize::new(longest));
            let pointer = Pointer::new(&scores, &[&texts[0], &texts[1]], longest, &mut all)?;
            assert_eq!(pointer.best(&all, 1).0, best);
            assert_eq!(pointer.choices(&all, 1, (0, 3)).is_some(), has_whole);
        }
        Ok(())
    }
}
