//! Binds the numbers of a dataset's own derivation to the mentions that they stand for.
//!
//! Where a number could have come from more than one place, all those places are pinned: it then
//! keeps its value whichever was meant.

use std::sync::LazyLock;

use super::formula::{Formula, Literal, MOST_TOKENS};
use crate::derive::program::{Operator, Program, Slot, Tree};
use crate::derive::scene::{Genre, Scene};
use crate::derive::text::LISTABLE;
use crate::number::Number;
use crate::perturb::Refusal;
use crate::tag::Kind;

static CONSTANTS: LazyLock<Vec<(Number, Vec<&str>)>> = LazyLock::new(|| {
    let lines = include_str!("constants.txt").lines().filter(|line| !line.starts_with('#'));
    let entries = lines.filter_map(|line| line.split_once(' '));
    entries
        .map(|(value, words)| (value.parse().expect("a number"), words.split(' ').collect()))
        .collect()
});

pub(super) struct Binder<'s, 'a> {
    scene: &'s mut Scene<'a>,
    /// The steps bound so far, with their values and whether a later one took them up.
    results: Vec<(Program, Number, bool)>,
    /// How often each slot may have been used.
    uses: Vec<usize>,
}

impl<'s, 'a> Binder<'s, 'a> {
    pub(super) fn new(scene: &'s mut Scene<'a>) -> Self {
        Self { uses: vec![0; scene.moves.len()], scene, results: Vec::new() }
    }

