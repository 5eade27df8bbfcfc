//! Finds new numbers on which an item's derivation still gives one sensible answer.

use rand_chacha::ChaCha8Rng;

use super::draw::Map;
use super::{Case, Effect, Perturbation, Refusal, Variant, answers, edits};
use crate::derive::{Derivation, Program, Slot, Tree};
use crate::hash::seeded_rng;
use crate::number::Number;

/// The draws of its own that an item gets with nothing pinned, and with each choice of pins.
const DRAWS: usize = 40;
const DRAWS_WITH_PINS: usize = 6;
/// How many of the smallest operands may be pinned, in any combination.
const MOST_PINNED: usize = 5;
/// How often a draw is mended, and how many neighbouring whole results each mending aims at.
const MENDINGS: usize = 6;
const AIMS: i64 = 12;

pub(super) fn variant(
    case: &Case,
    derivation: &Derivation,
    perturbation: &Perturbation,
    seed: u64,
) -> Result<Variant, Refusal> {
    let trial = Trial { case, derivation, perturbation, old: case.magnitudes() };
    let new = trial.new_magnitudes(seed)?;
    let edited = edits::apply(case, &new);
    if !edited.is_complete {
        return Err(Refusal::Unwritable);
    }
    let old = &trial.old;
    let effect = match derivation.operands().any(|slot| old[slot] != new[slot]) {
        true => Effect::Operands,
        false if edited.edits.is_empty() => Effect::None,
        false => Effect::Context,
    };
    let longest = |magnitudes: &[Number]| {
        let figures =
            derivation.operands().map(|slot| magnitudes[slot].shifted(-case.mention(slot).scale));
        figures.map(|figure| figure.whole_digits()).max()
    };
    let only_program = match &derivation.blanks[..] {
        [blank] => Some(&blank.programs[0]).filter(|program| program.slots().next().is_some()),
        _ => None,
    };
    let mut variant = Variant {
        passage: edited.passage,
        question: edited.question,
        edits: edited.edits,
        effect: Some(effect),
        derivation: only_program.map(|program| program.written(&new)),
        operation: Some(derivation.operation),
        operand_digits: longest(old).zip(longest(&new)),
        ..Variant::unchanged(case.item)
    };
    if effect != Effect::None {
        answers::carry_over(case, derivation, (old, &new), &mut variant)
            .ok_or(Refusal::Unwritable)?;
    }
    Ok(variant)
}

struct Trial<'a> {
    case: &'a Case<'a>,
    derivation: &'a Derivation,
    perturbation: &'a Perturbation,
    old: Vec<Number>,
}

/// What is wrong with some new numbers.
enum Fault<'a> {
    /// This step was whole, and is no longer.
    Fractional(&'a Program),
    Other(Refusal),
}

impl Fault<'_> {
    fn refusal(&self) -> Refusal {
        match self {
            Self::Fractional(_) => Refusal::Absurd,
            Self::Other(refusal) => *refusal,
        }
    }
}

impl<'a> Trial<'a> {
    /// Tries the passage's map, then maps of the item's own, then pinning some operands.
    fn new_magnitudes(&self, seed: u64) -> Result<Vec<Number>, Refusal> {
        let moves = &self.derivation.moves;
        let shared = Map::shared(self.case, self.perturbation, seed, self.moving(moves));
        if let Some(map) = &shared {
            match self.checked(map, moves).map_err(|fault| fault.refusal()) {
                Err(Refusal::Absurd) => {}
                Err(Refusal::ComparisonFlips) if self.perturbation.is_random() => {}
                outcome => return outcome,
            }
        }
        let item = self.case.item;
        let name = self.perturbation.to_string();
        let rng = &mut seeded_rng(seed, &[&name, &item.passage, &item.question]);
        let unpinned = self.with_own_maps(moves, DRAWS, rng);
        if !matches!(unpinned, Err(Refusal::Absurd)) {
            return unpinned;
        }
        let mut pinned =
            self.pinnings().map(|moves| self.with_own_maps(&moves, DRAWS_WITH_PINS, rng));
        pinned.find(Result::is_ok).unwrap_or(unpinned)
    }

    fn moving(&self, moves: &[bool]) -> impl Iterator<Item = &Number> {
        self.old.iter().zip(moves).filter(|(_, moves)| **moves).map(|(old, _)| old)
    }

    /// `moves` with some operands pinned, but never all. Pinning the smallest keeps their order, so
    /// those choices come first.
    fn pinnings(&self) -> impl Iterator<Item = Vec<bool>> {
        let moves = &self.derivation.moves;
        let operands = self.derivation.blanks.iter().flat_map(|blank| blank.programs[0].slots());
        let mut values: Vec<&Number> =
            operands.filter(|slot| moves[*slot]).map(|slot| &self.old[slot]).collect();
        values.sort_unstable();
        values.dedup();
        let all = 1_u32.checked_shl(values.len() as u32).map(|bit| bit - 1);
        let mut choices: Vec<u32> =
            (1..1 << values.len().min(MOST_PINNED)).filter(|bits| Some(*bits) != all).collect();
        choices.sort_by_key(|bits| (!(bits + 1).is_power_of_two(), bits.count_ones()));
        choices.into_iter().map(move |bits| {
            let is_pinned = |old| {
                values
                    .iter()
                    .take(MOST_PINNED)
                    .enumerate()
                    .any(|(at, value)| bits >> at & 1 == 1 && *value == old)
            };
            self.old.iter().zip(moves).map(|(old, moves)| *moves && !is_pinned(old)).collect()
        })
    }

