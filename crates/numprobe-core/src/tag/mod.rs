//! Finds the numbers in a text and decides their kinds.

mod mention;
mod script;
mod style;

pub use mention::{Kind, Mention};

use crate::number::{Number, words};

/// The mentions in `text`, in order and without overlap.
pub fn mentions(text: &str) -> Vec<Mention> {
    let mut found = Vec::new();
    let mut at = 0;
    while let Some(c) = text[at..].chars().next() {
        let rest = &text[at..];
        if let Some((value, length)) = digits(rest).or_else(|| words::read(rest)) {
            let span = at..at + length;
            let kind = kind(&text[..at], &rest[..length], &rest[length..]);
            found.push(Mention { figure_span: Some(span.clone()), span, kind, value, scale: 0 });
            at += length;
        } else {
            at += rest.find(|c: char| !c.is_alphanumeric()).unwrap_or(rest.len()).max(c.len_utf8());
        }
    }
    found
}

fn digits(text: &str) -> Option<(Number, usize)> {
    let run = text.split(|c| !matches!(c, '0'..='9' | ',' | '.')).next()?;
    let run = run.trim_end_matches([',', '.']);
    Some((run.replace(',', "").parse().ok().filter(|_| !run.starts_with(','))?, run.len()))
}

fn kind(before: &str, figure: &str, after: &str) -> Kind {
    let next =
        |units: &[&str]| units.iter().any(|u| after.trim_start_matches([' ', '-']).starts_with(u));
    if before.ends_with(['$', '£', '€']) {
        Kind::Money
    } else if next(&["%", "percent"]) {
        Kind::Percent
    } else if next(&["yard", "mile", "km", "feet"]) {
        Kind::Quantity
    } else if next(&["year", "month", "day"])
        || figure.len() == 4 && ("1000".."2100").contains(&figure)
    {
        Kind::Date
    } else if next(&["hour", "minute", "second", ":"]) || before.ends_with(':') {
        Kind::Time
    } else {
        Kind::Cardinal
    }
}
