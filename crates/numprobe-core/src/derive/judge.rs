//! The one place that accepts or refuses a program.
//!
//! The scores of the candidates, and of the doubt that none is right, are turned into probabilities.
//! A new gold stands if the candidates that agree on it are together [`CONFIDENCE`] likely.

use super::agreement::agree;
use super::propose::given::BoundStep;
use super::propose::{Candidate, Proposal, Source};
use super::weights::{Score, Weights, softmax};
use crate::number::Number;
use crate::program::{Condition, Program, Slot};
use crate::text::{Genre, Pin, Problem, Reason};

pub(crate) const CONFIDENCE: f64 = 0.9;
/// Less likely programs are forgotten, and so count against every gold.
const NEGLIGIBLE: f64 = 3e-4;

pub(crate) struct Rival {
    pub(crate) program: Program,
    pub(crate) source: Source,
    /// The probability that it, or a program that always equals it, is the true one.
    pub(crate) chance: f64,
}

#[derive(Default)]
pub(crate) struct Ruling {
    /// The likeliest first.
    pub(crate) rivals: Vec<Rival>,
    /// The slots of the likeliest.
    pub(super) operands: Vec<Slot>,
    pub(crate) pins: Vec<Pin>,
    /// More pins, which bring the rivals to agree where they do not by themselves.
    pub(crate) settling: Vec<Pin>,
    pub(crate) conditions: Vec<Condition>,
    /// Those of the likeliest, if it is a worked solution.
    pub(super) steps: Vec<BoundStep>,
}

/// Whether a danger with these odds leaves less than [`CONFIDENCE`].
pub(super) fn is_too_likely(danger: &Score) -> bool {
    1.0 / (1.0 + danger.total.exp()) < CONFIDENCE
}

impl Ruling {
    /// `held` are the pins that the item has anyway.
    pub(super) fn new(problem: &Problem, proposal: Proposal, held: &[Pin]) -> Self {
        let Proposal { mut candidates, doubt } = proposal;
        // The readings of a derivation have odds of 1 together. The search may put them in doubt,
        // but no gold is written against them.
        if candidates.iter().any(|candidate| candidate.source == Source::Given) {
            for found in candidates.iter_mut().filter(|one| one.source == Source::Search) {
                found.score.total = found.score.total.min(0.0);
            }
        }
        candidates.sort_by(|a, b| b.score.total.total_cmp(&a.score.total));
        let scores = candidates.iter().map(|candidate| candidate.score.total);
        let chances = softmax(scores.chain([doubt.total]));
        let mut merged: Vec<(Candidate, Vec<Slot>, f64)> = Vec::new();
        for (candidate, chance) in candidates.into_iter().zip(chances) {
            if chance < NEGLIGIBLE / 10.0 && !merged.is_empty() {
                break;
            }
            let classes = changing(problem, &candidate.program);
            let equal = merged.iter_mut().find(|(known, own, _)| {
                *own == classes
                    && agree(problem, &known.program, &candidate.program, &|class| {
                        problem.may_change(class)
                    })
            });
            match equal {
                Some((.., together)) => *together += chance,
                None => merged.push((candidate, classes, chance)),
            }
        }
        merged.sort_by(|a, b| b.2.total_cmp(&a.2));
        merged.truncate(merged.partition_point(|(.., chance)| *chance >= NEGLIGIBLE).max(1));
        let mut ruling = Self::default();
        for (Candidate { program, source, pins, conditions, steps, .. }, _, chance) in merged {
            if ruling.rivals.is_empty() {
                ruling.operands = program.slots().collect();
                (ruling.pins, ruling.conditions, ruling.steps) = (pins, conditions, steps);
            }
            ruling.rivals.push(Rival { program, source, chance });
        }
        if ruling.is_accepted() {
            ruling.settling = ruling.settle(problem, held);
        }
        ruling
    }

    pub(crate) fn program(&self) -> &Program {
        &self.rivals[0].program
    }

    /// Whether the true program is likely enough to be among the rivals.
    pub(crate) fn is_accepted(&self) -> bool {
        self.rivals.iter().map(|rival| rival.chance).sum::<f64>() >= CONFIDENCE
    }

