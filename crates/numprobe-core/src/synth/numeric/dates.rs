//! The templates over dates.

use rand::Rng as _;

use crate::calendar::{Date, MONTHS};
use crate::synth::chance::{Rng, distinct, pick};
use crate::synth::draft::{Draft, End, joined};

const LATEST: [&str; 4] = ["last", "latest", "most recent", "youngest"];
const EARLIEST: [&str; 4] = ["first", "earliest", "oldest", "least recent"];

pub(super) fn extreme(rng: &mut Rng) -> Option<Draft> {
    let (start, reach) = (any_date(rng), pick(rng, &[30, 150]));
    let count = rng.random_range(2..=4);
    let dates = distinct(count, || start.days_later(rng.random_range(0..=2 * reach)));
    let texts: Vec<String> = dates.iter().map(|date| in_words(*date, rng)).collect();
    let end = pick(rng, &End::BOTH);
    let text = format!("{}({})", pick(rng, &end.either(LATEST, EARLIEST)), texts.join("; "));
    let options = texts.iter().zip(&dates);
    let options = options.map(|(text, date)| format!("\"{text}\": {}", in_derivation(*date)));
    let derivation = format!("arg{}({})", end.name(), joined(options, ", "));
    Some(Draft::span(text, &texts[end.sole_position(&dates)?], derivation))
}

pub(super) fn difference(rng: &mut Rng) -> Draft {
    let one = any_date(rng);
    let (unit, count, other): (_, fn(Date) -> i64, _) = match rng.random_range(0..3) {
        0 => ("days", Date::day_number, one.days_later(rng.random_range(0..=60))),
        1 => ("months", Date::month_number, one.days_later(rng.random_range(0..=200))),
        _ => ("years", |date| date.year, any_date(rng)),
    };
    let (from, to) = (one.min(other), one.max(other));
    let [left, right] = pick(rng, &[[from, to], [to, from]]).map(|date| in_words(date, rng));
    let derivation = format!("{unit}({}, {})", in_derivation(from), in_derivation(to));
    let text = format!("difference in {unit}({left}; {right})");
    Draft::number(text, &(count(to) - count(from)).into(), derivation)
}

/// Only four digits are sure to be read as a year.
fn any_date(rng: &mut Rng) -> Date {
    let new_year = Date { year: rng.random_range(1000..=2018), month: 1, day: 1 };
    new_year.days_later(rng.random_range(0..365))
}

fn in_words(Date { year, month, day }: Date, rng: &mut Rng) -> String {
    let month = MONTHS[month as usize - 1];
    match rng.random_bool(0.5) {
        true => format!("{day:02} {month} {year}"),
        false => format!("{month} {day:02}, {year}"),
    }
}

fn in_derivation(Date { year, month, day }: Date) -> String {
    format!("date({year}, {month}, {day})")
}
