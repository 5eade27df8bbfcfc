//! Binds the numbers of a dataset's own derivation to the mentions that they stand for.
//!
//! Where a number could have come from more than one place, all those places are pinned: it then
//! keeps its value whichever was meant.

use super::formula::{Formula, Literal, MOST_TOKENS};
use crate::derive::program::{Operator, Program, Slot, Tree};
use crate::derive::scene::{Genre, Scene};
use crate::derive::text::{Cue, LISTABLE};
use crate::number::Number;
use crate::perturb::Refusal;
use crate::tag::Kind;

pub(super) struct Binder<'s, 'a> {
    scene: &'s mut Scene<'a>,
    steps: Vec<Step>,
    /// How often each slot may have been used.
    uses: Vec<usize>,
    /// The numbers of a solution that are still to be bound.
    ahead: Vec<Number>,
}

/// One step of a worked solution.
pub(super) struct Step {
    pub(super) program: Program,
    value: Number,
    /// Whether a later step may have taken up its value.
    is_used: bool,
}

/// A worked solution, bound.
pub(super) struct Solution {
    pub(super) steps: Vec<Step>,
    /// The mentions that it never names.
    pub(super) unused: Vec<Slot>,
}

impl<'s, 'a> Binder<'s, 'a> {
    pub(super) fn new(scene: &'s mut Scene<'a>) -> Self {
        Self { uses: vec![0; scene.moves.len()], scene, steps: Vec::new(), ahead: Vec::new() }
    }

    pub(super) fn bind(&mut self, formula: &Formula) -> Result<Program, Refusal> {
        Ok(match formula {
            Tree::Leaf(literal) => self.bind_literal(literal, false)?,
            Tree::Negated(inner) => self.bind(inner)?.negated_if(true),
            Tree::Percent(inner) => self.bind(inner)?.percent(),
            Tree::Step(operator, left, right) => {
                if let Some(both) = self.bind_pair(*operator, left, right) {
                    return Ok(both);
                }
                let mut side = |own: &Formula, other: &Formula| match own {
                    Tree::Leaf(literal) => {
                        let is_constant = self.is_structural(*operator, literal, other);
                        self.bind_literal(literal, is_constant)
                    }
                    _ => self.bind(own),
                };
                side(left, right)?.step(*operator, side(right, left)?)
            }
        })
    }

    /// Binds the steps of a solution, of which number `last` gives the answer.
    ///
    /// A solution leaves out what it does in the head. So a number that it never names is pinned,
    /// as is a small one that it names more often than the text does. A step that leads nowhere was
    /// compared with another or taken up in words, and its numbers are pinned too.
    pub(super) fn bind_solution(
        mut self,
        steps: &[Formula],
        last: usize,
    ) -> Result<Solution, Refusal> {
        self.ahead =
            steps.iter().flat_map(Tree::leaves).map(|literal| literal.value.clone()).collect();
        for step in steps {
            let program = self.bind(step)?;
            if program.parts().len() > MOST_TOKENS || steps.len() > MOST_TOKENS {
                return Err(Refusal::SearchLimit);
            }
            let value = step.value().ok_or(Refusal::BadDerivation)?;
            self.steps.push(Step { program, value, is_used: false });
        }
        let is_unaccounted = |slot: &Slot| {
            let (stated, uses) = (self.scene.equal_to(*slot).count(), self.uses[*slot]);
            let is_small = self.scene.mention(*slot).value.to_i64().is_some_and(|value| value <= 4);
            uses < stated || (uses > stated && is_small)
        };
        let idle = self.steps.iter().enumerate().filter(|(at, step)| *at != last && !step.is_used);
        let doubtful = self.scene.slots().filter(is_unaccounted);
        self.pin(doubtful.chain(idle.flat_map(|(_, step)| step.program.slots())).collect());
        let unused = self.scene.slots().filter(|slot| self.uses[*slot] == 0).collect();
        Ok(Solution { steps: self.steps, unused })
    }

    /// One slot stands in a program for all of its value, so all of them are pinned with it.
    fn pin(&mut self, slots: Vec<Slot>) {
        let equal: Vec<Slot> =
            slots.into_iter().flat_map(|slot| self.scene.equal_to(slot)).collect();
        self.scene.pin(equal);
    }

