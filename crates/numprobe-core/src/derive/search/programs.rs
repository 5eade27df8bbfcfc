//! Tries the small programs, and weighs each one that gives the gold answer.

mod story;
mod sums;

use super::expect::Expectation;
use super::fit::{Fit, softmax};
use super::target::Target;
use crate::derive::program::Operator::{Add, Divide, Multiply, Subtract};
use crate::derive::program::{Program, Slot};
use crate::derive::question::Question;
use crate::derive::scene::{Genre, Scene};
use crate::perturb::Operation;
use crate::tag::Kind;

/// How many of the best-fitting mentions are tried in every subset, and in every three or four.
const SUMMED: usize = 10;
const COMBINED: usize = 7;

pub(super) struct Search<'a> {
    scene: &'a Scene<'a>,
    expect: &'a Expectation,
    target: Target<'a>,
    /// The mentions' values, as floats that only rule candidates out.
    values: Vec<f64>,
    /// The chance of each slot as the one operand, and as the operand of either side.
    single: Vec<f64>,
    sides: [Vec<f64>; 2],
    /// The same without regard to units, which a product or a ratio changes.
    factors: Vec<f64>,
    /// The chance of each slot to be a term of a sum.
    terms: Vec<f64>,
    /// The slots, the best-fitting first.
    ranked: Vec<Slot>,
}

impl<'a> Search<'a> {
    pub(super) fn new(
        scene: &'a Scene<'a>,
        question: &Question,
        fit: &Fit,
        expect: &'a Expectation,
        target: Target<'a>,
    ) -> Self {
        let shortfalls = fit.shortfalls();
        let mut ranked: Vec<Slot> = scene.slots().collect();
        ranked.sort_by(|a, b| shortfalls[*a].total_cmp(&shortfalls[*b]));
        let is_label = |slot: Slot| match scene.mention(slot).kind {
            Kind::Ordinal => true,
            Kind::Date | Kind::Time => scene.genre != Genre::Story,
            _ => false,
        };
        let either = |slot: Slot| fit.sides[0][slot].max(fit.sides[1][slot]);
        let term =
            |slot: Slot| 0.7 * (-0.7 * shortfalls[slot]).exp() * fit.unit[slot].min(0.0).exp();
        Self {
            values: scene.slots().map(|slot| scene.mention(slot).value.approximate()).collect(),
            single: fit.chances(scene, &fit.whole, question.whole.pick),
            sides: [0, 1].map(|at| fit.chances(scene, &fit.sides[at], question.sides[at].pick)),
            factors: softmax(
                scene.slots().map(|slot| either(slot) - if is_label(slot) { 4.0 } else { 0.0 }),
            ),
            terms: scene.slots().map(term).collect(),
            scene,
            expect,
            target,
            ranked,
        }
    }

