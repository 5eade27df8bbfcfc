//! Numbers as they stand in digits. Unlike a mention, a figure needs no meaning: those in names
//! and addresses count too.

use std::fmt;
use std::ops::Range;

use crate::number::MAX_DIGITS;
use crate::unicode::ascii_digit;

pub(super) const MINUS_SIGNS: [char; 2] = ['-', '−'];
/// The comma, and the thin spaces that typesetters use for it.
const GROUP_SEPARATORS: [char; 3] = [',', '\u{2009}', '\u{202f}'];

/// The ASCII digits of an unsigned number, with the zeros that it had at either end.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Figure {
    /// Empty for *.5*.
    pub(super) whole: String,
    pub(super) fraction: String,
}

impl Figure {
    /// *.5* as *0.5*: set apart by spaces, a leading point could not be told from a full stop.
    pub(super) fn whole_or_zero(&self) -> &str {
        if self.whole.is_empty() { "0" } else { &self.whole }
    }

    pub(super) fn fits(&self) -> bool {
        self.whole_or_zero().len() + self.fraction.len() <= MAX_DIGITS
    }
}

impl fmt::Display for Figure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let point = if self.fraction.is_empty() { "" } else { "." };
        write!(f, "{}{point}{}", self.whole, self.fraction)
    }
}

/// Every figure of `text` with its place in bytes, less those too long to be numbers.
pub(crate) fn find_all(text: &str) -> impl Iterator<Item = (Range<usize>, Figure)> {
    let mut at = 0;
    let all = std::iter::from_fn(move || {
        let start = at + text[at..].find(is_digit)?;
        let (span, figure) = read(text, start);
        at = span.end;
        Some((span, figure))
    });
    all.filter(|(_, figure)| figure.fits())
}

/// The figure whose first digit is at `start`.
pub(super) fn read(text: &str, start: usize) -> (Range<usize>, Figure) {
    let (mut whole, mut rest) = digits(&text[start..]);
    if text[..start].strip_suffix('.').is_some_and(may_precede_point) {
        let figure = Figure { whole: String::new(), fraction: whole };
        return (start - 1..text.len() - rest.len(), figure);
    }
    if whole.len() <= 3 && !whole.starts_with('0') {
        rest = groups(&mut whole, rest);
    }
    let decimals = rest.strip_prefix('.').map(digits).filter(|(digits, _)| !digits.is_empty());
    let (fraction, rest) = decimals.unwrap_or((String::new(), rest));
    (start..text.len() - rest.len(), Figure { whole, fraction })
}

/// Appends the groups that open `text`: threes, or the twos and a three of *1,23,456*.
fn groups<'a>(whole: &mut String, mut text: &'a str) -> &'a str {
    let group = |text: &'a str, length: usize| {
        text.strip_prefix(GROUP_SEPARATORS).map(digits).filter(|group| group.0.len() == length)
    };
    let (mut twos, mut ahead) = (String::new(), text);
    while let Some((two, rest)) = group(ahead, 2).filter(|_| whole.len() < 3 && twos.len() < 6) {
        (twos, ahead) = (twos + &two, rest);
    }
    if group(ahead, 3).is_some() {
        *whole += &twos;
        text = ahead;
    }
    while let Some((three, rest)) = group(text, 3) {
        *whole += &three;
        text = rest;
    }
    text
}

fn digits(text: &str) -> (String, &str) {
    let (run, rest) = text.split_at(text.find(|c| !is_digit(c)).unwrap_or(text.len()));
    (run.chars().filter_map(ascii_digit).collect(), rest)
}

pub(crate) fn is_digit(c: char) -> bool {
    ascii_digit(c).is_some()
}

fn may_precede_point(before: &str) -> bool {
    before.chars().next_back().is_none_or(|c| c.is_whitespace() || "([{$£€=~+-−–*\"".contains(c))
}

/// Where the minus sign starts that ends `before`. After a word or a number it is a hyphen.
pub(crate) fn sign_start(before: &str) -> Option<usize> {
    before.strip_suffix(MINUS_SIGNS).filter(|before| may_precede_sign(before)).map(str::len)
}

pub(super) fn may_precede_sign(before: &str) -> bool {
    let touches = before.ends_with(|c: char| c.is_alphanumeric() || ")]}-".contains(c));
    !touches && !before.trim_end_matches(' ').ends_with(|c| is_digit(c) || c == '%')
}