    /// The `count` steps of this value that wait to be taken up, if the solution names the value
    /// just so often from here on, and no mention of it waits too.
    fn take_waiting(&mut self, literal: &Literal, count: usize) -> Option<Vec<Program>> {
        let value = &literal.value;
        let is_waiting = |step: &Step| step.value == *value && !step.is_used;
        let is_certain = self.steps.iter().filter(|step| is_waiting(step)).count() == count
            && self.ahead.iter().filter(|ahead| *ahead == value).count() == count
            && self.mentioned(literal).iter().all(|(slot, _)| self.uses[*slot] > 0);
        is_certain.then(|| {
            self.ahead.retain(|ahead| ahead != value);
            let waiting = self.steps.iter_mut().filter(|step| is_waiting(step));
            let take = |step: &mut Step| {
                step.is_used = true;
                step.program.clone()
            };
            waiting.map(take).collect()
        })
    }

    /// 26 + 26, where two steps came to 26: it does not matter which is which.
    fn bind_pair(
        &mut self,
        operator: Operator,
        left: &Formula,
        right: &Formula,
    ) -> Option<Program> {
        let (Tree::Leaf(literal), Operator::Add | Operator::Multiply) = (left, operator) else {
            return None;
        };
        let both = (left == right).then(|| self.take_waiting(literal, 2))??;
        both.into_iter().reduce(|left, right| left.step(operator, right))
    }

    /// Whether its place in the formula suggests a constant: the 3 of (a + b + c) / 3.
    fn is_structural(&self, operator: Operator, literal: &Literal, other: &Formula) -> bool {
        let Some(value) = literal.value.to_i64() else { return false };
        let in_story = self.scene.genre == Genre::Story;
        match operator {
            Operator::Divide if value > 1 && value as usize == self.terms(other) => {
                !in_story || self.scene.says(Cue::Average)
            }
            Operator::Multiply | Operator::Divide => {
                !in_story && (value <= LISTABLE || [100, 365, 1000, 1_000_000].contains(&value))
            }
            Operator::Add | Operator::Subtract => {
                !in_story
                    && value == 1
                    && !matches!(other, Tree::Leaf(Literal { is_percent: false, .. }))
            }
        }
    }

    fn terms(&self, formula: &Formula) -> usize {
        let result =
            |literal: &Literal| self.steps.iter().rfind(|step| step.value == literal.value);
        match formula {
            Tree::Leaf(literal) => result(literal).map_or(1, |step| step.program.terms()),
            _ => formula.terms(),
        }
    }

    fn bind_literal(&mut self, literal: &Literal, is_structural: bool) -> Result<Program, Refusal> {
        let value = &literal.value;
        if let Some(mut waiting) = self.take_waiting(literal, 1) {
            return Ok(waiting.remove(0));
        }
        if let Some(at) = self.ahead.iter().position(|ahead| ahead == value) {
            self.ahead.swap_remove(at);
        }
        let mut programs: Vec<Program> = Vec::new();
        if literal.is_constant
            || is_structural
            || self.scene.implied.contains(value)
            || self.is_part_of_fixed(value)
        {
            programs.push(Program::constant(value.clone()));
        }
        for step in self.steps.iter_mut().rev().filter(|step| step.value == *value) {
            step.is_used = true;
            if !programs.contains(&step.program) {
                programs.push(step.program.clone());
            }
        }
        // Mentions of one value move as one, unless they are written or treated differently.
        let mut fates = Vec::new();
        for (slot, shift) in self.mentioned(literal) {
            self.uses[slot] += 1;
            let mention = self.scene.mention(slot);
            let fate = (self.scene.moves[slot], mention.value.abs(), mention.scale);
            if !fates.contains(&fate) {
                fates.push(fate);
                programs.push(Program::operand(slot, shift));
            }
        }
        if programs.len() > 1 {
            self.pin(programs.iter().flat_map(Program::slots).collect());
        }
        programs.into_iter().next().map_or_else(|| self.bind_unstated(value), Ok)
    }

