//! The gradient of one step.

use std::collections::BTreeMap;

use candle_core::{Result, Tensor};
use rayon::prelude::*;

use super::optimizer::Gradients;
use crate::engine::ops::blend;
use crate::engine::pass::Pass;
use crate::engine::weights::Tensors;

/// The sum of the losses of all `passes`, and its gradient by the `weights` that track theirs.
///
/// Each thread takes whole passes, so that even plain tensor operations run side by side. Their
/// gradients are added in order, and so do not depend on the number of threads.
pub(crate) fn gradients<P: Sync>(
    weights: &Tensors,
    passes: &[P],
    begin: impl Fn(usize) -> Pass + Sync,
    loss: impl Fn(&P, &Pass) -> Result<Tensor> + Sync,
) -> Result<(f64, Gradients)> {
    let on_cpu = weights.values().all(|weight| weight.device().is_cpu());
    let at_once = if on_cpu { rayon::current_num_threads() } else { 1 };
    let (mut total, mut sums) = (0.0, Tensors::new());
    for (first, passes) in (0..).step_by(at_once).zip(passes.chunks(at_once)) {
        let results = passes.par_iter().with_max_len(1).enumerate().map(|(at, examples)| {
            let pass = begin(first + at);
            let loss = loss(examples, &pass)?;
            let mut found = pass.tape.backward(&loss)?;
            let learned = weights.iter().filter(|(_, weight)| weight.is_variable());
            let found =
                learned.filter_map(|(name, weight)| Some((name, found.remove(weight)?.detach())));
            Ok((loss.to_scalar::<f32>()?, found.collect::<BTreeMap<_, _>>()))
        });
        // A single pass would stay on this thread, and wake one of the pool's for every kernel.
        for (loss, found) in rayon::scope(|_| results.collect::<Result<Vec<_>>>())? {
            total += f64::from(loss);
            let added = sums.par_iter_mut().filter_map(|(name, sum)| Some((sum, found.get(name)?)));
            added.try_for_each(|(sum, gradient)| blend(sum, gradient, [1.0; 2]))?;
            for (name, gradient) in found {
                if !sums.contains_key(name) {
                    sums.insert(name.clone(), gradient.contiguous()?);
                }
            }
        }
    }
    Ok((total, Gradients::new(sums)?))
}
