//! The loop of steps, with its evaluations and checkpoints.

use std::time::Instant;

use numprobe_core::answerer::Reply;
use numprobe_core::hash::seeded_rng;
use numprobe_core::score::official;
use numprobe_core::{Error, Result};
use serde_json::json;

use super::batches::passes;
use super::data::Data;
use super::model_config::Start;
use super::optimizer::{Gradients, State};
use super::store::{CHECKPOINT, MODEL, Metrics, Stamp, Store};
use super::supply::Supply;
use super::{Config, Event, initial, step};
use crate::Device;
use crate::engine::ops::Mode;
use crate::engine::pass::Pass;
use crate::engine::weights::{Tensors, Weights};
use crate::paper::model::{Model, Prepared, answer_all};

pub(super) enum Origin {
    Start(Start),
    Checkpoint,
}

/// All that a run needs but its model.
pub(crate) struct Session<'a> {
    pub(super) config: &'a Config,
    pub(super) data: Data,
    pub(super) store: Store,
    pub(super) origin: Origin,
    pub(super) stamp: Stamp,
    pub(super) device: Device,
    pub(super) watch: &'a mut dyn FnMut(Event),
}

impl Session<'_> {
    pub(crate) fn run<M: Model>(mut self, model: &M) -> Result<()> {
        let (supplies, device) = (self.supplies(model)?, self.device.open()?);
        let weights = match std::mem::replace(&mut self.origin, Origin::Checkpoint) {
            Origin::Checkpoint => self.store.read(CHECKPOINT, &device)?,
            Origin::Start(mut start) => {
                start.note.take().into_iter().for_each(|note| (self.watch)(Event::Note(note)));
                let build = |weights: &Weights| model.network(weights).map(drop);
                initial::weights(&start, self.config.seed.into(), &device, build)
                    .map_err(Error::new)?
            }
        };
        let state = State::new(weights, &self.config.optimizer, |name| model.is_frozen(name))
            .map_err(Error::new)?;
        (self.watch)(Event::Note(format!("{} weights are trained", state.learned_values())));
        let metrics = self.store.metrics(self.stamp.step)?;
        Run { session: self, model, supplies, state, device, metrics }.finish()
    }

    fn supplies<M: Model>(&mut self, model: &M) -> Result<Vec<Supply<M::Example>>> {
        let sets = std::mem::take(&mut self.data.sets).into_iter().zip(&self.config.data);
        let supplies = sets.enumerate().map(|(number, set)| {
            let (supply, note) = Supply::new(model, set, (self.config.seed.into(), number))?;
            (self.watch)(Event::Note(note));
            Ok(supply)
        });
        supplies.collect()
    }
}

struct Run<'a, 'b, M: Model> {
    session: Session<'a>,
    model: &'b M,
    supplies: Vec<Supply<M::Example>>,
    state: State,
    device: candle_core::Device,
    metrics: Metrics,
}

struct Measured {
    loss: f64,
    gradients: Gradients,
    tokens: usize,
}

impl<M: Model> Run<'_, '_, M> {
    fn finish(mut self) -> Result<()> {
        let Config { training, optimizer, .. } = self.session.config;
        let in_epochs = |epochs: f64| (epochs * self.supplies[0].steps_per_epoch()).ceil() as usize;
        let steps =
            training.steps.map_or_else(|| in_epochs(training.epochs.unwrap_or(1.0)), usize::from);
        let evaluate_every = training.evaluate_every.map_or_else(|| in_epochs(1.0), usize::from);
        let done = self.session.stamp.step;
        (self.session.watch)(Event::Started { done, steps });
        for step in done..=steps {
            // Weights are saved only once they have given a finite loss, even the last.
            let started = Instant::now();
            let Measured { loss, gradients, tokens } = self.measure(step)?;
            let measuring = started.elapsed();
            self.session.stamp.step = step;
            let is_due = |every: usize| step > done && step % every == 0;
            let is_last = step == steps;
            let is_impatient = (is_last || is_due(evaluate_every)) && self.evaluate()?;
            if is_last || is_impatient {
                break;
            }
            if is_due(training.save_every.get()) {
                self.save()?;
            }
            let started = Instant::now();
            self.state.update(&gradients, optimizer, (step, steps)).map_err(Error::new)?;
            self.metrics.log(&json!({
                "step": step + 1,
                "loss": loss,
                "rate": optimizer.rate_at(step, steps),
                "gradient_norm": gradients.norm,
                "tokens": tokens,
                "seconds": (measuring + started.elapsed()).as_secs_f64(),
            }))?;
            (self.session.watch)(Event::Stepped { loss });
        }
        self.save_last()
    }

