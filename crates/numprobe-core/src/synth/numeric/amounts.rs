//! The templates over plain numbers and percentages.

use rand::Rng as _;

use super::words::labels;
use crate::number::{MAX_DIGITS, Number};
use crate::synth::chance::{Rng, distinct, pick};
use crate::synth::draft::{Draft, End, joined};
use crate::synth::pool::{Pool, random_digits};

const LARGEST: [&str; 5] = ["longest", "last", "highest", "largest", "most"];
const SMALLEST: [&str; 5] = ["shortest", "first", "smallest", "lowest", "least"];
/// Repeats give the odds.
const DECIMALS: [u32; 5] = [0, 1, 1, 2, 2];
const AVERAGE_PLACES: u32 = 2;

pub(super) fn arithmetic(pool: &Pool, rng: &mut Rng) -> Draft {
    let (one, other) = (pool.draw(rng), pool.draw(rng));
    let (text, answer) = match rng.random_bool(0.5) {
        true => (format!("{one} + {other}"), one + other),
        false if one >= other => (format!("{one} - {other}"), one - other),
        false => (format!("{other} - {one}"), other - one),
    };
    Draft::number(text.clone(), &answer, text)
}

pub(super) fn signed_sum(pool: &Pool, rng: &mut Rng) -> Draft {
    let (mut terms, mut sum) = (Vec::new(), Number::ZERO);
    for operand in operands(pool, rng) {
        let is_negative = rng.random_bool(0.5);
        terms.push(format!("{} {operand}", if is_negative { '-' } else { '+' }));
        sum = if is_negative { sum - operand } else { sum + operand };
    }
    let text = terms.join(" ").trim_start_matches("+ ").to_owned();
    Draft::number(text.clone(), &sum, text)
}

pub(super) fn aggregate(pool: &Pool, rng: &mut Rng) -> Option<Draft> {
    let operands = operands(pool, rng);
    let list = joined(&operands, ", ");
    let Some(end) = pick(rng, &[Some(End::Max), Some(End::Min), None]) else {
        let average = total(&operands).checked_div(&Number::from(operands.len() as i64))?;
        let text = format!("average({list})");
        let derivation = format!("round({text}, {AVERAGE_PLACES})");
        return Some(Draft::number(text, &average.rounded(AVERAGE_PLACES), derivation));
    };
    let text = format!("{}({list})", pick(rng, &end.either(LARGEST, SMALLEST)));
    Some(Draft::number(text, end.of(&operands)?, format!("{}({list})", end.name())))
}

pub(super) fn arg_extreme(pool: &Pool, rng: &mut Rng) -> Option<Draft> {
    let operands = operands(pool, rng);
    let labels = labels(rng, operands.len());
    let end = pick(rng, &End::BOTH);
    let call = |between: &str| {
        let pairs = labels.iter().zip(&operands);
        let pairs = pairs.map(|(label, operand)| format!("{label}{between}{operand}"));
        format!("arg{}({})", end.name(), joined(pairs, ", "))
    };
    Some(Draft::span(call(" "), labels[end.sole_position(&operands)?], call(": ")))
}

pub(super) fn percentage(rng: &mut Rng) -> Draft {
    let count = rng.random_range(3..=5);
    let (labels, shares) = (labels(rng, count), shares(rng, count));
    let asked_count = rng.random_range(1..count.min(4));
    let asked = distinct(asked_count, || rng.random_range(0..count));
    let asked_shares = || asked.iter().map(|at| &shares[*at]);
    let sum = total(asked_shares());
    let (not, answer, derivation) = match rng.random_bool(0.5) {
        true => {
            ("not ", Number::from(100) - sum, format!("100 - {}", joined(asked_shares(), " - ")))
        }
        false => ("", sum, joined(asked_shares(), " + ")),
    };
    let names = joined(asked.iter().map(|at| labels[*at]), ", ");
    let all = labels.iter().zip(&shares).map(|(label, share)| format!("{label} {share}%"));
    Draft::number(format!("percent {not}{names} :: {}", joined(all, ", ")), &answer, derivation)
}

/// Two to four numbers, which may have decimals in half of the examples.
fn operands(pool: &Pool, rng: &mut Rng) -> Vec<Number> {
    let (count, has_decimals) = (rng.random_range(2..=4), rng.random_bool(0.5));
    let operand = |_| {
        let whole = pool.draw(rng);
        if !has_decimals {
            return whole;
        }
        let places = pick(rng, &DECIMALS).min(MAX_DIGITS as u32 - whole.whole_digits());
        whole + random_digits(rng, places).shifted(-(places as i32))
    };
    (0..count).map(operand).collect()
}

/// Positive parts of 100. Cuts at uniform places give a flat Dirichlet draw that adds up exactly.
fn shares(rng: &mut Rng, count: usize) -> Vec<Number> {
    let places = if rng.random_bool(0.5) { pick(rng, &DECIMALS) } else { 0 };
    let whole = 100 * 10_i64.pow(places);
    let mut cuts = distinct(count - 1, || rng.random_range(1..whole));
    cuts.extend([0, whole]);
    cuts.sort_unstable();
    cuts.windows(2).map(|ends| Number::from(ends[1] - ends[0]).shifted(-(places as i32))).collect()
}

fn total<'a>(terms: impl IntoIterator<Item = &'a Number>) -> Number {
    terms.into_iter().fold(Number::ZERO, |sum, term| &sum + term)
}
