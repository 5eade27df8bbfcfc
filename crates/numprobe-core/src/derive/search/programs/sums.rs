//! Sums, averages and signed sums of several mentions.

use super::{COMBINED, SUMMED, Search, triples};
use crate::derive::program::Operator::{Add, Divide, Subtract};
use crate::derive::program::{Program, Slot};
use crate::perturb::Operation;

/// The longest run of neighbouring mentions that is summed.
const LONGEST_RUN: usize = 12;

impl Search<'_> {
    /// The sum of `slots`, their average, and what they leave of 100.
    pub(super) fn try_terms(&mut self, slots: &[Slot], chance: f64) {
        if !self.target.is_worth(chance) {
            return;
        }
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
    pub(super) fn try_joint_shares(&mut self) {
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

    pub(super) fn try_subsets(&mut self) {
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
    pub(super) fn try_runs(&mut self) {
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

    /// All that one side names, less all that the other does: "more yards of kicks than Ruiz".
    pub(super) fn try_side_totals(&mut self) {
        let scene = self.scene;
        let [left, right] = self.sides.each_ref().map(|chances| {
            let best = chances.iter().copied().fold(0.0, f64::max);
            scene.passage_slots().filter(|slot| chances[*slot] > best / 3.0).collect::<Vec<_>>()
        });
        let are_apart = left.iter().all(|slot| !right.contains(slot));
        if !are_apart
            || left.is_empty()
            || right.is_empty()
            || !(3..=LONGEST_RUN).contains(&(left.len() + right.len()))
        {
            return;
        }
        for (plus, minus) in [(&left, &right), (&right, &left)] {
            let total = |slots: &[Slot]| slots.iter().map(|slot| self.values[*slot]).sum::<f64>();
            let sum = |slots: &[Slot], shift| {
                Program::sum(slots.iter().map(|slot| scene.signed(*slot, shift))).expect("terms")
            };
            let program = |shift| sum(plus, shift).step(Subtract, sum(minus, shift));
            self.target.linear(
                total(plus) - total(minus),
                self.expect.signed_sum,
                Operation::SeveralSteps,
                &program,
            );
        }
    }

    pub(super) fn try_signed_sums(&mut self) {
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
            let chance = none * odds.product::<f64>() * if slots.len() == 3 { 2.0 } else { 1.0 }
                / f64::from(all - 1);
            if !self.target.is_worth(chance) {
                continue;
            }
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
