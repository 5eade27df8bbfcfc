//! One update of Adam (Kingma and Ba 2015) with decoupled weight decay, made in place.

use candle_core::{Error, Result, Tensor, Var};
use rayon::prelude::*;

use super::graph::{in_place, on_cpu};
use super::math::sum_of;
use super::matrix::vectorized;

const CHUNK: usize = 1 << 15;

#[derive(Clone, Copy, Debug)]
pub(crate) struct AdamStep {
    pub(crate) rate: f32,
    pub(crate) betas: [f32; 2],
    /// What the two moments are divided by, to correct for their start at zero.
    pub(crate) corrections: [f32; 2],
    pub(crate) epsilon: f32,
    /// The gradient is multiplied by this first.
    pub(crate) scale: f32,
    /// The weight's share that is then added to the gradient.
    pub(crate) l2: f32,
    pub(crate) decay: f32,
}

impl AdamStep {
    pub(crate) fn apply(
        self,
        weight: &Var,
        moments: &mut [Tensor; 2],
        gradient: &Tensor,
    ) -> Result<()> {
        #[cfg(feature = "cuda")]
        if weight.device().is_cuda() {
            return super::cuda::adam(self, weight, moments, gradient);
        }
        if !weight.device().is_cpu() {
            return self.plain(weight, moments, gradient);
        }
        read(gradient, weight.elem_count(), |gradient| {
            in_place(weight, |weight| {
                in_place(&moments[0], |mean| {
                    in_place(&moments[1], |square| {
                        let moments = mean.par_chunks_mut(CHUNK).zip(square.par_chunks_mut(CHUNK));
                        let chunks = weight.par_chunks_mut(CHUNK).zip(gradient.par_chunks(CHUNK));
                        chunks.zip(moments).for_each(|((weight, gradient), moments)| {
                            vectorized(
                                #[inline(always)]
                                || self.update(weight, moments, gradient),
                            );
                        });
                        Ok(())
                    })
                })
            })
        })?
    }

    #[inline(always)]
    fn update(self, weight: &mut [f32], moments: (&mut [f32], &mut [f32]), gradient: &[f32]) {
        let ([first, second], unbiased) = (self.betas, self.corrections.map(f32::recip));
        // A moment that gets no gradient would sink to subnormal numbers, which are slow.
        let flushed = |x: f32| if x.abs() < 1e-30 { 0.0 } else { x };
        let moments = moments.0.iter_mut().zip(moments.1);
        for ((weight, gradient), (mean, square)) in weight.iter_mut().zip(gradient).zip(moments) {
            let gradient = gradient * self.scale + self.l2 * *weight;
            *mean = flushed(first * *mean + (1.0 - first) * gradient);
            *square = flushed(second * *square + (1.0 - second) * gradient * gradient);
            let direction = *mean * unbiased[0] / ((*square * unbiased[1]).sqrt() + self.epsilon);
            *weight -= self.rate * (direction + self.decay * *weight);
        }
    }

    fn plain(self, variable: &Var, moments: &mut [Tensor; 2], gradient: &Tensor) -> Result<()> {
        let times = |x: &Tensor, factor: f32| x * f64::from(factor);
        let (weight, [first, second]) = (variable.detach(), self.betas);
        let gradient = (times(&gradient.detach(), self.scale)? + times(&weight, self.l2))?;
        moments[0] = (times(&moments[0], first)? + times(&gradient, 1.0 - first))?;
        moments[1] = (times(&moments[1], second)? + times(&gradient.sqr()?, 1.0 - second))?;
        let [mean, square] = [0, 1].map(|at| times(&moments[at], self.corrections[at].recip()));
        let direction = (mean? / (square?.sqrt()? + f64::from(self.epsilon)))?;
        variable.set(&(&weight - times(&(direction + times(&weight, self.decay))?, self.rate))?)
    }
}

