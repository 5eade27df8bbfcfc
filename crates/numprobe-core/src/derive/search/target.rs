//! The gold answer that a search aims at, and the programs that hit it.

use crate::derive::program::Program;
use crate::derive::question::Question;
use crate::derive::scene::Scene;
use crate::derive::text::Cue;
use crate::number::Number;
use crate::perturb::Operation;

/// A program that gives the gold answer.
pub(crate) struct Hit {
    pub(crate) program: Program,
    pub(crate) operation: Operation,
    /// Its chance before anything was known of the answer.
    pub(crate) weight: f64,
}

pub(super) struct Target<'a> {
    scene: &'a Scene<'a>,
    gold: &'a Number,
    decimals: u32,
    /// The gold as a float, and how far from it a value may lie and round to it.
    near: (f64, f64),
    /// The scales that the answer may be given in, as 6 for "how many million", with their factors.
    scales: Vec<(i32, f64)>,
    asked_scale: i32,
    /// What it costs that a program's value has to be rounded.
    rounding: f64,
    /// Lighter programs are not worth building.
    least_weight: f64,
    pub(super) hits: Vec<Hit>,
    /// The weight of the likeliest program, whether or not it gave the gold.
    pub(super) favourite: f64,
}

/// Past so many hits the answer is too easily met to say anything.
const MOST_HITS: usize = 2000;

impl<'a> Target<'a> {
    pub(super) fn new(
        scene: &'a Scene<'a>,
        question: &Question,
        gold: &'a Number,
        least_weight: f64,
    ) -> Self {
        let decimals = gold.decimals().unwrap_or(0);
        let mut scales: Vec<i32> = scene
            .slots()
            .map(|slot| scene.mention(slot).scale)
            .chain([0, question.scale()])
            .collect();
        scales.sort_unstable();
        scales.dedup();
        let rounding = match decimals {
            _ if question.has(Cue::Rounded) => 1.0,
            0 => 0.002,
            1 => 0.15,
            _ => 1.0,
        };
        Self {
            scene,
            gold,
            decimals,
            near: (
                gold.approximate(),
                0.5001 * 0.1_f64.powi(decimals as i32) + 1e-9 * gold.approximate().abs(),
            ),
            scales: scales.into_iter().map(|scale| (scale, 0.1_f64.powi(scale))).collect(),
            asked_scale: question.scale(),
            rounding,
            least_weight,
            hits: Vec::new(),
            favourite: 0.0,
        }
    }

    pub(super) fn is_worth(&self, weight: f64) -> bool {
        weight >= self.least_weight
    }

    pub(super) fn is_swamped(&self) -> bool {
        self.hits.len() >= MOST_HITS
    }

    /// Offers a program whose value has the unit of its operands, and so may be given in millions.
    /// `build` takes the shift of each operand.
    #[inline]
    pub(super) fn linear(
        &mut self,
        value: f64,
        weight: f64,
        operation: Operation,
        build: &dyn Fn(i32) -> Program,
    ) {
        for at in 0..self.scales.len() {
            let (scale, factor) = self.scales[at];
            if self.is_near(value * factor, weight) {
                let program = build(-scale);
                if scale == 0
                    || scale == self.asked_scale
                    || program.slots().any(|slot| self.scene.mention(slot).scale == scale)
                {
                    let weight = if self.asked_scale == 0 || scale == self.asked_scale {
                        weight
                    } else {
                        weight / 30.0
                    };
                    self.confirm(Hit { program, operation, weight });
                }
            }
        }
    }

    #[inline]
    pub(super) fn plain(
        &mut self,
        value: f64,
        weight: f64,
        operation: Operation,
        build: &dyn Fn() -> Program,
    ) {
        if self.is_near(value, weight) {
            self.confirm(Hit { program: build(), operation, weight });
        }
    }

    #[inline]
    fn is_near(&mut self, value: f64, weight: f64) -> bool {
        self.favourite = self.favourite.max(weight);
        (value - self.near.0).abs() <= self.near.1 && self.is_worth(weight) && !self.is_swamped()
    }

    fn confirm(&mut self, mut hit: Hit) {
        let Some(value) = self.scene.run(&hit.program) else { return };
        if value != *self.gold {
            if value.rounded(self.decimals) != *self.gold || !hit.program.scales() {
                return;
            }
            hit.weight *= self.rounding;
        }
        match self.hits.iter_mut().find(|known| known.program == hit.program) {
            Some(known) => known.weight = known.weight.max(hit.weight),
            None => self.hits.push(hit),
        }
    }
}

/// The chance that an answer which owes nothing to a given program has this very value. A small or
/// round number is easily met by chance.
pub(super) fn coincidence(gold: &Number) -> f64 {
    let step = 10_f64.powi(gold.last_place());
    0.5 * step / (gold.approximate().abs() + 3.0 * step) / (1.0 + gold.whole_digits() as f64 / 2.0)
}
