//! A derivation laid open for inspection.

use std::collections::HashSet;
use std::ops::Range;

use serde::Serialize;

use super::reach::Reach;
use super::trial::Trial;
use super::{Analysis, Case, Field, Freedom, Operation, Perturbation, Refusal};
use crate::derive::CONFIDENCE;
use crate::number::Number;
use crate::program::{Program, Slot};
use crate::relate::Relation;
use crate::text::Reason;

#[derive(Default, Serialize)]
pub struct Explanation {
    /// Every mention, in order.
    #[serde(skip)]
    pub marks: Vec<Mark>,
    pub genre: &'static str,
    /// Why no perturbation that moves a number keeps this item.
    pub refusal: Option<Refusal>,
    pub operation: Option<Operation>,
    /// For each number in the answer, the programs that give it, the likeliest first.
    pub programs: Vec<Vec<String>>,
    /// The same programs in one list, with the judge's view of each.
    pub candidates: Vec<Candidate>,
    /// How likely the programs that agree on a new answer must be together.
    pub threshold: f64,
    pub pins: Vec<Pinned>,
    /// What must still hold after a perturbation.
    pub conditions: Vec<String>,
    /// What the text says of its own numbers.
    pub relations: Vec<String>,
}

#[derive(Serialize)]
pub struct Candidate {
    pub program: String,
    pub source: &'static str,
    pub probability: f64,
    /// Its place among the programs for the same number, from 0.
    pub rank: usize,
}

#[derive(Serialize)]
pub struct Pinned {
    pub number: String,
    pub reason: String,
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
    pub(super) fn new(case: &Case, analysis: &Analysis) -> Self {
        let Analysis { derivation, class, freedom, genre, .. } = analysis;
        let old = case.magnitudes();
        let [trial, longer] =
            [&Perturbation::Resample, &Perturbation::Digits(1)].map(|perturbation| {
                let reach = Reach::choices(*genre, perturbation)[0];
                Trial::new(case, analysis, perturbation, &old, (reach, &[]))
            });
        let operands: Vec<Slot> =
            derivation.operands().filter(|_| derivation.refusal.is_none()).collect();
        let settling = derivation.values.iter().flat_map(|value| &value.ruling.settling);
        let reason = |slot: Slot| -> Option<Reason> {
            let reserves = Reason::Small
                .pins(derivation.reserves.iter().copied().filter(|slot| operands.contains(slot)));
            let mut pins = derivation.pins.iter().chain(settling.clone()).copied().chain(reserves);
            match freedom[slot] {
                Freedom::Pinned(reason) => Some(reason),
                Freedom::Free | Freedom::Bounded if !trial.plan.is_computed(slot) => {
                    pins.find(|pin| class[pin.slot] == class[slot]).map(|pin| pin.reason)
                }
                _ => None,
            }
        };
        let mut explanation = Self {
            genre: genre.name(),
            refusal: derivation.refusal,
            operation: derivation.refusal.is_none().then_some(derivation.operation),
            threshold: CONFIDENCE,
            ..Self::default()
        };
        for slot in 0..old.len() {
            let (field, span) = (case.field(slot), case.mention(slot).span.clone());
            let moves =
                longer.is_drawn[slot] || trial.is_drawn[slot] || trial.plan.is_computed(slot);
            let role = match reason(slot) {
                Some(reason) => {
                    let number = case.texts()[field as usize].0[span.clone()].to_owned();
                    explanation.pins.push(Pinned { number, reason: reason.to_string() });
                    Role::Pinned
                }
                None if moves => Role::Moves,
                None => Role::Fixed,
            };
            let is_operand = operands.iter().any(|operand| class[*operand] == class[slot]);
            explanation.marks.push(Mark { field, span, role, is_operand });
        }
        for rivals in derivation.values.iter().map(|value| &value.ruling.rivals) {
            explanation
                .programs
                .push(rivals.iter().map(|rival| described(&rival.program, &old)).collect());
            explanation.candidates.extend(rivals.iter().enumerate().map(|(rank, rival)| {
                Candidate {
                    program: described(&rival.program, &old),
                    source: rival.source.name(),
                    probability: (rival.chance * 1e4).round() / 1e4,
                    rank,
                }
            }));
        }
        let conditions = derivation
            .conditions
            .iter()
            .chain(&analysis.of_passage.conditions)
            .chain(&analysis.of_item.conditions);
        // Several rules may ask for the same order.
        let mut told = HashSet::new();
        explanation.conditions = conditions
            .filter_map(|condition| condition.described(&old))
            .filter(|condition| told.insert(condition.clone()))
            .collect();
        let relations = analysis.of_passage.all.iter().chain(&analysis.of_item.all);
        explanation.relations = relations.map(|relation| stated(relation, &old)).collect();
        explanation
    }
}

fn described(program: &Program, old: &[Number]) -> String {
    match program.slots().next() {
        Some(_) => program.written(old),
        None => format!("{}, from no number that moves", program.written(old)),
    }
}

fn stated(relation: &Relation, old: &[Number]) -> String {
    let list = |slots: &[Slot]| {
        slots.iter().map(|slot| old[*slot].to_string()).collect::<Vec<_>>().join(", ")
    };
    let slots = relation.slots();
    match relation {
        Relation::Sum(_) => format!("{} is made up of {}", old[slots[0]], list(&slots[1..])),
        Relation::Follows { slot, program, .. } => {
            format!("{} is {}", old[*slot], program.written(old))
        }
        Relation::Tracks { slot, leader, .. } => {
            format!("{} goes along with {}", old[*slot], leader.written(old))
        }
        Relation::Within { whole, parts } => format!("{} holds {}", old[*whole], list(parts)),
    }
}
