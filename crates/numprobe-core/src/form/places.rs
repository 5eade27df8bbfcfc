//! The forms that follow each digit with its place.

use std::iter;

use super::cursor::Cursor;
use super::decode::Reading;
use super::figure::{Figure, MINUS_SIGNS};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Marker {
    /// `10-based`: 27.5 is `2 10 7 . 5 0.1`.
    Power,
    /// `10e-based`: `2 10e1 7 10e0 . 5 10e-1`.
    TenE,
    /// `e-digit`: `2 e 1 7 e 0 . 5 e -1`.
    E,
}

/// A digit at its place. A model may have written several digits.
struct Term<'a> {
    digits: &'a str,
    exponent: i64,
}

pub(super) fn write(figure: &Figure, marker: Marker, out: &mut String) {
    let whole = figure.whole_or_zero();
    let exponents = iter::successors(Some(whole.len() as i64 - 1), |exponent| Some(exponent - 1));
    for (digit, exponent) in whole.chars().chain(figure.fraction.chars()).zip(exponents) {
        let zeros = |count: i64| "0".repeat(count as usize);
        let point = if exponent == -1 { ". " } else { "" };
        *out += &match (marker, exponent) {
            (Marker::Power, 0) => format!("{digit} "),
            (Marker::Power, 1..) => format!("{digit} 1{} ", zeros(exponent)),
            (Marker::Power, _) => format!("{point}{digit} 0.{}1 ", zeros(-exponent - 1)),
            (Marker::TenE, _) => format!("{point}{digit} 10e{exponent} "),
            (Marker::E, _) => format!("{point}{digit} e {exponent} "),
        };
    }
    out.pop();
}

/// Reads terms down to the units, and then as long as they are decimals.
pub(super) fn read(text: Cursor, marker: Marker) -> (Reading, Cursor) {
    let Some((first, mut rest)) = term(text, marker) else {
        return (Reading::Other, text.digits().map_or(text, |(_, rest)| rest));
    };
    if marker == Marker::Power && first.exponent == 0 && first.digits.len() > 1 {
        return (Reading::Other, rest);
    }
    let mut last = first.exponent;
    let mut terms = vec![first];
    loop {
        let pointed = rest.after_mark(&['.']).and_then(|ahead| term(ahead, marker));
        let next = pointed.filter(|(term, _)| term.exponent < 0).or_else(|| {
            term(rest.after_spaces(), marker).filter(|(term, _)| last > 0 || term.exponent < 0)
        });
        let Some((term, ahead)) = next else { break };
        (last, rest) = (term.exponent, ahead);
        terms.push(term);
    }
    (figure(&terms).map_or(Reading::Malformed, Reading::Number), rest)
}

/// `None` unless every place from the first to the last has exactly one digit, the units too.
fn figure(terms: &[Term]) -> Option<Figure> {
    let units = terms.iter().position(|term| term.exponent == 0)?;
    let in_order = terms.iter().enumerate().all(|(index, term)| {
        term.digits.len() == 1 && term.exponent == units as i64 - index as i64
    });
    let digits = |terms: &[Term]| terms.iter().map(|term| term.digits).collect();
    let (whole, fraction) = terms.split_at(units + 1);
    in_order.then(|| Figure { whole: digits(whole), fraction: digits(fraction) })
}

fn term(text: Cursor, marker: Marker) -> Option<(Term, Cursor)> {
    let (digits, rest) = text.digits()?;
    let (exponent, rest) = match marker {
        Marker::Power => power(rest).unwrap_or((0, rest)),
        Marker::TenE => exponent(rest.after_spaces().after("10")?)?,
        Marker::E => exponent(rest)?,
    };
    Some((Term { digits, exponent }, rest))
}

/// `e 2`, `e2` or `e - 1`.
fn exponent(text: Cursor) -> Option<(i64, Cursor)> {
    let text = text.after_mark(&['e', 'E'])?;
    let unsigned = text.after_mark(&MINUS_SIGNS);
    let (digits, rest) = unsigned.unwrap_or(text).digits()?;
    let size = digits.parse().unwrap_or(i64::MAX);
    Some((if unsigned.is_some() { -size } else { size }, rest))
}

/// `100`, `0.01` or `0 . 01`.
fn power(text: Cursor) -> Option<(i64, Cursor)> {
    let (digits, rest) = text.after_spaces().digits()?;
    if digits.len() > 1 && digits.trim_end_matches('0') == "1" {
        return Some((digits.len() as i64 - 1, rest));
    }
    let (places, rest) = decimal_power(text)?;
    // In `7 0 . 1 0.1`, which is 7 and 0.1, `0 . 1` is the next number and no marker.
    let is_marked = places == 1 && decimal_power(rest).is_some_and(|(places, _)| places == 1);
    (!is_marked || text.after(" 0.1").is_some()).then_some((-places, rest))
}

fn decimal_power(text: Cursor) -> Option<(i64, Cursor)> {
    let (digits, rest) = text.after_spaces().after("0")?.after_mark(&['.'])?.digits()?;
    (digits.trim_start_matches('0') == "1").then_some((digits.len() as i64, rest))
}