    fn network(&self, weights: Tensors, training: bool) -> candle_core::Result<M::Network> {
        let mode = Mode { precision: self.session.config.training.precision, training };
        let (model, device) = (self.model, &self.device);
        // From one of the pool's own threads, its many small tasks need no waking of another.
        rayon::scope(|_| model.network(&Weights::of(weights, device, mode)))
    }

    fn measure(&mut self, step: usize) -> Result<Measured> {
        let (config, model, weights) = (self.session.config, self.model, self.state.tracked());
        let network = self.network(weights.clone(), true).map_err(Error::new)?;
        let batch = self.supplies.iter_mut().zip(&config.data).flat_map(|(supply, data)| {
            let share = (data.weight.unwrap_or(1.0) / data.batch.get() as f64) as f32;
            supply.batch(model, step).into_iter().map(move |example| (example, share))
        });
        // The sets share their passes, since each pass writes a whole gradient.
        let batch: Vec<_> = batch.collect();
        let passes = passes(&batch, config.training.pass_tokens.get(), &self.device);
        let begin = |number: usize| {
            let rng =
                seeded_rng(config.seed.into(), &["pass", &step.to_string(), &number.to_string()]);
            Pass::training(rng, config.training.dropout as f32)
        };
        let measured = step::gradients(&weights, &passes, begin, |examples, pass| {
            model.loss(&network, examples, pass)
        });
        let (loss, gradients) = measured.map_err(Error::new)?;
        let tokens = batch.iter().map(|(example, _)| example.tokens()).sum();
        if !(loss.is_finite() && gradients.norm.is_finite()) {
            return Err(self.not_finite(step));
        }
        Ok(Measured { loss, gradients, tokens })
    }

    fn not_finite(&self, step: usize) -> Error {
        let kept = match self.session.store.stamp(CHECKPOINT) {
            Ok(Some(stamp)) => format!("The checkpoint of step {} is kept", stamp.step),
            _ => "No checkpoint had been saved".to_owned(),
        };
        Error::new(format!(
            "the loss or its gradient is not finite after step {step}. {kept}. Try a lower rate"
        ))
    }

    /// Scores the held-out passages, and returns whether patience has run out.
    fn evaluate(&mut self) -> Result<bool> {
        let (items, step) = (&self.session.data.held_out, self.session.stamp.step);
        if items.is_empty() {
            return Ok(false);
        }
        let form = self.session.config.model.form();
        let texts: Vec<_> = items
            .iter()
            .map(|item| [&*item.passage, &item.question].map(|text| form.encode(text)))
            .collect();
        let texts: Vec<_> =
            texts.iter().map(|texts| texts.each_ref().map(|text| &**text)).collect();
        let answered = self
            .network(self.state.answering(), false)
            .and_then(|network| answer_all(self.model, (&network, &self.device), &texts));
        let (mut em, mut f1) = (0.0, 0.0);
        for (item, reply) in items.iter().zip(answered.map_err(Error::new)?.0) {
            let spans = match reply {
                Reply::Answer(spans) => spans,
                Reply::CutOff(text) => vec![text],
                _ => continue,
            };
            let score = official(&spans, form, &item.answers);
            (em, f1) = (em + score.em, f1 + score.f1);
        }
        let [em, f1] = [em, f1].map(|total| 100.0 * total / items.len() as f64);
        self.metrics
            .log(&json!({"step": step, "held_out": {"count": items.len(), "em": em, "f1": f1}}))?;
        (self.session.watch)(Event::Evaluated { step, em, f1 });
        let Some(patience) = self.session.config.training.patience else { return Ok(false) };
        let (best, since) = self
            .session
            .stamp
            .best
            .filter(|(best, _)| *best >= f1)
            .map_or((f1, 0), |(best, since)| (best, since + 1));
        self.session.stamp.best = Some((best, since));
        if since == 0 {
            self.session.store.write(MODEL, &self.state.answering(), &self.session.stamp)?;
        }
        Ok(since >= patience.get())
    }

    fn save(&self) -> Result<()> {
        let Session { store, stamp, .. } = &self.session;
        store.write(CHECKPOINT, &self.state.all(), stamp)?;
        // Under patience, the model is that of the best evaluation.
        if stamp.best.is_none() {
            store.write(MODEL, &self.state.answering(), stamp)
        } else {
            Ok(())
        }
    }

    fn save_last(self) -> Result<()> {
        let Session { store, mut stamp, .. } = self.session;
        let weights = match stamp.best {
            Some((_, since)) if since > 0 => store.read(MODEL, &self.device)?,
            _ => self.state.answering(),
        };
        stamp.finished = true;
        store.write(MODEL, &weights, &stamp)?;
        store.remove_checkpoint()
    }
}