    /// The slots that have this value, each with the shift that gives it.
    fn mentioned(&self, literal: &Literal) -> Vec<(Slot, i32)> {
        let scene = &*self.scene;
        let at_shifts = |shifts: &dyn Fn(Slot) -> Vec<i32>| -> Vec<(Slot, i32)> {
            let matching = |slot: Slot| {
                let magnitude = scene.mention(slot).value.abs();
                Some((
                    slot,
                    shifts(slot)
                        .into_iter()
                        .find(|shift| magnitude.shifted(*shift) == literal.value)?,
                ))
            };
            scene.slots().filter_map(matching).collect()
        };
        let mut found = at_shifts(&|slot| match scene.mention(slot) {
            mention if mention.kind == Kind::Percent || literal.is_percent => vec![0, -2],
            mention => vec![0, -mention.scale],
        });
        let is_percent = |(slot, _): &(Slot, i32)| scene.mention(*slot).kind == Kind::Percent;

        if literal.is_percent && found.iter().any(is_percent) {
            found.retain(is_percent);
        }
        if found.is_empty() && !literal.is_constant {
            // The formula may be in other units: dollars for cents, thousands for millions.
            found = at_shifts(&|slot| match (scene.genre, scene.mention(slot).kind) {
                (Genre::Story, Kind::Money) => vec![2, -2],
                (Genre::Story, _) => Vec::new(),
                _ if literal.value.to_i64().is_some_and(|value| value <= 1000) => Vec::new(),
                _ => vec![3, -3, 6, -6],
            });
        }
        found
    }

    /// The 3 or the 4 of a fraction that stays, or what a percentage leaves: 75 for 25%.
    fn is_part_of_fixed(&self, value: &Number) -> bool {
        let hundred = Number::from(100);
        self.scene.genre == Genre::Story
            && self.scene.slots().any(|slot| {
                let mention = self.scene.mention(slot);
                if mention.kind == Kind::Percent {
                    let around = [&hundred - &mention.value, &hundred + &mention.value];
                    return around
                        .iter()
                        .any(|share| share == value || share.shifted(-2) == *value);
                }
                let is_fraction = mention.figure_span.is_none() && !mention.value.is_whole();
                let denominator = (2..=100)
                    .map(Number::from)
                    .find(|n| is_fraction && (n * &mention.value).is_whole());
                denominator
                    .is_some_and(|below| below == *value || &below * &mention.value == *value)
            })
    }

    /// A number that stands nowhere was worked out in the head, or is common knowledge. Whatever it
    /// could have been worked out from is pinned.
    fn bind_unstated(&mut self, value: &Number) -> Result<Program, Refusal> {
        const MOST_KNOWN: usize = 40;
        let is_common = value.to_i64().is_some_and(|value| value <= LISTABLE || value == 100);
        if self.scene.genre != Genre::Story || self.uses.len() + self.steps.len() > MOST_KNOWN {
            return if is_common {
                Ok(Program::constant(value.clone()))
            } else {
                Err(Refusal::BadDerivation)
            };
        }
        let stated = self.scene.slots().map(|slot| match self.scene.mention(slot).kind {
            Kind::Percent => Program::operand(slot, -2),
            _ => Program::operand(slot, 0),
        });

        let known: Vec<(Program, Number)> = stated
            .chain(self.steps.iter().map(|step| step.program.clone()))
            .chain(self.scene.implied.iter().cloned().map(Program::constant))
            .chain([Program::constant(1)])
            .filter_map(|program| Some((program.clone(), self.scene.run(&program)?)))
            .collect();
        let mut is_explained = is_common;
        for (at, (one, x)) in known.iter().enumerate() {
            for (other, y) in known.iter().take(at).chain(&known[at + 1..]) {
                let operators =
                    [Operator::Add, Operator::Subtract, Operator::Multiply, Operator::Divide];
                if operators.iter().any(|operator| operator.apply(x, y).as_ref() == Some(value)) {
                    self.pin(one.slots().chain(other.slots()).collect());
                    is_explained = true;
                }
            }
        }
        is_explained.then(|| Program::constant(value.clone())).ok_or(Refusal::BadDerivation)
    }
}