    pub(super) fn bind(&mut self, formula: &Formula) -> Result<Program, Refusal> {
        Ok(match formula {
            Tree::Leaf(literal) => self.bind_literal(literal, false)?,
            Tree::Negated(inner) => self.bind(inner)?.negated_if(true),
            Tree::Percent(inner) => self.bind(inner)?.percent(),
            Tree::Step(operator, left, right) => {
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

    /// Binds one step of a solution, whose value later steps may take up.
    pub(super) fn bind_step(&mut self, formula: &Formula) -> Result<(), Refusal> {
        let program = self.bind(formula)?;
        if program.parts().len() > MOST_TOKENS || self.results.len() > MOST_TOKENS {
            return Err(Refusal::SearchLimit);
        }
        let value = formula.value().ok_or(Refusal::BadDerivation)?;
        self.results.push((program, value, false));
        Ok(())
    }

    /// Ends a worked solution. Returns its steps' programs, and whether each was taken up.
    ///
    /// A solution leaves out what it does in the head, so a number that it never names is pinned,
    /// as is a small one that it names more often than the text does.
    pub(super) fn finish(self) -> Vec<(Program, Number, bool)> {
        for slot in self.scene.slots() {
            let mention = self.scene.mention(slot);
            let equal = self
                .scene
                .slots()
                .filter(|other| self.scene.mention(*other).value == mention.value);
            let (stated, uses) = (equal.count(), self.uses[slot]);
            let is_small = mention.value.to_i64().is_some_and(|value| value <= 4);
            if uses < stated || (uses > stated && is_small) {
                self.scene.pin([slot]);
            }
        }
        self.results
    }

    /// Whether its place in the formula suggests a constant: the 3 of (a + b + c) / 3.
    fn is_structural(&self, operator: Operator, literal: &Literal, other: &Formula) -> bool {
        let Some(value) = literal.value.to_i64() else { return false };
        let in_story = self.scene.genre == Genre::Story;
        match operator {
            Operator::Divide if value > 1 && value as usize == self.terms(other) => {
                !in_story || self.says(&["average", "mean"])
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
            |literal: &Literal| self.results.iter().rfind(|(_, value, _)| *value == literal.value);
        match formula {
            Tree::Leaf(literal) => result(literal).map_or(1, |(program, ..)| program.terms()),
            _ => formula.terms(),
        }
    }

    fn says(&self, triggers: &[&str]) -> bool {
        let mut words = self.scene.passage.words.iter().chain(&self.scene.question.words);
        words.any(|word| {
            let parts = word.text.split([' ', '-']);
            parts.into_iter().any(|part| {
                triggers.contains(&part) || triggers.contains(&part.trim_end_matches('s'))
            })
        })
    }

    fn is_implied(&self, value: &Number) -> bool {
        let has_percent =
            || self.scene.slots().any(|slot| self.scene.mention(slot).kind == Kind::Percent);
        let of_percent = [Number::ONE, Number::from(100), Number::power_of_ten(-2)].contains(value);
        self.scene.genre == Genre::Story
            && ((of_percent && has_percent())
                || CONSTANTS
                    .iter()
                    .any(|(constant, triggers)| constant == value && self.says(triggers)))
    }

    fn bind_literal(&mut self, literal: &Literal, is_structural: bool) -> Result<Program, Refusal> {
        let value = &literal.value;
        let mut sources = self.mentioned(literal);
        for (slot, _) in &sources {
            self.uses[*slot] += 1;
        }
        // Mentions of one value move as one, unless they are written or treated differently.
        let fate = |(slot, _): &(Slot, i32)| {
            let mention = self.scene.mention(*slot);
            (self.scene.moves[*slot], mention.value.abs(), mention.scale)
        };
        if sources.iter().all(|source| fate(source) == fate(&sources[0])) {
            sources.truncate(1);
        }
        let mut programs: Vec<Program> = Vec::new();
        for (program, _, is_used) in
            self.results.iter_mut().rev().filter(|result| result.1 == *value)
        {
            *is_used = true;
            if !programs.contains(program) {
                programs.push(program.clone());
            }
        }
        programs.extend(sources.iter().map(|(slot, shift)| Program::operand(*slot, *shift)));
        if literal.is_constant
            || is_structural
            || self.is_implied(value)
            || self.is_part_of_fixed(value)
        {
            programs.insert(0, Program::constant(value.clone()));
        }
        match programs.len() {
            0 => self.bind_unstated(value),
            1 => Ok(programs.remove(0)),
            _ => {
                let equal: Vec<Slot> =
                    self.mentioned(literal).into_iter().map(|(slot, _)| slot).collect();
                self.scene.pin(programs.iter().flat_map(Program::slots).chain(equal));
                Ok(programs.remove(0))
            }
        }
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
        let is_amount = |(slot, _): &(Slot, i32)| scene.mention(*slot).kind.is_movable();
        if literal.is_percent && found.iter().any(is_percent) {
            found.retain(is_percent);
        } else if scene.genre == Genre::Table && !literal.is_percent && found.iter().any(is_amount)
        {
            // A report's formulas write their percent signs, and seldom use the day of a date.
            found.retain(|source| {
                is_amount(source) || (scene.place(source.0).cell.is_some() && source.1 == 0)
            });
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
        if self.scene.genre != Genre::Story || self.uses.len() + self.results.len() > MOST_KNOWN {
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
        let implied = CONSTANTS.iter().filter(|(constant, _)| self.is_implied(constant));
        let known: Vec<(Program, Number)> = stated
            .chain(self.results.iter().map(|(program, ..)| program.clone()))
            .chain(implied.map(|(constant, _)| Program::constant(constant.clone())))
            .chain([Program::constant(1)])
            .filter_map(|program| Some((program.clone(), self.scene.run(&program)?)))
            .collect();
        let mut is_explained = is_common;
        for (at, (one, x)) in known.iter().enumerate() {
            for (other, y) in known.iter().take(at).chain(&known[at + 1..]) {
                let operators =
                    [Operator::Add, Operator::Subtract, Operator::Multiply, Operator::Divide];
                if operators.iter().any(|operator| operator.apply(x, y).as_ref() == Some(value)) {
                    self.scene.pin(one.slots().chain(other.slots()));
                    is_explained = true;
                }
            }
        }
        is_explained.then(|| Program::constant(value.clone())).ok_or(Refusal::BadDerivation)
    }
}
