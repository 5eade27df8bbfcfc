//! What a word problem needs to stay sensible.

use super::{Relation, Relations, prose, restated, shares};
use crate::derive::{Derivation, Target};
use crate::number::Number;
use crate::program::{Condition, Operator, Program, Slot, Tree};
use crate::tag::{Kind, Period};
use crate::text::{Cue, Problem, Question, Stem};

/// The most numbers among which every pair is looked at.
const MOST_COMPARED: usize = 30;
/// The most of each unit that the next larger one holds.
const CAPACITIES: [(&str, &[i64]); 6] = [
    ("second", &[59]),
    ("minute", &[59]),
    ("hour", &[12, 24]),
    ("day", &[7, 30]),
    ("week", &[4, 52]),
    ("month", &[12]),
];

pub(super) fn relations(problem: &Problem, derivation: &Derivation) -> Relations {
    let slots: Vec<Slot> = problem.slots().take(MOST_COMPARED).collect();
    let operands: Vec<Slot> = derivation.operands().map(|slot| problem.class[slot]).collect();
    let mut all = Vec::new();
    if !problem.passage.is_expression && !problem.question.is_expression {
        restated::add_conversions(problem, &slots, &mut all);
        // Small numbers often add up by chance, so the words or the solution must say so too.
        let is_meant = |total: Slot, parts: &[Slot]| {
            let is_idle = !operands.contains(&problem.class[total]);
            let is_whole = problem
                .before(total)
                .next()
                .is_some_and(|word| word.is(Cue::Definite) || word.is(Cue::Total));
            let follow = parts.iter().all(|part| *part > total);
            let are_of_it =
                parts.iter().any(|part| prose::is_part(problem, *part)) || parts.len() > 2;
            let is_one_side = follow || parts.iter().all(|part| *part < total);
            is_one_side && (is_idle || is_whole || (follow && are_of_it))
        };
        prose::add_sums(problem, &slots, &is_meant, &mut all);
        prose::add_wholes(problem, &slots, &mut all);
        add_repeats(problem, &slots, &operands, &mut all);
        let mut stated = Vec::new();
        shares::add(problem, &mut stated);
        all.extend(
            stated.into_iter().filter(|share| !operands.contains(&problem.class[share.slots()[0]])),
        );
    }
    let mut conditions = orders(problem, &slots);
    conditions.extend(slots.iter().filter_map(|slot| capacity(problem, *slot)));
    add_percentages(problem, &slots, &operands, &mut all, &mut conditions);
    conditions.extend(hours_of_a_day(problem, &slots));
    let is_part = |slot: &&Slot| {
        let (text, index) = problem.locate(**slot);
        text.is_part_of_next(index) && problem.after(**slot).any(|word| word.text == "out")
    };
    conditions.extend(
        slots.iter().filter(is_part).map(|part| {
            Condition::AtMost(Program::operand(*part, 0), Program::operand(part + 1, 0))
        }),
    );
    for value in derivation.values.iter().filter(|value| !matches!(value.target, Target::Label(_)))
    {
        conditions.extend(answer_limits(problem, value.ruling.program(), &value.gold));
        conditions.extend(round_figure(problem, value.ruling.program()));
        conditions.extend(whole_bundles(problem, value.ruling.program()));
    }
    Relations { all, conditions, ..Relations::default() }
}

/// A count that equals an operand and is none may be the same count under another name: "her 6
/// friends" and "all six bracelets".
fn add_repeats(problem: &Problem, slots: &[Slot], operands: &[Slot], all: &mut Vec<Relation>) {
    let is_count = |slot: &Slot| {
        problem.mention(*slot).kind == Kind::Cardinal
            && problem.mention(*slot).figure_span.is_some()
    };
    let is_idle =
        |slot: &Slot| !operands.contains(&problem.class[*slot]) && problem.sizes[*slot] > 1.0;
    for slot in slots.iter().copied().filter(is_count).filter(is_idle) {
        let is_equal = |operand: &Slot| {
            is_count(operand)
                && problem.is_free(*operand)
                && problem.sizes[*operand] == problem.sizes[slot]
                && (problem.sizes[slot] > 2.0 || problem.share_unit(*operand, slot))
        };
        let equal = operands.iter().copied().find(is_equal);
        all.extend(
            equal.map(|operand| Relation::follows(problem, slot, Program::operand(operand, 0))),
        );
    }
}

fn at_most(value: Program, most: i64) -> Condition {
    Condition::AtMost(value, Program::constant(most))
}

/// Things of one sort keep their order, so that no one eats more apples than there are. So do
/// measures, ages and prices, where the story compares any.
fn orders(problem: &Problem, slots: &[Slot]) -> Vec<Condition> {
    let compares = problem
        .words()
        .any(|word| word.is(Cue::Comparative) || word.is_one_of(&["older", "younger"]));
    let is_margin = |slot: Slot| {
        problem
            .after(slot)
            .take(3)
            .any(|word| word.is(Cue::Comparative) || word.is_one_of(&["times", "older", "younger"]))
    };
    let is_ordered = |slot: &Slot| {
        let kind = problem.mention(*slot).kind;
        let is_stated = problem.may_change(*slot) && !is_margin(*slot) && kind != Kind::Percent;
        is_stated && (kind == Kind::Cardinal || compares)
    };
    let amounts: Vec<Slot> = slots.iter().copied().filter(is_ordered).collect();
    let pairs =
        amounts.iter().flat_map(|a| amounts.iter().filter(move |b| a < *b).map(move |b| [*a, *b]));
    let alike =
        pairs.filter(|[a, b]| problem.sizes[*a] != problem.sizes[*b] && problem.share_unit(*a, *b));
    alike.map(|pair| problem.order(&pair)).collect()
}

