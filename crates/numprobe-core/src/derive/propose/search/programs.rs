//! Tries the programs of one or two operands, and the counts under a threshold.

use super::family::Family::{
    self, Complement, Copy, Difference, Part, PercentChange, Ratio, Share,
};
use super::operands::Fit;
use super::sums::BEST_ODDS;
use super::target::Target;
use crate::derive::roles::Threshold;
use crate::program::Operator::{Add, Divide, Multiply, Subtract};
use crate::program::{Aggregate, Program, Slot};
use crate::tag::Kind;
use crate::text::Problem;

pub(super) struct Search<'a> {
    pub(super) problem: &'a Problem<'a>,
    pub(super) fit: &'a Fit<'a>,
    pub(super) target: Target<'a>,
    /// The mentions' values, as floats that only rule candidates out.
    pub(super) values: Vec<f64>,
    /// The odds of each slot to be a term of a sum.
    pub(super) odds: Vec<f64>,
}

impl<'a> Search<'a> {
    pub(super) fn run(
        problem: &'a Problem<'a>,
        fit: &'a Fit<'a>,
        thresholds: &[Threshold],
        target: Target<'a>,
    ) -> Target<'a> {
        let values = problem.slots().map(|slot| problem.mention(slot).value.approximate());
        let mut search = Self {
            problem,
            fit,
            target,
            values: values.collect(),
            odds: fit
                .shortfalls()
                .into_iter()
                .map(|shortfall| BEST_ODDS * (-shortfall).exp())
                .collect(),
        };
        for a in problem.slots() {
            search.try_one(a);
            for b in problem.slots().filter(|b| *b != a) {
                let [left, right] = fit.sides.each_ref().map(|side| &side.chances);
                let chance = left[a] * right[b] + right[a] * left[b];
                if search.target.is_worth(chance) {
                    search.try_like_pair(a, b, chance);
                    search.try_scaling_pair(a, b, chance);
                }
            }
        }
        search.try_sums();
        if let [threshold] = thresholds {
            search.try_counts(threshold);
        }
        search.target
    }

    fn try_one(&mut self, a: Slot) {
        let (problem, x, chances) = (self.problem, self.values[a], &self.fit.whole.chances);
        let (target, chance) = (&mut self.target, chances[a]);
        target.linear((Copy, "plain"), x, chance, &|shift| problem.signed(a, shift));
        if x < 0.0 {
            target.linear((Copy, "of sizes"), -x, chance, &|shift| Program::operand(a, shift));
        }
        let rest = || Program::constant(100).step(Subtract, problem.signed(a, 0));
        if may_be_percent(problem, a) {
            target.plain((Complement, "plain"), 100.0 - x, chance, &rest);
        }
        if a + 1 < problem.passage_slots().end && problem.passage.is_part_of_next(a) {
            // "20 of 31" leaves 11, whatever words the question has for them.
            let rest =
                |shift| problem.signed(a + 1, shift).step(Subtract, problem.signed(a, shift));
            let (form, value) = ((Difference, "rest of whole"), self.values[a + 1] - x);
            target.linear(form, value, chance + chances[a + 1], &rest);
        }
    }

    fn try_like_pair(&mut self, a: Slot, b: Slot, chance: f64) {
        let (problem, x, y) = (self.problem, self.values[a], self.values[b]);
        let difference = |shift| problem.signed(a, shift).step(Subtract, problem.signed(b, shift));
        self.target.linear((Difference, "plain"), x - y, chance, &difference);
        if x < 0.0 || y < 0.0 {
            // Reports write costs as negative, and questions about them go by their size.
            let of_sizes =
                |shift| Program::operand(a, shift).step(Subtract, Program::operand(b, shift));
            self.target.linear((Difference, "of sizes"), x.abs() - y.abs(), chance, &of_sizes);
        }
        if a < b {
            self.try_terms(&[a, b], "pair", chance);
        }
    }

    /// Products, ratios and percentages.
    fn try_scaling_pair(&mut self, a: Slot, b: Slot, chance: f64) {
        let (problem, x, y) = (self.problem, self.values[a], self.values[b]);
        let pair = |operator| problem.signed(a, 0).step(operator, problem.signed(b, 0));
        let target = &mut self.target;
        if a < b && [a, b].iter().any(|slot| problem.mention(*slot).kind != Kind::Money) {
            target.plain((Family::Product, "plain"), x * y, chance, &|| pair(Multiply));
        }
        target.plain((Ratio, "plain"), x / y, chance, &|| pair(Divide));
        target.plain((Share, "plain"), x / y * 100.0, chance, &|| pair(Divide).percent());
        if x < 0.0 || y < 0.0 {
            let of_sizes = || Program::operand(a, 0).step(Divide, Program::operand(b, 0)).percent();
            target.plain((Share, "of sizes"), (x / y).abs() * 100.0, chance, &of_sizes);
        }
        let over = |base| pair(Subtract).step(Divide, problem.signed(base, 0));
        let change = (x - y) / y;
        target.plain((PercentChange, "plain"), change * 100.0, chance, &|| over(b).percent());
        target.plain((PercentChange, "as a fraction"), change, chance, &|| over(b));
        let form = (PercentChange, "of the new");
        target.plain(form, (x - y) / x * 100.0, chance, &|| over(a).percent());
        if problem.mention(b).kind == Kind::Percent && problem.mention(a).kind != Kind::Percent {
            let of = |share: Program, shift| problem.signed(a, shift).step(Multiply, share);
            let share = || problem.signed(b, -2);
            target.linear((Part, "plain"), x * y / 100.0, chance, &|shift| of(share(), shift));
            for (operator, factor) in [(Subtract, 100.0 - y), (Add, 100.0 + y)] {
                let rest = |shift| of(Program::constant(1).step(operator, share()), shift);
                target.linear((Part, "rest"), x * factor / 100.0, chance, &rest);
            }
        }
    }

    /// How many cells of a row or a column pass the threshold, at the scale of that line.
    fn try_counts(&mut self, threshold: &Threshold) {
        let (problem, Some(test)) = (self.problem, threshold.test) else { return };
        for line in &threshold.lines {
            let bound = problem.signed(threshold.slot, line.shift);
            let cells = line.slots.iter().map(|slot| problem.signed(*slot, 0));
            let count =
                Program::Over(Aggregate::Count(test), [bound].into_iter().chain(cells).collect());
            let Some(value) = count.estimate(&|slot| problem.sizes[slot]) else { continue };
            let chances = line.slots.iter().map(|slot| self.fit.whole.chances[*slot].ln());
            let typical = (chances.sum::<f64>() / line.slots.len() as f64).exp();
            let chance = typical * line.slots.len() as f64;
            self.target.plain((Family::Count, line.name), value, chance, &|| count.clone());
        }
    }
}

/// Only a percentage leaves a rest of 100. A cell or a decimal may be one without its sign.
pub(super) fn may_be_percent(problem: &Problem, slot: Slot) -> bool {
    !problem.is_free(slot)
        || problem.place(slot).cell.is_some()
        || !problem.magnitudes[slot].is_whole()
}