    pub(super) fn run(mut self) -> Target<'a> {
        for slot in self.scene.slots() {
            self.try_one(slot);
            for other in self.scene.slots().filter(|other| *other != slot) {
                self.try_like_pair(slot, other);
                self.try_scaling_pair(slot, other);
            }
        }
        self.try_subsets();
        self.try_runs();
        self.try_signed_sums();
        self.try_side_totals();
        self.try_joint_shares();
        if self.expect.mixed > 0.0 {
            self.try_two_steps();
            self.try_bills();
            self.try_constants();
        }
        self.target
    }

    fn try_one(&mut self, a: Slot) {
        let (scene, x, chance) = (self.scene, self.values[a], self.single[a]);
        let copy = self.expect.copy * chance;
        self.target.linear(x, copy, Operation::Copy, &|shift| scene.signed(a, shift));
        if x < 0.0 {
            self.target
                .linear(-x, copy / 2.0, Operation::Copy, &|shift| Program::operand(a, shift));
        }
        self.target.plain(
            100.0 - x,
            self.expect.complement * chance,
            Operation::Difference,
            &|| Program::constant(100).step(Subtract, scene.signed(a, 0)),
        );
    }

    /// The sum and the difference of two numbers of one sort.
    fn try_like_pair(&mut self, a: Slot, b: Slot) {
        let (scene, expect) = (self.scene, self.expect);
        let (x, y) = (self.values[a], self.values[b]);
        let difference = |shift| scene.signed(a, shift).step(Subtract, scene.signed(b, shift));
        if a == b + 1 && a < scene.passage_slots().end && scene.passage.is_part_of_next(b) {
            // "20 of 31" leaves 11, whatever words the question has for them.
            let weight = expect.rest_of_whole * (self.single[a] + self.single[b]);
            self.target.linear(x - y, weight, Operation::Difference, &difference);
        }
        let [left, right] = &self.sides;
        let chance = self.layout(a, b) * (left[a] * right[b] + right[a] * left[b]);
        if !self.target.is_worth(chance) {
            return;
        }
        let chance = chance * self.likeness(a, b);
        let weight = expect.difference * chance;
        self.target.linear(x - y, weight, Operation::Difference, &difference);
        if x < 0.0 || y < 0.0 {
            // Reports write costs as negative, and questions about them go by their size.
            let of_sizes =
                |shift| Program::operand(a, shift).step(Subtract, Program::operand(b, shift));
            self.target.linear(x.abs() - y.abs(), weight / 4.0, Operation::Difference, &of_sizes);
        }
        if a < b {
            self.try_terms(&[a, b], 0.7 * chance);
        }
    }

    /// Products, ratios and percentages, whose operands may be of any sort.
    fn try_scaling_pair(&mut self, a: Slot, b: Slot) {
        let (scene, expect) = (self.scene, self.expect);
        let (x, y) = (self.values[a], self.values[b]);
        let chance = self.layout(a, b) * self.factors[a] * self.factors[b]
            / (1.0 - self.factors[a]).max(0.1);
        // Multiplying by 1 explains nothing.
        let chance = if x == 1.0 || y == 1.0 { chance / 10.0 } else { chance };
        let likeliest = [2.0 * expect.product, expect.ratio, expect.share, expect.percent_change];
        let is_percent = scene.mention(b).kind == Kind::Percent;
        if !is_percent && !self.target.is_worth(chance * likeliest.into_iter().fold(0.0, f64::max))
        {
            return;
        }
        let pair = |operator| scene.signed(a, 0).step(operator, scene.signed(b, 0));
        let target = &mut self.target;
        if a < b {
            target.plain(x * y, 2.0 * expect.product * chance, Operation::Product, &|| {
                pair(Multiply)
            });
        }
        target.plain(x / y, expect.ratio * chance, Operation::Ratio, &|| pair(Divide));
        let weight = expect.share * chance;
        target.plain(x / y * 100.0, weight, Operation::Ratio, &|| pair(Divide).percent());
        if x < 0.0 || y < 0.0 {
            let of_sizes = || Program::operand(a, 0).step(Divide, Program::operand(b, 0)).percent();
            target.plain((x / y).abs() * 100.0, weight / 4.0, Operation::Ratio, &of_sizes);
        }
        if expect.percent_change > 0.0 {
            let (weight, kind) = (expect.percent_change * chance, Operation::PercentChange);
            let over = |base| pair(Subtract).step(Divide, scene.signed(base, 0));
            target.plain((x - y) / y * 100.0, weight, kind, &|| over(b).percent());
            target.plain((x - y) / y, weight / 20.0, kind, &|| over(b));
            target.plain((x - y) / x * 100.0, weight / 10.0, kind, &|| over(a).percent());
        }
        if is_percent && scene.mention(a).kind != Kind::Percent {
            let of = |share: Program, shift| scene.signed(a, shift).step(Multiply, share);
            let (share, weight) = (|| scene.signed(b, -2), expect.part * chance);
            target.linear(x * y / 100.0, weight, Operation::Product, &|shift| of(share(), shift));
            for (operator, factor) in [(Subtract, 100.0 - y), (Add, 100.0 + y)] {
                let rest = |shift| of(Program::constant(1).step(operator, share()), shift);
                target.linear(x * factor / 100.0, weight / 2.0, Operation::SeveralSteps, &rest);
            }
        }
    }

    /// In a table, operands nearly always share a row or a column.
    fn layout(&self, a: Slot, b: Slot) -> f64 {
        match (self.scene.place(a).cell, self.scene.place(b).cell) {
            (Some(a), Some(b)) if a == b => 0.0,
            (Some(a), Some(b)) if a.row == b.row || a.column == b.column => 3.0,
            (None, None) => 1.0,
            _ => 0.1,
        }
    }

    /// Only like things are added up.
    fn likeness(&self, a: Slot, b: Slot) -> f64 {
        let (one, other) = (self.scene.mention(a).kind, self.scene.mention(b).kind);
        match one == other || (one.is_movable() && self.scene.share_unit(a, b)) {
            true => 1.0,
            false if one.is_movable() && other.is_movable() => {
                if self.scene.genre == Genre::Table {
                    1.0
                } else {
                    0.3
                }
            }
            false => 0.03,
        }
    }
}

fn triples(slots: &[Slot]) -> impl Iterator<Item = (Slot, Slot, Slot)> {
    let pairs = slots.iter().flat_map(move |a| slots.iter().map(move |b| (*a, *b)));
    pairs.flat_map(move |(a, b)| slots.iter().map(move |c| (a, b, *c)))
}