/// Makes `total` into `kept` · `total` + `added` · `part`. Nothing else may share its values.
pub(crate) fn blend(total: &mut Tensor, part: &Tensor, [kept, added]: [f32; 2]) -> Result<()> {
    if !total.device().is_cpu() {
        *total = ((&*total * f64::from(kept))? + part.detach() * f64::from(added))?;
        return Ok(());
    }
    read(part, total.elem_count(), |part| {
        in_place(total, |total| {
            total.par_chunks_mut(CHUNK).zip(part.par_chunks(CHUNK)).for_each(|(total, part)| {
                total
                    .iter_mut()
                    .zip(part)
                    .for_each(|(sum, part)| *sum = kept * *sum + added * part);
            });
            Ok(())
        })
    })?
}

pub(crate) fn squared_norms(tensors: &[&Tensor]) -> Result<Vec<f64>> {
    #[cfg(feature = "cuda")]
    if tensors.first().is_some_and(|tensor| tensor.device().is_cuda()) {
        return super::cuda::squared_norms(tensors);
    }
    tensors.par_iter().map(|tensor| squared_norm(tensor)).collect()
}

fn squared_norm(x: &Tensor) -> Result<f64> {
    if !x.device().is_cpu() {
        return Ok(x.detach().sqr()?.sum_all()?.to_scalar::<f32>()?.into());
    }
    read(x, x.elem_count(), |values| {
        let sums = values.par_chunks(CHUNK).map(|chunk| f64::from(sum_of(chunk, |x| x * x)));
        sums.collect::<Vec<_>>().iter().sum()
    })
}

fn read<T>(x: &Tensor, count: usize, kernel: impl FnOnce(&[f32]) -> T) -> Result<T> {
    let result = on_cpu(&[&x.detach().reshape(count)?], |values| kernel(values[0].row(0)));
    result.ok_or_else(|| Error::msg("expected f32 values on the CPU"))
}

#[cfg(test)]
mod tests {
    use candle_nn::{AdamW, Optimizer, ParamsAdamW};

    use super::*;
    use crate::engine::ops::testing::{assert_close, random};

    const SHAPE: [usize; 2] = [3, CHUNK / 2];

    fn start() -> Result<(Var, [Tensor; 2])> {
        let weight = random("weight", &SHAPE);
        Ok((Var::from_tensor(&weight)?, [weight.zeros_like()?, weight.zeros_like()?]))
    }

    fn step(number: i32) -> AdamStep {
        let betas = [0.9f32, 0.999];
        let corrections = betas.map(|beta| 1.0 - beta.powi(number));
        AdamStep { rate: 0.1, betas, corrections, epsilon: 1e-3, scale: 1.0, l2: 0.0, decay: 0.2 }
    }

    #[test]
    fn equals_its_twin() -> Result<()> {
        let (mut fused, mut plain) = (start()?, start()?);
        for number in 1..4 {
            let gradient = random(&number.to_string(), &SHAPE);
            let step = AdamStep { scale: 0.5, l2: 0.3, ..step(number) };
            step.apply(&fused.0, &mut fused.1, &gradient)?;
            step.plain(&plain.0, &mut plain.1, &gradient)?;
        }
        assert_close(&fused.0, &plain.0, 1e-4);
        Ok(())
    }

    #[test]
    fn equals_that_of_candle() -> Result<()> {
        let ((ours, mut moments), theirs) = (start()?, start()?.0);
        let settings = ParamsAdamW { lr: 0.1, eps: 1e-3, weight_decay: 0.2, ..Default::default() };
        let mut optimizer = AdamW::new(vec![theirs.clone()], settings)?;
        for number in 1..4 {
            let gradient = random(&number.to_string(), &SHAPE);
            step(number).apply(&ours, &mut moments, &gradient)?;
            optimizer.backward_step(&(theirs.as_tensor() * gradient)?.sum_all()?)?;
        }
        assert_close(&ours, &theirs, 1e-4);
        Ok(())
    }

    #[test]
    fn blends_and_norms_cover_every_value() -> Result<()> {
        let (mut total, part) = (random("total", &SHAPE), random("part", &SHAPE));
        let expected = ((&total * 0.25)? + &part * 2.0)?;
        blend(&mut total, &part, [0.25, 2.0])?;
        assert_close(&total, &expected, 1e-6);
        let expected = f64::from(part.sqr()?.sum_all()?.to_scalar::<f32>()?);
        assert!((squared_norm(&part)? / expected - 1.0).abs() < 1e-4);
        Ok(())
    }
}