fn is_in(problem: &Problem, slot: Slot, unit: &str) -> bool {
    problem.nouns(slot).first().is_some_and(|noun| noun.stem == Stem::of(unit))
}

/// Five days stay within a week, and a child stays a child.
fn capacity(problem: &Problem, slot: Slot) -> Option<Condition> {
    let is_weekly = || problem.after(slot).take(3).any(|word| word.text == "week");
    let limits = match problem.mention(slot).period {
        None => {
            (problem.nouns(slot).first()?.is(Cue::PartOfDay) && is_weekly()).then_some(&[7][..])?
        }
        Some(Period::Age) => &[17, 100][..],
        Some(Period::Duration) => CAPACITIES.iter().find(|(unit, _)| is_in(problem, slot, unit))?.1,
    };
    let most = limits.iter().find(|most| problem.sizes[slot] <= **most as f64)?;
    Some(at_most(Program::operand(slot, 0), *most))
}

/// Percentages that make up a whole, or fit in one, go on doing so.
fn add_percentages(
    problem: &Problem,
    slots: &[Slot],
    operands: &[Slot],
    all: &mut Vec<Relation>,
    conditions: &mut Vec<Condition>,
) {
    let mut shares: Vec<Slot> =
        slots.iter().copied().filter(|slot| problem.mention(*slot).kind == Kind::Percent).collect();
    let together = shares.iter().fold(Number::ZERO, |sum, slot| &sum + &problem.magnitudes[*slot]);
    if together == 100.into() && shares.len() > 1 {
        // An operand that made up the difference would cancel the others' change.
        shares.sort_by_key(|slot| !operands.contains(&problem.class[*slot]));
        all.push(Relation::Sum(shares.iter().rev().map(|slot| (*slot, 1)).collect()));
    } else if together < 100.into() {
        conditions.extend(
            Program::sum(shares.iter().map(|slot| Program::operand(*slot, 0)))
                .map(|sum| at_most(sum, 99)),
        );
    }
}

/// The hours that a story spends on one day, each as often as its sentence says.
fn hours_of_a_day(problem: &Problem, slots: &[Slot]) -> Option<Condition> {
    let is_daily = |slot: &Slot| problem.around(*slot).any(|word| word.is(Cue::Daily));
    let spent =
        slots.iter().copied().filter(|slot| is_in(problem, *slot, "hour")).filter(is_daily).map(
            |slot| {
                let is_each = problem.before(slot).any(|word| word.text == "each");
                let is_count = |count: &Slot| {
                    problem.mention(*count).kind == Kind::Cardinal
                        && problem.sentence(*count) == problem.sentence(slot)
                };
                let count = slot.checked_sub(1).filter(|count| is_each && is_count(count));
                count.into_iter().fold(Program::operand(slot, 0), |hours, count| {
                    hours.step(Operator::Multiply, Program::operand(count, 0))
                })
            },
        );
    let hours = Program::sum(spent)?;
    (problem.run(&hours)? <= Number::from(24)).then(|| at_most(hours, 24))
}

/// The answer stays within what its unit allows, the only count of its things, and the money at hand.
fn answer_limits(problem: &Problem, answer: &Program, gold: &Number) -> Vec<Condition> {
    let question = Question::new(problem.question, false);
    let by_unit = question.ceiling(gold).map(Program::constant);
    let is_asked = |slot: &Slot| {
        let is_rate = problem.around(*slot).any(|word| word.is_one_of(&["per", "every"]));
        let noun = problem.nouns(*slot).first().zip(question.nouns.first());
        problem.mention(*slot).kind == Kind::Cardinal
            && !is_rate
            && noun.is_some_and(|(own, asked)| own.stem == asked.stem)
    };
    let stocks: Vec<Slot> = problem.slots().filter(is_asked).collect();
    let by_stock = match stocks[..] {
        [stock] if *gold < problem.magnitudes[stock] && !question.asks_difference() => {
            Some(Program::operand(stock, 0))
        }
        _ => None,
    };
    let spends =
        question.words.iter().any(|word| word.stem == Stem::of("spend") || word.text == "spent");
    let is_purse = |slot: &Slot| {
        spends
            && problem.mention(*slot).kind == Kind::Money
            && *gold <= problem.magnitudes[*slot]
            && answer.slots().all(|used| problem.class[used] != problem.class[*slot])
    };
    let by_purse = problem.slots().find(is_purse).map(|purse| Program::operand(purse, 0));
    by_unit
        .into_iter()
        .chain(by_stock)
        .chain(by_purse)
        .map(|most| Condition::AtMost(answer.clone(), most))
        .collect()
}

/// An answer that is asked to the nearest ten, and is a multiple of ten by chance, stays one.
fn round_figure(problem: &Problem, answer: &Program) -> Option<Condition> {
    let is_step = |slot: &Slot| {
        problem.sizes[*slot] >= 10.0
            && problem.before(*slot).next().is_some_and(|word| word.text == "nearest")
    };
    let step = Program::operand(problem.slots().find(is_step)?, 0);
    let count = answer.clone().step(Operator::Divide, step);
    problem.run(&count)?.is_whole().then_some(Condition::Whole(count))
}

/// A price that is averaged over a bundle holds only for whole bundles: x / (a / b) needs x / a whole.
fn whole_bundles(problem: &Problem, program: &Program) -> Vec<Condition> {
    let bundles = program.parts().into_iter().filter_map(|part| {
        let Tree::Step(Operator::Divide, amount, rate) = part else { return None };
        let Tree::Step(Operator::Divide, bundle, _) = &**rate else { return None };
        let count = (**amount).clone().step(Operator::Divide, (**bundle).clone());
        (problem.run(&count)?.is_whole() && problem.says(Cue::Bundle))
            .then_some(Condition::Whole(count))
    });
    bundles.collect()
}
