//! Adam with its schedule, its clipping and an average of the weights.

use std::collections::BTreeMap;

use candle_core::{Result, Tensor, Var};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::check::require;
use crate::engine::ops::{AdamStep, blend, squared_norms};
use crate::engine::weights::{PRETRAINED, Tensors};

/// A config's `[optimizer]`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct OptimizerSettings {
    rate: f64,
    /// For the weights of a pretrained encoder. By default `rate`.
    encoder_rate: Option<f64>,
    /// The share of the steps over which the rates rise from zero.
    warmup: f64,
    schedule: Schedule,
    betas: [f64; 2],
    epsilon: f64,
    bias_correction: bool,
    /// Decoupled, and on matrices only.
    weight_decay: f64,
    encoder_weight_decay: Option<f64>,
    l2: f64,
    /// The largest norm of the gradient.
    clip: f64,
    /// Whether each tensor's gradient is clipped by itself.
    clip_each: bool,
    /// The decay of a moving average of the weights, which then is what answers.
    average: Option<f64>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Schedule {
    Constant,
    /// Down to zero at the last step.
    Linear,
}

impl Default for OptimizerSettings {
    fn default() -> Self {
        Self {
            rate: 5e-4,
            encoder_rate: None,
            warmup: 0.06,
            schedule: Schedule::Linear,
            betas: [0.9, 0.999],
            epsilon: 1e-6,
            bias_correction: true,
            weight_decay: 0.01,
            encoder_weight_decay: None,
            l2: 0.0,
            clip: 1.0,
            clip_each: false,
            average: None,
        }
    }
}

impl OptimizerSettings {
    pub(super) fn check(&self) -> numprobe_core::Result<()> {
        let check = |values: &[(&str, Option<f64>)], range: std::ops::Range<f64>, wanted: &str| {
            values.iter().try_for_each(|(name, value)| {
                require(
                    value.is_none_or(|value| range.contains(&value)),
                    &format!("{name} must be {wanted}"),
                )
            })
        };
        let positive =
            [("rate", Some(self.rate)), ("epsilon", Some(self.epsilon)), ("clip", Some(self.clip))];
        check(&positive, f64::MIN_POSITIVE..f64::INFINITY, "positive")?;
        let unsigned = [
            ("encoder_rate", self.encoder_rate),
            ("weight_decay", Some(self.weight_decay)),
            ("encoder_weight_decay", self.encoder_weight_decay),
            ("l2", Some(self.l2)),
        ];
        check(&unsigned, 0.0..f64::INFINITY, "zero or positive")?;
        let [first, second] = self.betas.map(|beta| ("betas", Some(beta)));
        check(
            &[first, second, ("warmup", Some(self.warmup)), ("average", self.average)],
            0.0..1.0,
            "from 0 to below 1",
        )
    }

    /// The share of the full rates at step number `step`, from 0, of `steps`.
    fn share(&self, step: usize, steps: usize) -> f64 {
        let (step, steps) = (step as f64, steps as f64);
        let rising = (step + 1.0) / (self.warmup * steps).max(1.0);
        match self.schedule {
            Schedule::Constant => rising.min(1.0),
            Schedule::Linear => rising.min(1.0).min((steps - step) / (steps * (1.0 - self.warmup))),
        }
    }

    pub(super) fn rate_at(&self, step: usize, steps: usize) -> f64 {
        self.rate * self.share(step, steps)
    }

    fn adam(
        &self,
        name: &str,
        is_matrix: bool,
        (step, steps): (usize, usize),
        norm: f64,
    ) -> AdamStep {
        let own = |encoder: Option<f64>, usual| {
            encoder.filter(|_| name.starts_with(PRETRAINED)).unwrap_or(usual)
        };
        let correction =
            |beta: f64| if self.bias_correction { 1.0 - beta.powf(step as f64 + 1.0) } else { 1.0 };
        AdamStep {
            rate: (own(self.encoder_rate, self.rate) * self.share(step, steps)) as f32,
            betas: self.betas.map(|beta| beta as f32),
            corrections: self.betas.map(|beta| correction(beta) as f32),
            epsilon: self.epsilon as f32,
            scale: (self.clip / norm).min(1.0) as f32,
            l2: self.l2 as f32,
            decay: if is_matrix {
                own(self.encoder_weight_decay, self.weight_decay) as f32
            } else {
                0.0
            },
        }
    }
}

/// The gradient of a step. A weight that took no part has none.
pub(crate) struct Gradients {
    /// With their squared norms.
    tensors: BTreeMap<String, (Tensor, f64)>,
    pub(crate) norm: f64,
}

impl Gradients {
    pub(super) fn new(tensors: Tensors) -> Result<Self> {
        let squares = squared_norms(&Vec::from_iter(tensors.values()))?;
        let norm = squares.iter().sum::<f64>().sqrt();
        let measured = tensors.into_iter().zip(squares);
        let tensors = measured.map(|((name, tensor), squared)| (name, (tensor, squared))).collect();
        Ok(Self { tensors, norm })
    }
}

