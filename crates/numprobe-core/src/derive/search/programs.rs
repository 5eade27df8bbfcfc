//! Tries the small programs, and weighs each one that gives the gold answer.

mod story;

use super::expect::Expectation;
use super::fit::{Fit, softmax};
use super::target::Target;
use crate::derive::program::{Operator, Program, Slot};
use crate::derive::question::Question;
use crate::derive::scene::{Genre, Scene};
use crate::perturb::Operation;
use crate::tag::Kind;

use Operator::{Add, Divide, Multiply, Subtract};

/// How many of the best-fitting mentions are tried in every subset, and in every three or four.
const SUMMED: usize = 10;
const COMBINED: usize = 7;
/// The longest run of neighbouring mentions that is summed.
const LONGEST_RUN: usize = 12;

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
                self.try_two(slot, other);
            }
        }
        self.try_subsets();
        self.try_runs();
        self.try_signed_sums();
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

    fn try_two(&mut self, a: Slot, b: Slot) {
        let (scene, expect) = (self.scene, self.expect);
        let (x, y) = (self.values[a], self.values[b]);
        let layout = self.layout(a, b);
        let alike = layout
            * self.likeness(a, b)
            * (self.sides[0][a] * self.sides[1][b] + self.sides[1][a] * self.sides[0][b]);
        let any = layout * self.factors[a] * self.factors[b] / (1.0 - self.factors[a]).max(0.1);
        // Multiplying by 1 explains nothing.
        let any = if x == 1.0 || y == 1.0 { any / 10.0 } else { any };
        let pair = |operator, shift| scene.signed(a, shift).step(operator, scene.signed(b, shift));
        let target = &mut self.target;

        target.linear(x - y, expect.difference * alike, Operation::Difference, &|shift| {
            pair(Subtract, shift)
        });
        if x < 0.0 || y < 0.0 {
            // Reports write costs as negative, and questions about them go by their size.
            let sizes = |operator, shift| {
                Program::operand(a, shift).step(operator, Program::operand(b, shift))
            };
            let (x, y) = (x.abs(), y.abs());
            target.linear(
                x - y,
                expect.difference * alike / 4.0,
                Operation::Difference,
                &|shift| sizes(Subtract, shift),
            );
            target.plain(x / y * 100.0, expect.share * any / 4.0, Operation::Ratio, &|| {
                sizes(Divide, 0).percent()
            });
        }
        let change = || pair(Subtract, 0).step(Divide, scene.signed(b, 0));
        let (growth, kind) = ((x - y) / y, Operation::PercentChange);
        target.plain(growth * 100.0, expect.percent_change * any, kind, &|| change().percent());
        target.plain(growth, expect.percent_change * any / 20.0, kind, &change);
        let fall = || pair(Subtract, 0).step(Divide, scene.signed(a, 0)).percent();
        target.plain((x - y) / x * 100.0, expect.percent_change * any / 10.0, kind, &fall);
        target.plain(x / y, expect.ratio * any, Operation::Ratio, &|| pair(Divide, 0));
        target.plain(x / y * 100.0, expect.share * any, Operation::Ratio, &|| {
            pair(Divide, 0).percent()
        });
        if scene.mention(b).kind == Kind::Percent && scene.mention(a).kind != Kind::Percent {
            let of = |share: Program, shift| scene.signed(a, shift).step(Multiply, share);
            let share = || scene.signed(b, -2);
            let weight = expect.part * any;
            target.linear(x * y / 100.0, weight, Operation::Product, &|shift| of(share(), shift));
            for (operator, factor) in [(Subtract, 100.0 - y), (Add, 100.0 + y)] {
                let rest = |shift| of(Program::constant(1).step(operator, share()), shift);
                target.linear(x * factor / 100.0, weight / 2.0, Operation::SeveralSteps, &rest);
            }
        }
        if a < b {
            target.plain(x * y, 2.0 * expect.product * any, Operation::Product, &|| {
                pair(Multiply, 0)
            });
            self.try_terms(&[a, b], 0.7 * alike);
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

    /// The sum of `slots`, their average, and what they leave of 100.
    fn try_terms(&mut self, slots: &[Slot], chance: f64) {
        let scene = self.scene;
        let values = || slots.iter().map(|slot| self.values[*slot]);
        let (total, size) = (values().sum::<f64>(), values().map(f64::abs).sum::<f64>());
        let sum_of = |term: &dyn Fn(Slot) -> Program| {
            let mut in_order = slots.to_vec();
            in_order.sort_unstable();
            Program::sum(in_order.into_iter().map(term)).expect("terms")
        };
        let (target, expect) = (&mut self.target, self.expect);
        let mut offer = |total: f64, chance: f64, sum: &dyn Fn(i32) -> Program| {
            let mean = |shift| sum(shift).step(Divide, Program::constant(slots.len() as i64));
            target.linear(total, expect.sum * chance, Operation::Sum, sum);
            target.linear(
                total / slots.len() as f64,
                expect.average * chance,
                Operation::Average,
                &mean,
            );
        };
        let sum = |shift| sum_of(&|slot| scene.signed(slot, shift));
        offer(total, chance, &sum);
        if size != total {
            offer(size, chance / 2.0, &|shift| sum_of(&|slot| Program::operand(slot, shift)));
        }
        let rest = || Program::constant(100).step(Subtract, sum(0));
        target.plain(
            100.0 - total,
            expect.complement * chance / 3.0,
            Operation::SeveralSteps,
            &rest,
        );
    }

    /// (a + b) / c: the share that two parts have in a whole.
    fn try_joint_shares(&mut self) {
        let scene = self.scene;
        let best: Vec<Slot> = self.ranked.iter().copied().take(SUMMED).collect();
        for (a, b, c) in triples(&best).filter(|(a, b, c)| a < b && c != a && c != b) {
            let chance = self.layout(a, b)
                * self.layout(a, c)
                * self.factors[a]
                * self.factors[b]
                * self.factors[c];
            let share = || {
                scene.signed(a, 0).step(Add, scene.signed(b, 0)).step(Divide, scene.signed(c, 0))
            };
            let (value, kind) =
                ((self.values[a] + self.values[b]) / self.values[c], Operation::SeveralSteps);
            self.target.plain(value, self.expect.ratio * chance / 3.0, kind, &share);
            self.target.plain(value * 100.0, self.expect.share * chance / 3.0, kind, &|| {
                share().percent()
            });
        }
    }

    fn try_subsets(&mut self) {
        let best: Vec<Slot> = self.ranked.iter().copied().take(SUMMED).collect();
        let none: f64 = best.iter().map(|slot| 1.0 - self.terms[*slot]).product();
        self.extend_subset(&mut Vec::new(), &best, none);
    }

    fn extend_subset(&mut self, taken: &mut Vec<Slot>, rest: &[Slot], chance: f64) {
        if taken.len() > 1 {
            self.try_terms(taken, chance);
        }
        for (at, slot) in rest.iter().copied().enumerate() {
            let odds = self.terms[slot] / (1.0 - self.terms[slot]);
            let likeness = taken.first().map_or(1.0, |first| self.likeness(*first, slot));
            if odds * likeness > 1e-3 {
                taken.push(slot);
                self.extend_subset(taken, &rest[at + 1..], chance * odds * likeness);
                taken.pop();
            }
        }
    }

    /// Neighbours in a list, a row or a column, which may be summed though few words fit.
    fn try_runs(&mut self) {
        let scene = self.scene;
        for first in scene.passage_slots() {
            let cell = scene.place(first).cell;
            let later = || (first + 1..scene.passage_slots().end).take(20 * LONGEST_RUN);
            let is_alike = |slot: &Slot| self.likeness(first, *slot) == 1.0;
            let along = later().filter(is_alike).take_while(|slot| {
                scene.place(*slot).cell.map(|cell| cell.row) == cell.map(|cell| cell.row)
            });
            let down = later().filter(|slot| {
                scene
                    .place(*slot)
                    .cell
                    .zip(cell)
                    .is_some_and(|(a, b)| a.column == b.column && a != b)
            });
            let runs: [Vec<Slot>; 2] =
                [along.take(LONGEST_RUN).collect(), down.take(LONGEST_RUN).collect()];
            for run in runs {
                let (mut taken, mut chance) = (vec![first], self.single[first]);
                for slot in run {
                    taken.push(slot);
                    chance += self.single[slot];
                    if taken.len() > 2 {
                        let typical = chance / taken.len() as f64;
                        self.try_terms(&taken, typical * if cell.is_some() { 0.3 } else { 0.03 });
                    }
                }
            }
        }
    }

    fn try_signed_sums(&mut self) {
        let scene = self.scene;
        let best: Vec<Slot> = self.ranked.iter().copied().take(COMBINED).collect();
        let none: f64 = best.iter().map(|slot| 1.0 - self.terms[*slot]).product();
        for subset in (0_u32..1 << best.len()).filter(|bits| matches!(bits.count_ones(), 3 | 4)) {
            let slots: Vec<Slot> = members(&best, subset).collect();
            let odds = slots.iter().map(|slot| {
                self.likeness(slots[0], *slot) * self.terms[*slot] / (1.0 - self.terms[*slot])
            });
            let all = (1 << slots.len()) - 1;
            // About half of the ways to choose signs give a positive result.
            let chance = none * odds.product::<f64>() * 2.0 / f64::from(all - 1);
            for plus in 1..all {
                let total = |bits| members(&slots, bits).map(|slot| self.values[slot]).sum::<f64>();
                let sum = |bits, shift| {
                    Program::sum(members(&slots, bits).map(|slot| scene.signed(slot, shift)))
                        .expect("terms")
                };
                let program = |shift| sum(plus, shift).step(Subtract, sum(all ^ plus, shift));
                let (value, kind) = (total(plus) - total(all ^ plus), Operation::SeveralSteps);
                self.target.linear(value, self.expect.signed_sum * chance, kind, &program);
                if slots.len() == 4 && plus.count_ones() == 2 {
                    let halved = |shift| program(shift).step(Divide, Program::constant(2));
                    self.target.linear(
                        value / 2.0,
                        self.expect.average * chance / 10.0,
                        kind,
                        &halved,
                    );
                }
            }
        }
    }
}

fn members(slots: &[Slot], bits: u32) -> impl Iterator<Item = Slot> {
    slots.iter().enumerate().filter(move |(at, _)| bits >> at & 1 == 1).map(|(_, slot)| *slot)
}

fn triples(slots: &[Slot]) -> impl Iterator<Item = (Slot, Slot, Slot)> {
    let pairs = slots.iter().flat_map(move |a| slots.iter().map(move |b| (*a, *b)));
    pairs.flat_map(move |(a, b)| slots.iter().map(move |c| (a, b, *c)))
}
