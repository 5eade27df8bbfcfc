//! Sums, averages and signed sums of several mentions.

use super::family::Family::{Average, Complement, Ratio, Share, SignedSum, Sum};
use super::programs::{Search, may_be_percent};
use crate::program::Operator::{Add, Divide, Subtract};
use crate::program::{Program, Slot};

/// How many of the best-fitting mentions are tried in every subset, and with every choice of signs.
const SUMMED: usize = 10;
const SIGNED: usize = 7;
/// The longest run of neighbouring mentions that is summed.
const LONGEST_RUN: usize = 12;
/// The odds of the best-fitting mention to be a term of a sum. Its peers get theirs by their fit.
pub(super) const BEST_ODDS: f64 = 2.0;

impl Search<'_> {
    pub(super) fn try_sums(&mut self) {
        let mut best: Vec<Slot> = self.problem.slots().collect();
        best.sort_by(|a, b| self.odds[*b].total_cmp(&self.odds[*a]));
        best.truncate(SUMMED);
        self.extend_subset(&mut Vec::new(), &best, self.chance_of_none(&best));
        self.try_runs();
        self.try_side_totals();
        self.try_joint_shares(&best);
        self.try_signed_sums(&best[..best.len().min(SIGNED)]);
    }

    fn chance_of_none(&self, slots: &[Slot]) -> f64 {
        slots.iter().map(|slot| 1.0 / (1.0 + self.odds[*slot])).product()
    }

    /// The sum of `slots`, their average, and what they leave of 100.
    pub(super) fn try_terms(&mut self, slots: &[Slot], form: &'static str, chance: f64) {
        let problem = self.problem;
        if ![Sum, Average, Complement]
            .iter()
            .any(|family| self.target.is_worth(self.target.prior(*family, chance)))
        {
            return;
        }
        let values = || slots.iter().map(|slot| self.values[*slot]);
        let (total, size) = (values().sum::<f64>(), values().map(f64::abs).sum::<f64>());
        let sum_of = |term: &dyn Fn(Slot) -> Program| {
            let mut in_order = slots.to_vec();
            in_order.sort_unstable();
            Program::sum(in_order.into_iter().map(term)).expect("terms")
        };
        let target = &mut self.target;
        let mut offer = |total: f64, form, sum: &dyn Fn(i32) -> Program| {
            let mean = |shift| sum(shift).step(Divide, Program::constant(slots.len() as i64));
            target.linear((Sum, form), total, chance, sum);
            target.linear((Average, form), total / slots.len() as f64, chance, &mean);
        };
        let sum = |shift| sum_of(&|slot| problem.signed(slot, shift));
        offer(total, form, &sum);
        if size != total {
            offer(size, "of sizes", &|shift| sum_of(&|slot| Program::operand(slot, shift)));
        }
        let rest = || Program::constant(100).step(Subtract, sum(0));
        if slots.iter().any(|slot| may_be_percent(problem, *slot)) {
            target.plain((Complement, form), 100.0 - total, chance, &rest);
        }
    }

    fn extend_subset(&mut self, taken: &mut Vec<Slot>, rest: &[Slot], chance: f64) {
        if taken.len() > 1 {
            self.try_terms(taken, "subset", chance);
        }
        for (at, slot) in rest.iter().copied().enumerate() {
            let chance = chance * self.odds[slot];
            let family = [Sum, Average, Complement].map(|family| self.target.prior(family, chance));
            // The best-fitting mentions come first, and may still raise a chance.
            if self.target.is_worth(BEST_ODDS * family.into_iter().fold(0.0, f64::max)) {
                taken.push(slot);
                self.extend_subset(taken, &rest[at + 1..], chance);
                taken.pop();
            }
        }
    }

    /// (a + b) / c: the share that two parts have in a whole.
    fn try_joint_shares(&mut self, best: &[Slot]) {
        let (problem, chances) = (self.problem, &self.fit.whole.chances);
        let pairs = best.iter().flat_map(|a| best.iter().map(move |b| (*a, *b)));
        for (a, b) in pairs.filter(|(a, b)| a < b) {
            for c in best.iter().copied().filter(|c| *c != a && *c != b) {
                let chance = chances[a] * chances[b] * chances[c];
                if !self.target.is_worth(
                    self.target.prior(Ratio, chance).max(self.target.prior(Share, chance)),
                ) {
                    continue;
                }
                let both = || problem.signed(a, 0).step(Add, problem.signed(b, 0));
                let share = || both().step(Divide, problem.signed(c, 0));
                let value = (self.values[a] + self.values[b]) / self.values[c];
                self.target.plain((Ratio, "joint"), value, chance, &share);
                self.target.plain((Share, "joint"), value * 100.0, chance, &|| share().percent());
            }
        }
    }

    /// Neighbours in a list, a row or a column, which may be summed though few words fit.
    fn try_runs(&mut self) {
        let (problem, chances) = (self.problem, &self.fit.whole.chances);
        let cell = |slot: Slot| problem.place(slot).cell;
        for first in problem.passage_slots() {
            let later = || (first + 1..problem.passage_slots().end).take(20 * LONGEST_RUN);
            let row = |slot: Slot| cell(slot).map(|cell| cell.row);
            let along = later().take_while(|slot| row(*slot) == row(first));
            let along = along.filter(|slot| super::are_alike(problem, first, *slot));
            let is_below = |slot: &Slot| {
                cell(*slot).zip(cell(first)).is_some_and(|(a, b)| a.column == b.column && a != b)
            };
            let down = later().filter(is_below);
            let runs: [Vec<Slot>; 2] =
                [along.take(LONGEST_RUN).collect(), down.take(LONGEST_RUN).collect()];
            for run in runs {
                let (mut taken, mut chance) = (vec![first], chances[first]);
                for slot in run {
                    taken.push(slot);
                    chance += chances[slot];
                    if taken.len() > 2 {
                        self.try_terms(&taken, "run", chance / (taken.len() * LONGEST_RUN) as f64);
                    }
                }
            }
        }
    }

    /// All that one side names, less all that the other does: "more yards of kicks than Ruiz".
    fn try_side_totals(&mut self) {
        let problem = self.problem;
        let [left, right] = self.fit.sides.each_ref().map(|side| {
            let best = side.chances.iter().copied().fold(0.0, f64::max);
            let is_named = |slot: &Slot| side.chances[*slot] > best / 3.0;
            problem.passage_slots().filter(is_named).collect::<Vec<_>>()
        });
        let are_apart = left.iter().all(|slot| !right.contains(slot));
        let is_sum = (3..=LONGEST_RUN).contains(&(left.len() + right.len()));
        if are_apart && is_sum && !left.is_empty() && !right.is_empty() {
            self.try_signs(&left, &right, "side totals", 1.0);
            self.try_signs(&right, &left, "side totals", 1.0);
        }
    }

    fn try_signed_sums(&mut self, best: &[Slot]) {
        let none = self.chance_of_none(best);
        for subset in (0_u32..1 << best.len()).filter(|bits| matches!(bits.count_ones(), 3 | 4)) {
            let all = (1 << subset.count_ones()) - 1;
            let odds: f64 = (0..best.len())
                .filter(|at| subset >> at & 1 == 1)
                .map(|at| self.odds[best[at]])
                .product();
            let chance = none * odds / f64::from(all - 1);
            let prior =
                self.target.prior(SignedSum, chance).max(self.target.prior(Average, chance));
            if self.target.is_worth(prior) {
                let slots = members(best, subset);
                for plus in 1..all {
                    let (plus, minus) = (members(&slots, plus), members(&slots, all ^ plus));
                    self.try_signs(&plus, &minus, "plain", chance);
                }
            }
        }
    }

    fn try_signs(&mut self, plus: &[Slot], minus: &[Slot], form: &'static str, chance: f64) {
        let problem = self.problem;
        let total = |slots: &[Slot]| slots.iter().map(|slot| self.values[*slot]).sum::<f64>();
        let sum = |slots: &[Slot], shift| {
            Program::sum(slots.iter().map(|slot| problem.signed(*slot, shift))).expect("terms")
        };
        let program = |shift| sum(plus, shift).step(Subtract, sum(minus, shift));
        let value = total(plus) - total(minus);
        self.target.linear((SignedSum, form), value, chance, &program);
        if plus.len() == 2 && minus.len() == 2 {
            let halved = |shift| program(shift).step(Divide, Program::constant(2));
            self.target.linear((Average, "difference of two"), value / 2.0, chance, &halved);
        }
    }
}

fn members(slots: &[Slot], bits: u32) -> Vec<Slot> {
    let chosen = slots.iter().enumerate().filter(|(at, _)| bits >> at & 1 == 1);
    chosen.map(|(_, slot)| *slot).collect()
}
