//! Softmax distributions of any sizes, and the marginal likelihood of choices among them.
//!
//! The choices are ragged, and few beside a network's arithmetic. So the loss and its gradient by
//! the logits are worked out here on plain numbers, and handed back as one product of tensors.

use std::ops::Range;

use candle_core::{Result, Tensor};

use crate::engine::ops::{Tape, log_softmax, probability, softmax_gradient};

/// One way to give the right answer: the options that must all be chosen.
pub(crate) type Candidate = Vec<Choice>;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Choice(usize);

#[derive(Default)]
pub(crate) struct Distributions {
    logits: Vec<Tensor>,
    /// For all options of all distributions.
    log_probabilities: Vec<f32>,
    options: Vec<Range<usize>>,
}

/// Distributions that were added together, numbered from 0.
#[derive(Clone, Copy)]
pub(crate) struct Head(usize);

impl Distributions {
    /// The values of `logits`, in order, are the options of distributions of these sizes.
    pub(crate) fn add(&mut self, logits: &Tensor, sizes: &[usize]) -> Result<Head> {
        let logits = logits.reshape(sizes.iter().sum::<usize>())?;
        let (head, mut start) = (Head(self.options.len()), self.log_probabilities.len());
        self.log_probabilities.extend(logits.to_vec1::<f32>()?);
        for size in sizes {
            log_softmax(&mut self.log_probabilities[start..start + size]);
            self.options.push(start..start + size);
            start += size;
        }
        self.logits.push(logits);
        Ok(head)
    }

    /// Each row of `logits` is a distribution.
    pub(crate) fn add_rows(&mut self, logits: &Tensor) -> Result<Head> {
        let (rows, options) = logits.dims2()?;
        self.add(logits, &vec![options; rows])
    }

    /// [`add_rows`](Self::add_rows), where only each row's `right` option will be chosen. Returns
    /// those choices.
    pub(crate) fn add_with_right(
        &mut self,
        logits: &Tensor,
        right: &[u32],
        #[cfg_attr(not(feature = "cuda"), expect(unused_variables))] tape: &Tape,
    ) -> Result<Vec<Choice>> {
        #[cfg(feature = "cuda")]
        if logits.device().is_cuda() {
            let head = self.add_rows(&super::ops::right_and_rest(logits, right, tape)?)?;
            return Ok((0..right.len()).map(|row| self.choice(head, row, 0)).collect());
        }
        let (head, right) = (self.add_rows(logits)?, right.iter().enumerate());
        Ok(right.map(|(row, &option)| self.choice(head, row, option as usize)).collect())
    }

    pub(crate) fn are_finite(&self) -> bool {
        self.log_probabilities.iter().all(|value| value.is_finite())
    }

    pub(crate) fn log_probabilities(&self, head: Head, number: usize) -> &[f32] {
        &self.log_probabilities[self.options[head.0 + number].clone()]
    }

    pub(crate) fn choice(&self, head: Head, number: usize, option: usize) -> Choice {
        let options = &self.options[head.0 + number];
        assert!(option < options.len());
        Choice(options.start + option)
    }

    /// The sum over the examples of −log Σ P(candidate), each times its weight.
    pub(crate) fn loss(
        &self,
        examples: impl IntoIterator<Item = (Vec<Candidate>, f32)>,
    ) -> Result<Tensor> {
        let (mut loss, mut counts) = (0.0, vec![0.0; self.log_probabilities.len()]);
        for (candidates, weight) in examples {
            let likelihood = |candidate: &Candidate| {
                candidate.iter().map(|choice| self.log_probabilities[choice.0]).sum::<f32>()
            };
            let mut shares: Vec<_> = candidates.iter().map(likelihood).collect();
            loss -= f64::from(weight * log_softmax(&mut shares));
            for (candidate, share) in candidates.iter().zip(shares.into_iter().map(probability)) {
                candidate.iter().for_each(|choice| counts[choice.0] += weight * share);
            }
        }
        for options in &self.options {
            softmax_gradient(
                &mut counts[options.clone()],
                &self.log_probabilities[options.clone()],
            );
        }
        let logits = Tensor::cat(&self.logits, 0)?;
        let linear = (Tensor::new(counts, logits.device())? * logits)?.sum_all()?;
        (&linear - linear.detach())? + loss
    }
}

/// The first of the highest.
pub(crate) fn likeliest(values: &[f32]) -> usize {
    (0..values.len()).min_by(|&a, &b| values[b].total_cmp(&values[a])).unwrap_or(0)
}

/// The places of the `count` highest, from the highest down. Of equal ones the first comes first.
pub(crate) fn likeliest_few(values: &[f32], count: usize) -> Vec<usize> {
    let (mut best, mut least) = (Vec::<usize>::new(), None);
    for (at, &value) in values.iter().enumerate() {
        if least.is_none_or(|least| value > least) {
            best.insert(best.partition_point(|&other| values[other] >= value), at);
            best.truncate(count);
            least = best.last().filter(|_| best.len() == count).map(|&last| values[last]);
        }
    }
    best
}

/// The start and the end with the highest sum, where the end is not before the start.
pub(crate) fn best_span(starts: &[f32], ends: &[f32]) -> (usize, usize) {
    let (mut best, mut first) = ((0, 0), 0);
    for last in 0..ends.len() {
        if starts[last] > starts[first] {
            first = last;
        }
        if starts[first] + ends[last] > starts[best.0] + ends[best.1] {
            best = (first, last);
        }
    }
    best
}

#[cfg(test)]
mod tests {
    use candle_nn::ops::softmax;

    use super::*;
    use crate::engine::ops::testing::assert_twins;

    #[test]
    fn the_likeliest_few_come_in_order_and_ties_go_to_the_first() {
        let values = [0.1, 0.7, 0.4, 0.7, -3.0, 0.4];
        assert_eq!(likeliest_few(&values, 3), [1, 3, 2]);
        assert_eq!(likeliest_few(&values, 9), [1, 3, 2, 5, 0, 4]);
    }

    #[test]
    fn a_span_runs_forward() {
        assert_eq!(best_span(&[0.0, 1.0, 0.0, 5.0], &[9.0, 0.0, 8.5, 0.0]), (1, 2));
    }

    #[test]
    fn the_loss_and_its_gradient_are_those_of_the_formula() {
        let ours = |x: &[Tensor], _: &Tape| {
            let mut all = Distributions::default();
            let (ragged, rows) = (all.add(&x[0], &[2, 3])?, all.add_rows(&x[1])?);
            let at = |head, number, option| all.choice(head, number, option);
            let one = vec![vec![at(ragged, 0, 1), at(rows, 0, 3)], vec![at(ragged, 0, 0)]];
            let other = [0, 1].map(|option| vec![at(ragged, 1, 2), at(rows, 1, option)]);
            all.loss([(one, 1.0), (other.into(), 0.5)])
        };
        let formula = |x: &[Tensor]| {
            let ragged = |start, size| softmax(&x[0].narrow(0, start, size)?, 0);
            let (first, second, rows) = (ragged(0, 2)?, ragged(2, 3)?, softmax(&x[1], 1)?);
            let row = |number, option| rows.get(number)?.get(option);
            let one = ((first.get(1)? * row(0, 3))? + first.get(0)?)?;
            let other = (second.get(2)? * (row(1, 0)? + row(1, 1)))?;
            (one * other.sqrt()?)?.log()?.neg()
        };
        assert_twins(&[&[5], &[2, 4]], ours, formula);
    }
}
