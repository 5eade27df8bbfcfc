//! Chooses a reading for each number of a derivation, and keeps the likeliest whole choices.

use super::algebra;
use super::formula::{Formula, MOST_TOKENS};
use super::gaps::{
    DOUBLED, REUSED, SMALL_CONSTANT, UNSTATED, UNUSED, UNUSED_WORD, limits, overused, remainder,
    suspects,
};
use super::placing::BoundStep;
use super::readings::{Known, Reader, Reading, Site, size_name};
use super::solution::Step;
use super::token::{Literal, Origin};
use crate::derive::propose::{Candidate, Source};
use crate::derive::weights::Score;
use crate::program::{Condition, Operator, Program, Slot, Tree};
use crate::text::{Cue, Cues, LISTABLE, Problem, Reason};

/// How many choices are carried from one number to the next.
const WIDTH: usize = 60;
/// A choice that scores this much less than the best cannot catch up.
const HOPELESS: f64 = 14.0;

#[derive(Clone)]
struct Binding<'w> {
    /// The index of each number's reading.
    choices: Vec<u8>,
    /// The classes of mentions, the steps and the implied constants, once for each use.
    classes: Vec<Slot>,
    steps: Vec<usize>,
    constants: Vec<usize>,
    /// How many of those classes and steps were used before the present step.
    before_step: (usize, usize),
    /// What is unusual in it.
    oddities: Vec<&'static str>,
    score: Score<'w>,
}

/// The programs that `steps` may stand for, each with what is unusual in it. The last step gives the
/// answer.
pub(super) fn bind<'w>(
    reader: &Reader<'_, 'w>,
    steps: &[Step],
    compares: bool,
) -> Vec<(Candidate<'w>, Vec<&'static str>)> {
    let (mut readings, mut starts) = (Vec::<Vec<Reading>>::new(), Vec::new());
    for (at, step) in steps.iter().enumerate() {
        let (mut literals, earlier) = (Vec::new(), &steps[..at]);
        roles(&step.formula, "result", earlier, &mut literals);
        starts.push(readings.len());
        let sites = literals.into_iter().map(|(literal, role)| Site {
            literal,
            earlier,
            words: &step.words,
            role,
        });
        readings.extend(sites.map(|site| reader.readings(&site)));
    }
    let score = reader.weights.score();
    let empty = Binding {
        choices: Vec::new(),
        classes: Vec::new(),
        steps: Vec::new(),
        constants: Vec::new(),
        before_step: (0, 0),
        oddities: Vec::new(),
        score,
    };
    let mut beam = vec![empty];
    for (index, options) in readings.iter().enumerate() {
        if starts.contains(&index) {
            beam.iter_mut().for_each(|binding| {
                binding.before_step = (binding.classes.len(), binding.steps.len())
            });
        }
        let choices = beam.iter().flat_map(|binding| {
            (0..options.len()).map(|at| binding.with(reader, at, &options[at]))
        });
        beam = choices.collect();
        beam.sort_by(|a, b| b.score.total.total_cmp(&a.score.total));
        let best = beam.first().map_or(0.0, |best| best.score.total);
        beam.truncate(
            WIDTH.min(beam.partition_point(|binding| binding.score.total > best - HOPELESS)),
        );
    }
    beam.into_iter()
        .filter_map(|binding| binding.finish(reader, steps, (&readings, &starts), compares))
        .collect()
}

/// The literals from left to right, each with what it is to the operation that takes it.
fn roles<'f>(
    formula: &'f Formula,
    role: &'static str,
    earlier: &[Step],
    found: &mut Vec<(&'f Literal, &'static str)>,
) {
    match formula {
        Tree::Leaf(literal) => {
            found.extend((literal.origin != Origin::Unknown).then_some((literal, role)))
        }
        Tree::Negated(inner) | Tree::Percent(inner) | Tree::Round(_, inner) => {
            roles(inner, role, earlier, found)
        }
        Tree::Over(_, all) => all.iter().for_each(|one| roles(one, "term", earlier, found)),
        Tree::Step(operator, left, right) => {
            let sum = earlier
                .iter()
                .rfind(|step| matches!(&**left, Tree::Leaf(sum) if sum.value == step.result.value));
            let terms = sum.map_or(&**left, |step| &step.formula).terms();
            let counts_terms =
                terms > 1 && right.value().and_then(|count| count.to_i64()) == Some(terms as i64);
            let [left_role, right_role] = match operator {
                Operator::Add | Operator::Subtract if left.scales() || right.scales() => {
                    ["beside a product"; 2]
                }
                Operator::Add | Operator::Subtract => ["term"; 2],
                Operator::Multiply => ["factor"; 2],
                _ => ["dividend", if counts_terms { "count of terms" } else { "divisor" }],
            };
            roles(left, left_role, earlier, found);
            roles(right, right_role, earlier, found);
        }
    }
}

