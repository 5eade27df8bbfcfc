//! The official script's normalisation, with the parts of Python that it leans on.

use std::borrow::Cow;

use crate::unicode::{ascii_digit, is_letter_or_number};

/// The tokens of `span`, one space apart.
pub(super) fn normalize(span: &str) -> String {
    let mut out = String::with_capacity(span.len() + 2);
    for piece in span.split([' ', '-']) {
        let mut piece = piece.to_lowercase();
        let number = parse_float(&piece).or_else(|| {
            piece.retain(|c| !c.is_ascii_punctuation());
            parse_float(&piece)
        });
        let piece = number.map_or_else(|| without_articles(&piece), float_text);
        for token in piece.split(is_space).filter(|token| !token.is_empty()) {
            out.extend([token, " "]);
        }
    }
    out.pop();
    out
}

/// What `str.split` splits at.
pub(super) fn is_space(c: char) -> bool {
    c.is_whitespace() || ('\u{1c}'..='\u{1f}').contains(&c)
}

fn without_articles(text: &str) -> String {
    let mut out = String::with_capacity(text.len());
    for part in text.split_inclusive(|c| !is_letter_or_number(c)) {
        let word = part.trim_end_matches(|c| !is_letter_or_number(c));
        let is_article = matches!(word, "a" | "an" | "the");
        out.extend([if is_article { " " } else { word }, &part[word.len()..]]);
    }
    out
}

/// Python's `float`: Rust's grammar, with whitespace around, any digits, and `_` between them.
pub(super) fn parse_float(text: &str) -> Option<f64> {
    let mut text = Cow::from(text.trim());
    if !text.is_ascii() {
        text = text.chars().map(|c| ascii_digit(c).unwrap_or(c)).collect();
    }
    if text.contains('_') {
        let is_digit = |c: char| c.is_ascii_digit();
        let between_digits = text
            .match_indices('_')
            .all(|(at, _)| text[..at].ends_with(is_digit) && text[at + 1..].starts_with(is_digit));
        return between_digits.then(|| text.replace('_', "").parse().ok())?;
    }
    text.parse().ok()
}

/// Python's `str` of a float. Rust's `Debug` turns scientific at the same sizes.
fn float_text(value: f64) -> String {
    let text = format!("{value:?}").to_lowercase();
    match text.split_once('e') {
        Some((mantissa, exponent)) => match exponent.strip_prefix('-') {
            Some(size) => format!("{mantissa}e-{size:0>2}"),
            None => format!("{mantissa}e+{exponent:0>2}"),
        },
        None => text,
    }
}