    fn with_own_maps(
        &self,
        moves: &[bool],
        draws: usize,
        rng: &mut ChaCha8Rng,
    ) -> Result<Vec<Number>, Refusal> {
        let mut refusal = Refusal::Absurd;
        for _ in 0..if self.perturbation.is_random() { draws } else { 1 } {
            let mut map = Map::own(self.perturbation, rng, self.moving(moves));
            for _ in 0..MENDINGS {
                match self.checked(&map, moves) {
                    Ok(new) if self.is_wasted(moves, &new) => break,
                    Ok(new) => return Ok(new),
                    Err(Fault::Other(Refusal::Ambiguous)) => return Err(Refusal::Ambiguous),
                    Err(Fault::Fractional(step)) if self.make_whole(step, &mut map, moves) => {}
                    Err(fault) => {
                        refusal = fault.refusal();
                        break;
                    }
                }
            }
        }
        Err(refusal)
    }

    /// Whether a draw gave back the very operands that it was to change.
    fn is_wasted(&self, moves: &[bool], new: &[Number]) -> bool {
        let mut moving = self.derivation.operands().filter(|slot| moves[*slot]).peekable();
        moving.peek().is_some() && moving.all(|slot| self.old[slot] == new[slot])
    }

    fn magnitudes(&self, map: &Map, moves: &[bool]) -> Vec<Number> {
        let new = |(slot, old): (Slot, &Number)| match moves[slot] {
            true => map.apply(old, self.case.mention(slot).scale),
            false => old.clone(),
        };
        self.old.iter().enumerate().map(new).collect()
    }

    fn checked(&self, map: &Map, moves: &[bool]) -> Result<Vec<Number>, Fault<'a>> {
        let new = self.magnitudes(map, moves);
        let Derivation { blanks, guards, sense, .. } = self.derivation;
        for blank in blanks {
            // Programs that rounded to one gold may differ already, and may do so while they stay.
            let outcome = |program: &Program| {
                program.run(&new).filter(|new| Some(new) != program.run(&self.old).as_ref())
            };
            let first = outcome(&blank.programs[0]);
            if blank.programs[1..].iter().any(|rival| outcome(rival) != first) {
                return Err(Fault::Other(Refusal::Ambiguous));
            }
        }
        if !guards.iter().all(|guard| guard.holds(&self.old, &new)) {
            return Err(Fault::Other(Refusal::ComparisonFlips));
        }
        for blank in blanks {
            self.sensible(&blank.programs[0], &new)?;
        }
        if !sense.iter().all(|guard| guard.holds(&self.old, &new)) {
            return Err(Fault::Other(Refusal::Absurd));
        }
        Ok(new)
    }

    /// A program's old and new value, if each step is whole and positive where it was so before.
    fn sensible(
        &self,
        program: &'a Program,
        new: &[Number],
    ) -> Result<(Number, Number), Fault<'a>> {
        let absurd = || Fault::Other(Refusal::Absurd);
        match program {
            Tree::Leaf(_) => program.run(&self.old).zip(program.run(new)).ok_or_else(absurd),
            Tree::Negated(inner) => self.sensible(inner, new).map(|(old, new)| (-old, -new)),
            Tree::Percent(inner) => {
                self.sensible(inner, new).map(|(old, new)| (old.shifted(2), new.shifted(2)))
            }
            Tree::Step(operator, left, right) => {
                let (left, right) = (self.sensible(left, new)?, self.sensible(right, new)?);
                let both = operator.apply(&left.0, &right.0).zip(operator.apply(&left.1, &right.1));
                let (before, after) = both.ok_or_else(absurd)?;
                let is_lost = after.is_negative() || (after.is_zero() && !before.is_zero());
                if is_lost && !before.is_negative() {
                    Err(absurd())
                } else if before.is_whole() && !after.is_whole() {
                    Err(Fault::Fractional(program))
                } else {
                    Ok((before, after))
                }
            }
        }
    }

    /// Constructs one operand of `step` from a whole result, as a dividend from its quotient.
    fn make_whole(&self, step: &Program, map: &mut Map, moves: &[bool]) -> bool {
        let new = self.magnitudes(map, moves);
        let (Map::Drawn(draw), Some(value)) = (map, step.run(&new)) else { return false };
        step.slots().filter(|slot| moves[*slot]).any(|slot| {
            let with = |operand: &Number| {
                let is_same = |other: Slot| moves[other] && self.old[other] == self.old[slot];
                let trial = new
                    .iter()
                    .enumerate()
                    .map(|(other, new)| if is_same(other) { operand } else { new });
                step.run(&trial.cloned().collect::<Vec<_>>())
            };
            let Some(slope) = with(&(&new[slot] + &Number::ONE)).map(|next| &next - &value) else {
                return false;
            };
            (0..AIMS).flat_map(|away| [-away, away + 1]).any(|away| {
                let aim = value.floor() + Number::from(away);
                let operand =
                    (&aim - &value).checked_div(&slope).map(|change| &change + &new[slot]);
                let hits = |operand: &Number| {
                    operand.decimals().is_some() && with(operand).as_ref() == Some(&aim)
                };
                operand.filter(hits).is_some_and(|operand| draw.set(&self.old[slot], operand))
            })
        })
    }
}