impl<'w> Binding<'w> {
    fn with(&self, reader: &Reader, choice: usize, reading: &Reading<'w>) -> Self {
        let (problem, model, mut next) = (reader.problem, reader.model, self.clone());
        next.choices.push(choice as u8);
        next.score.absorb(&reading.score);
        next.oddities.extend(match &reading.tree {
            Tree::Leaf(Known::Constant { value, slot: None, implied: None }) => {
                match value.to_i64() {
                    Some(0..=2 | 100) => None,
                    Some(..=LISTABLE) => Some(SMALL_CONSTANT),
                    _ => Some(UNSTATED),
                }
            }
            Tree::Step(..) => Some("step in the head"),
            Tree::Round(..) => Some("rounding"),
            _ => None,
        });
        for known in reading.tree.leaves() {
            match known {
                Known::Mention { slot, .. } => {
                    let class = problem.class[*slot];
                    let uses = next.classes.iter().filter(|used| **used == class).count();
                    if uses > 0 {
                        let is_restated =
                            uses < problem.class.iter().filter(|other| **other == class).count();
                        next.oddities.extend((!is_restated).then_some(REUSED));
                        let how = if is_restated { "restated" } else { "again" };
                        next.score.mark(&[model, "mention", how, size_name(problem.sizes[*slot])]);
                    }
                    let stated = problem.class.iter().filter(|other| **other == class).count();
                    let in_step = next.classes[next.before_step.0..]
                        .iter()
                        .filter(|used| **used == class)
                        .count();
                    next.oddities.extend((in_step >= stated).then_some(DOUBLED));
                    next.score.mark_if(in_step >= stated, &[model, "mention", "twice in a step"]);
                    next.score.mark_if(uses == 0, &[model, "mention", "first"]);
                    next.classes.push(class);
                }
                Known::Step(at) => {
                    let is_plain = matches!(reading.tree, Tree::Leaf(_));
                    next.score.mark(&[
                        model,
                        "step",
                        if next.steps.contains(at) { "again" } else { "first" },
                        if is_plain { "itself" } else { "changed" },
                    ]);
                    next.score.mark_if(
                        next.steps[next.before_step.1..].contains(at),
                        &[model, "step", "twice in a step"],
                    );
                    next.steps.push(*at);
                }
                Known::Constant { slot, .. } => {
                    next.classes.extend(slot.map(|slot| problem.class[slot]));
                }
            }
        }
        next
    }

    fn finish(
        mut self,
        reader: &Reader,
        steps: &[Step],
        (readings, starts): (&[Vec<Reading>], &[usize]),
        compares: bool,
    ) -> Option<(Candidate<'w>, Vec<&'static str>)> {
        let (problem, model) = (reader.problem, reader.model);
        let bound = self.bound(steps, readings)?;
        let mut programs: Vec<Program> = bound.iter().map(|step| step.program.clone()).collect();
        let program = programs.pop()?;
        let (mut pins, mut conditions) = (Vec::new(), Vec::new());
        for literal in steps.iter().flat_map(|step| step.formula.leaves()) {
            // Whatever the tagger took them for, the parts of a date stay.
            let Origin::Calendar(dates) = &literal.origin else { continue };
            let is_part = |slot: &Slot| {
                let mut parts = dates.iter().flat_map(|date| [date.year, date.month, date.day]);
                parts.any(|part| problem.sizes[*slot] == part as f64)
            };
            pins.extend(Reason::Date.pins(problem.slots().filter(is_part)));
        }
        if model == "solution" {
            self.forget_dead_ends(problem, readings, starts);
            self.weigh_leftovers(reader, programs.len());
            let used: Vec<Slot> = program.slots().map(|slot| problem.class[slot]).collect();
            let unused: Vec<Slot> =
                problem.slots().filter(|slot| !used.contains(&problem.class[*slot])).collect();
            conditions
                .extend(unused.iter().flat_map(|slot| limits(problem, *slot, (&programs, &used))));
            conditions.extend(remainder(problem, &program));
            pins.extend(Reason::Unused.pins(unused));
            for (options, choice) in readings.iter().zip(&self.choices) {
                let chosen = &options[*choice as usize];
                let overused = overused(problem, (options, chosen), &self.classes);
                pins.extend(
                    Reason::Rival.pins(suspects(options, chosen).into_iter().chain(overused)),
                );
            }
            // A step that leads nowhere was the loser of a comparison.
            for idle in (0..programs.len()).filter(|at| compares && !self.steps.contains(at)) {
                let against =
                    |other: &Program| Condition::Order(vec![programs[idle].clone(), other.clone()]);
                conditions.extend(programs.iter().map(against));
            }
        }
        let steps = if model == "solution" { bound } else { Vec::new() };
        let candidate = Candidate::new(program, Source::Given, self.score);
        Some((Candidate { pins, conditions, steps, ..candidate }, self.oddities))
    }

