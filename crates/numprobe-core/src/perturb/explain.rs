//! A derivation laid open for inspection.

use std::ops::Range;

use serde::Serialize;

use super::{Case, Field, Operation, Refusal};
use crate::derive::{Derivation, Guard, Program};
use crate::number::Number;

#[derive(Serialize)]
pub struct Explanation {
    /// Every mention, in order.
    #[serde(skip)]
    pub marks: Vec<Mark>,
    /// Why no perturbation that moves a number keeps this item.
    pub refusal: Option<Refusal>,
    pub operation: Option<Operation>,
    /// For each number in the answer, the programs that give it, the likeliest first.
    pub programs: Vec<Vec<String>>,
    /// What must still hold after a perturbation.
    pub conditions: Vec<String>,
}

pub struct Mark {
    pub field: Field,
    /// In bytes.
    pub span: Range<usize>,
    pub role: Role,
    /// Whether it decides the answer.
    pub is_operand: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Role {
    Moves,
    /// Of a kind that moves, but held in place.
    Pinned,
    /// Of a kind that never moves.
    Fixed,
}

impl Explanation {
    pub(super) fn new(case: &Case) -> Self {
        let derivation = case.derivation.as_ref().and_then(|derived| derived.as_ref().ok());
        let operands: Vec<_> = derivation.into_iter().flat_map(Derivation::operands).collect();
        let mark = |(slot, free): (usize, bool)| {
            let mention = case.mention(slot);
            let role = match derivation.map_or(free, |derivation| derivation.moves[slot]) {
                true => Role::Moves,
                false if mention.kind.is_movable() => Role::Pinned,
                false => Role::Fixed,
            };
            let field = case.field(slot);
            Mark { field, span: mention.span.clone(), role, is_operand: operands.contains(&slot) }
        };
        let old = case.magnitudes();
        let blanks = derivation.into_iter().flat_map(|derivation| &derivation.blanks);
        let guards = derivation.into_iter().flat_map(|derivation| &derivation.guards);
        Self {
            marks: case.free().enumerate().map(mark).collect(),
            refusal: case.derivation.as_ref().and_then(|derived| derived.as_ref().err().copied()),
            operation: derivation.map(|derivation| derivation.operation),
            programs: blanks
                .map(|blank| {
                    blank.programs.iter().map(|program| described(program, &old)).collect()
                })
                .collect(),
            conditions: guards.filter_map(|guard| condition(guard, &old)).collect(),
        }
    }
}

fn described(program: &Program, old: &[Number]) -> String {
    match program.slots().next() {
        Some(_) => program.written(old),
        None => format!("{}, from no number that moves", program.written(old)),
    }
}

fn condition(guard: &Guard, old: &[Number]) -> Option<String> {
    let (numbers, verb): (Vec<String>, _) = match guard {
        Guard::Order(programs) => {
            (programs.iter().map(|program| program.written(old)).collect(), "order")
        }
        Guard::Proportions(slots) => {
            (slots.iter().map(|slot| old[*slot].to_string()).collect(), "proportions")
        }
    };
    (numbers.len() > 1).then(|| format!("{} keep their {verb}", numbers.join(", ")))
}