/// The weights, and all that training keeps for each.
pub(crate) struct State {
    frozen: Tensors,
    learned: BTreeMap<String, Learned>,
}

struct Learned {
    weight: Var,
    moments: [Tensor; 2],
    average: Option<Tensor>,
}

/// In a checkpoint these follow a weight's name, after a colon.
const MOMENTS: [&str; 2] = ["mean", "square"];
const AVERAGE: &str = "average";

impl State {
    /// From bare weights, or from [`all`](Self::all) of an earlier state.
    pub(crate) fn new(
        mut tensors: Tensors,
        settings: &OptimizerSettings,
        is_frozen: impl Fn(&str) -> bool,
    ) -> Result<Self> {
        let (mut frozen, mut learned) = (Tensors::new(), BTreeMap::new());
        let mut kept: Tensors = tensors.extract_if(.., |name, _| name.contains(':')).collect();
        for (name, weight) in tensors {
            if is_frozen(&name) {
                frozen.insert(name, weight);
                continue;
            }
            let mut take = |part: &str| kept.remove(&format!("{name}:{part}"));
            let [mean, square] =
                MOMENTS.map(|part| take(part).map_or_else(|| weight.zeros_like(), Ok));
            let average = settings
                .average
                .map(|_| take(AVERAGE).map_or_else(|| weight.copy(), Ok))
                .transpose()?;
            learned.insert(
                name,
                Learned { weight: Var::from_tensor(&weight)?, moments: [mean?, square?], average },
            );
        }
        Ok(Self { frozen, learned })
    }

    fn with_frozen(&self, value: impl Fn(&Learned) -> Tensor) -> Tensors {
        let learned = self.learned.iter().map(|(name, learned)| (name.clone(), value(learned)));
        learned.chain(self.frozen.clone()).collect()
    }

    /// The weights, of which those that learn track their gradients.
    pub(crate) fn tracked(&self) -> Tensors {
        self.with_frozen(|learned| learned.weight.as_tensor().clone())
    }

    /// The weights that answer.
    pub(crate) fn answering(&self) -> Tensors {
        self.with_frozen(|learned| learned.average.as_ref().unwrap_or(&learned.weight).detach())
    }

    pub(super) fn all(&self) -> Tensors {
        let mut all = self.with_frozen(|learned| learned.weight.detach());
        for (name, Learned { moments, average, .. }) in &self.learned {
            let parts = MOMENTS
                .into_iter()
                .zip(moments)
                .chain(average.iter().map(|average| (AVERAGE, average)));
            all.extend(parts.map(|(part, tensor)| (format!("{name}:{part}"), tensor.clone())));
        }
        all
    }

    pub(super) fn learned_values(&self) -> usize {
        self.learned.values().map(|learned| learned.weight.elem_count()).sum()
    }

    /// Makes step number `step`, from 0, of `steps`.
    pub(crate) fn update(
        &mut self,
        gradients: &Gradients,
        settings: &OptimizerSettings,
        (step, steps): (usize, usize),
    ) -> Result<()> {
        self.learned.par_iter_mut().try_for_each(|(name, Learned { weight, moments, average })| {
            if let Some((gradient, squared)) = gradients.tensors.get(name) {
                let norm = if settings.clip_each { squared.sqrt() } else { gradients.norm };
                settings
                    .adam(name, weight.rank() > 1, (step, steps), norm)
                    .apply(weight, moments, gradient)?;
            }
            if let (Some(average), Some(decay)) = (average, settings.average) {
                // A young average forgets faster, so that the random start does not linger.
                let kept = decay.min((1 + step) as f64 / (10 + step) as f64) as f32;
                blend(average, weight, [kept, 1.0 - kept])?;
            }
            Ok(())
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_rate_rises_and_then_falls_or_stays() {
        let shares = |schedule| {
            let settings =
                OptimizerSettings { warmup: 0.2, schedule, ..OptimizerSettings::default() };
            [0, 1, 2, 6, 9].map(|step| settings.share(step, 10))
        };
        assert_eq!(shares(Schedule::Linear), [0.5, 1.0, 1.0, 0.5, 0.125]);
        assert_eq!(shares(Schedule::Constant), [0.5, 1.0, 1.0, 1.0, 1.0]);
    }

    #[test]
    fn an_encoder_has_its_own_rate_and_a_bias_does_not_decay() {
        let settings = OptimizerSettings {
            encoder_rate: Some(0.5),
            rate: 2.0,
            warmup: 0.0,
            ..OptimizerSettings::default()
        };
        let of = |name, is_matrix| settings.adam(name, is_matrix, (0, 1), 4.0);
        let (encoder, bias) = (of("pretrained.weight", true), of("head.bias", false));
        assert_eq!(
            [encoder.rate, encoder.decay, bias.rate, bias.decay, bias.scale],
            [0.5, 0.01, 2.0, 0.0, 0.25]
        );
    }
}