    /// The programs of each step, or `None` where one grows too long.
    fn bound(&self, steps: &[Step], readings: &[Vec<Reading>]) -> Option<Vec<BoundStep>> {
        let mut chosen =
            readings.iter().zip(&self.choices).map(|(options, at)| &options[*at as usize].tree);
        let mut bound: Vec<BoundStep> = Vec::new();
        for step in steps {
            let mut operands = Vec::new();
            let mut bind = |literal: &Literal| {
                let reading = chosen.next().expect("a reading for each literal");
                let operand = reading.grafted(&mut |known| match known {
                    Known::Mention { slot, shift } => Program::operand(*slot, *shift),
                    Known::Step(at) => bound[*at].program.clone(),
                    Known::Constant { value, .. } => Program::constant(value.clone()),
                });
                operands.push((literal.value.clone(), operand.clone()));
                operand
            };
            let program = match step.is_equation() {
                true => algebra::solved(&step.formula, &mut bind)?,
                false => step.formula.grafted(&mut bind),
            };
            if program.parts().len() > 2 * MOST_TOKENS {
                return None;
            }
            let (sentence, result) = (step.sentence, step.result.value.clone());
            bound.push(BoundStep { sentence, operands, result, program });
        }
        Some(bound)
    }

    /// Keeps only the uses that lead to the answer. `starts` holds each step's first literal.
    fn forget_dead_ends(&mut self, problem: &Problem, readings: &[Vec<Reading>], starts: &[usize]) {
        (self.classes, self.steps, self.constants) = Default::default();
        for (at, start) in starts.iter().enumerate().rev() {
            if at + 1 < starts.len() && !self.steps.contains(&at) {
                continue;
            }
            let literals = *start..starts.get(at + 1).copied().unwrap_or(readings.len());
            for known in literals
                .flat_map(|literal| readings[literal][self.choices[literal] as usize].tree.leaves())
            {
                match known {
                    Known::Mention { slot, .. } => self.classes.push(problem.class[*slot]),
                    Known::Step(step) => self.steps.push(*step),
                    Known::Constant { slot, implied, .. } => {
                        self.classes.extend(slot.map(|slot| problem.class[slot]));
                        self.constants.extend(implied);
                    }
                }
            }
        }
    }

    /// What the solution would leave unused, if it were read this way.
    fn weigh_leftovers(&mut self, reader: &Reader, steps: usize) {
        let (problem, model) = (reader.problem, reader.model);
        for slot in problem
            .slots()
            .filter(|slot| problem.class[*slot] == *slot && !self.classes.contains(slot))
        {
            let sort = match problem.place(slot).pin {
                Some(Reason::Unwritable) => "fraction",
                Some(_) => "pinned",
                None => problem.mention(slot).kind.name(),
            };
            self.score.mark(&[model, "unused", sort]);
            self.oddities.extend(problem.may_change(slot).then_some(UNUSED));
            self.score.mark(&[model, "unused", size_name(problem.sizes[slot])]);
        }
        // "Half" or "twice" is there to be used, though it calls for more constants than it needs.
        let is_operator = |word: &&str| Cues::of(word).has(Cue::Multiple) || *word == "half";
        let is_used = |word: &&str| {
            let by_constant = self
                .constants
                .iter()
                .any(|at| problem.implied[*at].triggers.iter().any(|(own, _)| own == word));
            by_constant || self.classes.iter().any(|class| problem.sizes[*class] == 0.5)
        };
        let mut triggers =
            problem.implied.iter().flat_map(|implied| &implied.triggers).map(|(word, _)| *word);
        if triggers.any(|word| is_operator(&word) && !is_used(&word)) {
            self.score.mark(&[model, "unused", "operator word"]);
            self.oddities.push(UNUSED_WORD);
        }
        let idle = (0..steps).filter(|at| !self.steps.contains(at)).count();
        self.score.add(&[model, "unused", "steps"], (idle as f64).ln_1p());
        self.score.mark_if(idle > 0, &[model, "unused", "step"]);
        self.oddities.extend((idle > 0).then_some("unused step"));
        for (_, implied) in
            problem.implied.iter().enumerate().filter(|(at, _)| !self.constants.contains(at))
        {
            self.score.mark(&[model, "unused", implied.name, implied.triggers[0].0]);
        }
    }
}
