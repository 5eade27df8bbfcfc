//! Which examples a step takes, and how they are cut into passes. Both depend on the seed and the
//! step alone, so a resumed run needs no more than its step.

use std::cmp::Reverse;

use candle_core::Device;
use numprobe_core::hash::seeded_rng;
use rand::seq::SliceRandom;

use crate::paper::model::{Prepared, Weighted};

/// A set of examples, gone through in a new order in each epoch.
pub(super) struct Batches<E> {
    examples: Vec<E>,
    batch: usize,
    name: String,
    seed: u64,
    /// The latest epoch, with its order.
    order: Option<(usize, Vec<usize>)>,
}

impl<E> Batches<E> {
    /// `examples` is not empty. `number` tells the batches from a run's others.
    pub(super) fn new(examples: Vec<E>, batch: usize, seed: u64, number: usize) -> Self {
        Self { examples, batch, name: number.to_string(), seed, order: None }
    }

    pub(super) fn steps_per_epoch(&self) -> f64 {
        self.examples.len() as f64 / self.batch as f64
    }

    pub(super) fn batch(&mut self, step: usize) -> Vec<&E> {
        let chosen: Vec<_> =
            (step * self.batch..(step + 1) * self.batch).map(|at| self.index(at)).collect();
        chosen.into_iter().map(|index| &self.examples[index]).collect()
    }

    fn index(&mut self, at: usize) -> usize {
        let (epoch, count) = (at / self.examples.len(), self.examples.len());
        self.order.take_if(|(known, _)| *known != epoch);
        let (_, order) = self.order.get_or_insert_with(|| {
            let mut order: Vec<_> = (0..count).collect();
            order.shuffle(&mut seeded_rng(self.seed, &["order", &self.name, &epoch.to_string()]));
            (epoch, order)
        });
        order[at % count]
    }
}

/// Cuts a batch by length into passes of nearly equal tokens. Nothing is padded, so examples of
/// any lengths can share a pass, and the batch itself stays a fair sample.
pub(crate) fn passes<'a, E: Prepared>(
    batch: &[Weighted<'a, E>],
    pass_tokens: usize,
    device: &Device,
) -> Vec<Vec<Weighted<'a, E>>> {
    let total: usize = batch.iter().map(|(example, _)| example.tokens()).sum();
    // The CPU's threads take passes side by side, and a GPU is kept busy only by large ones.
    let count = match device.is_cpu() {
        true => total.div_ceil(pass_tokens).max(1).next_multiple_of(2),
        false => total.div_ceil(pass_tokens.saturating_mul(4)).max(1),
    };
    let count = count.min(batch.len());
    let (mut passes, mut longest_first) = (vec![(0, Vec::new()); count], batch.to_vec());
    longest_first.sort_by_key(|(example, _)| Reverse(example.tokens()));
    for example in longest_first {
        if let Some((tokens, examples)) = passes.iter_mut().min_by_key(|(tokens, _)| *tokens) {
            *tokens += example.0.tokens();
            examples.push(example);
        }
    }
    passes.into_iter().map(|(_, examples)| examples).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    impl Prepared for usize {
        fn tokens(&self) -> usize {
            *self
        }

        fn is_cut(&self) -> bool {
            false
        }
    }

    #[test]
    fn each_epoch_takes_every_example_once_in_an_order_of_its_own() {
        let batches = || Batches::new(Vec::from_iter(0..10usize), 4, 0, 0);
        let mut whole = batches();
        let taken =
            (0..5).flat_map(|step| whole.batch(step).into_iter().copied().collect::<Vec<_>>());
        let mut taken: Vec<_> = taken.collect();
        assert_ne!(taken[..10], taken[10..]);
        assert_eq!(batches().batch(3), taken[12..16].iter().collect::<Vec<_>>());
        taken.chunks_mut(10).for_each(<[usize]>::sort);
        assert_eq!(taken, Vec::from_iter((0..10).chain(0..10)));
    }

    #[test]
    fn passes_are_balanced_by_length() {
        let lengths = [100, 400, 100, 300, 200, 100];
        let tokens = |limit| -> Vec<usize> {
            passes(&lengths.each_ref().map(|length| (length, 1.0)), limit, &Device::Cpu)
                .iter()
                .map(|pass| pass.iter().map(|(length, _)| *length).sum())
                .collect()
        };
        assert_eq!(
            (tokens(2000), tokens(400), tokens(1).len()),
            (vec![600, 600], vec![400, 300, 300, 200], 6)
        );
    }
}