    /// Whether enough of the rivals give what the likeliest one does on these new numbers.
    pub(crate) fn stands(&self, old: &[Number], new: &[Number]) -> bool {
        if self.rivals[0].chance >= CONFIDENCE {
            return true;
        }
        let change = |program: &Program| {
            program.run(new).filter(|new| Some(new) != program.run(old).as_ref())
        };
        let first = change(self.program());
        let mut chance = self.rivals[0].chance;
        self.rivals[1..].iter().filter(|rival| change(&rival.program) == first).any(|rival| {
            chance += rival.chance;
            chance >= CONFIDENCE
        })
    }

    /// Pins what the likeliest rivals hang on, until enough of them agree. An operand must be left.
    fn settle(&self, problem: &Problem, held: &[Pin]) -> Vec<Pin> {
        let best = self.program();
        let held: Vec<Slot> =
            held.iter().chain(&self.pins).map(|pin| problem.class[pin.slot]).collect();
        let mut pinned: Vec<Slot> = Vec::new();
        let moves = |class: Slot, pinned: &[Slot]| {
            problem.may_change(class) && !held.contains(&class) && !pinned.contains(&class)
        };
        let agrees = |rival: &Rival, pinned: &[Slot]| {
            agree(problem, best, &rival.program, &|class| moves(class, pinned))
        };
        let has_operand =
            |pinned: &[Slot]| changing(problem, best).into_iter().any(|class| moves(class, pinned));
        for rival in &self.rivals[1..] {
            let agreeing = self.rivals.iter().filter(|rival| agrees(rival, &pinned));
            if agreeing.map(|rival| rival.chance).sum::<f64>() >= CONFIDENCE {
                break;
            }
            let mut more = pinned.clone();
            let mut classes = [changing(problem, best), changing(problem, &rival.program)].concat();
            classes.retain(|class| moves(*class, &pinned));
            more.extend(
                classes.iter().filter(|class| {
                    !agree(problem, best, &rival.program, &|other| other == **class)
                }),
            );
            if !agrees(rival, &more) {
                more.extend(classes);
            }
            if has_operand(&more) || !has_operand(&[]) {
                pinned = more;
            }
        }
        let agreeing = self.rivals.iter().filter(|rival| agrees(rival, &pinned));
        let is_settled = agreeing.map(|rival| rival.chance).sum::<f64>() >= CONFIDENCE;
        Reason::Rival.pins(pinned).filter(|_| is_settled).collect()
    }
}

/// The classes of a program's operands that may change.
pub(super) fn changing(problem: &Problem, program: &Program) -> Vec<Slot> {
    let slots = program.slots().filter(|slot| problem.may_change(*slot));
    let mut classes: Vec<Slot> = slots.map(|slot| problem.class[slot]).collect();
    classes.sort_unstable();
    classes.dedup();
    classes
}

/// Sets the search's best program against a given derivation, if no reading of that equals it. The
/// features are named `challenge:`.
pub(super) fn challenge<'w>(
    problem: &Problem,
    given: &mut Proposal<'w>,
    search: Proposal<'w>,
    weights: &'w Weights,
) {
    if given.candidates.first().is_none_or(|own| changing(problem, &own.program).is_empty()) {
        return;
    }
    let Ruling { rivals, .. } = Ruling::new(problem, search, &[]);
    let is_given = |rival: &Rival| {
        let moves = |class| problem.may_change(class);
        given.candidates.iter().any(|own| agree(problem, &own.program, &rival.program, &moves))
    };
    let own: f64 = rivals.iter().filter(|rival| is_given(rival)).map(|rival| rival.chance).sum();
    let Some(best) = rivals.into_iter().next().filter(|best| best.chance > 0.5 && !is_given(best))
    else {
        return;
    };
    let mut score = weights.score();

    let against = if given.doubt.total == weights.never().total { "formula" } else { "solution" };
    let genre = if problem.genre == Genre::Story { "story" } else { "passage" };
    score.mark(&["challenge", against, genre]);
    score.add(
        &["challenge", against, genre, "certainty"],
        -(1.0 - best.chance).max(NEGLIGIBLE).ln(),
    );
    score.add(&["challenge", against, genre, "lead"], (best.chance / own.max(NEGLIGIBLE)).ln());
    score.mark_if(changing(problem, &best.program).is_empty(), &["challenge", "nothing moves"]);
    given.candidates.push(Candidate::new(best.program, Source::Search, score));
}
