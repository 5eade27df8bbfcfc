//! The programs that only a word problem is likely to need.

use super::{COMBINED, Search, triples};
use crate::derive::program::Operator::{self, Add, Divide, Multiply, Subtract};
use crate::derive::program::{Program, Slot};
use crate::perturb::Operation;

impl Search<'_> {
    /// (a ∘ b) ∘ c and c ∘ (a ∘ b) in a word problem, where c may be a or b again.
    pub(super) fn try_two_steps(&mut self) {
        const OPERATORS: [Operator; 4] = [Add, Subtract, Multiply, Divide];
        let scene = self.scene;
        let best: Vec<Slot> = self.ranked.iter().copied().take(COMBINED).collect();
        let scales = |operator| matches!(operator, Multiply | Divide);
        let commutes = |operator| matches!(operator, Add | Multiply);
        for (a, b, c) in triples(&best).filter(|(a, b, _)| a != b) {
            let repeats = c == a || c == b;
            let chance = [a, b, c].map(|slot| self.factors[slot]).iter().product::<f64>();
            for (inner, outer) in
                OPERATORS.into_iter().flat_map(|inner| OPERATORS.map(|outer| (inner, outer)))
            {
                // A repeated number must not simply undo the first step.
                let undoes = repeats
                    && scales(inner) == scales(outer)
                    && (inner, outer) != (Add, Add)
                    && (inner, outer, c) != (Subtract, Add, a);
                if undoes
                    || (commutes(inner) && a > b)
                    || !(repeats || scales(inner) || scales(outer))
                {
                    continue;
                }
                let family = if scales(inner) || scales(outer) {
                    self.expect.mixed
                } else {
                    self.expect.signed_sum
                };
                let weight = family * chance * if repeats { 0.1 } else { 0.5 };
                let step = approximately(inner, self.values[a], self.values[b]);
                let first = || scene.signed(a, 0).step(inner, scene.signed(b, 0));
                let kind = Operation::SeveralSteps;
                if step <= 0.0 {
                    continue;
                }
                let value = approximately(outer, step, self.values[c]);
                self.target.plain(value, weight, kind, &|| first().step(outer, scene.signed(c, 0)));
                if !commutes(outer) {
                    let value = approximately(outer, self.values[c], step);
                    self.target
                        .plain(value, weight, kind, &|| scene.signed(c, 0).step(outer, first()));
                }
            }
        }
    }

    /// a × b + c × d over four numbers in a row: "3 books at $12 and 2 pens at $4".
    pub(super) fn try_bills(&mut self) {
        let scene = self.scene;
        for (first, four) in self.values.windows(4).enumerate() {
            let product = |at: Slot| scene.signed(at, 0).step(Multiply, scene.signed(at + 1, 0));
            let weight = self.expect.mixed / self.values.len() as f64;
            let bill = || product(first).step(Add, product(first + 2));
            self.target.plain(
                four[0] * four[1] + four[2] * four[3],
                weight,
                Operation::SeveralSteps,
                &bill,
            );
        }
    }

    /// A number times or over a constant that the story calls for: "twice as many", "per year".
    pub(super) fn try_constants(&mut self) {
        let scene = self.scene;
        for constant in
            scene.implied.iter().filter(|constant| constant.to_i64().is_some_and(|whole| whole > 1))
        {
            for slot in scene.slots() {
                for (operator, operation) in
                    [(Multiply, Operation::Product), (Divide, Operation::Ratio)]
                {
                    let value = approximately(operator, self.values[slot], constant.approximate());
                    let weight =
                        self.expect.product * self.factors[slot] / (2 * scene.implied.len()) as f64;
                    let program = || {
                        scene.signed(slot, 0).step(operator, Program::constant(constant.clone()))
                    };
                    self.target.plain(value, weight, operation, &program);
                }
            }
        }
    }
}

fn approximately(operator: Operator, left: f64, right: f64) -> f64 {
    match operator {
        Add => left + right,
        Subtract => left - right,
        Multiply => left * right,
        Divide => left / right,
    }
}
