//! Reads the numbers of a reply. The tagger decides what may move in a passage, and passes over
//! some numbers on purpose. A reply's every figure counts, so the tagger only adds what it reads
//! further: scale words, ordinals, and fractions in words.

use std::ops::Range;

use super::sentence::{is_in, offset, words};
use crate::form::{MALFORMED, figure};
use crate::number::{self, Number};
use crate::tag::{self, Kind};

#[derive(Clone, Debug)]
pub(in crate::score) struct Value {
    pub(in crate::score) span: Range<usize>,
    /// `None` for a number that is malformed in its surface form.
    pub(in crate::score) number: Option<Number>,
    /// The power of ten that a scale word added to digits: 6 for *2.5 million*.
    pub(in crate::score) scale: i32,
    pub(super) is_ordinal: bool,
}

impl Value {
    fn new(span: Range<usize>, number: Option<Number>) -> Self {
        Self { span, number, scale: 0, is_ordinal: false }
    }
}

/// In order and without overlap.
pub(in crate::score) fn values(text: &str) -> Vec<Value> {
    let mut found = in_digits(text);
    found.extend(in_words(text));
    found.extend(text.match_indices(MALFORMED).map(|(at, c)| Value::new(at..at + c.len(), None)));
    found.extend(tag::mentions(text).into_iter().filter_map(|mention| {
        let written = &text[mention.span.clone()];
        let unsigned = written.trim_start_matches(|c: char| !c.is_alphanumeric() && c != '.');
        let unsigned = unsigned.strip_prefix("minus ").unwrap_or(unsigned);
        let ends_in_word =
            unsigned.ends_with(|c: char| c.is_alphanumeric() && !figure::is_digit(c));
        ends_in_word.then(|| Value {
            span: mention.span.end - unsigned.len()..mention.span.end,
            number: Some(mention.value.abs()),
            scale: if unsigned.contains(figure::is_digit) { mention.scale } else { 0 },
            is_ordinal: mention.kind == Kind::Ordinal,
        })
    }));
    found.sort_by_key(|value| (value.span.start, std::cmp::Reverse(value.span.end)));
    found.dedup_by(|next, kept| next.span.start < kept.span.end);
    let mut done = 0;
    for value in &mut found {
        if let Some(start) = sign_start(&text[..value.span.start]).filter(|&start| start >= done) {
            value.span.start = start;
            value.number = value.number.take().map(|number| -number);
        }
        done = value.span.end;
    }
    found
}

fn sign_start(before: &str) -> Option<usize> {
    let before = before.trim_end_matches(['£', '€', '¥', '₹']);
    let spelled = || {
        let (rest, sign) =
            before.split_at(before.strip_suffix(' ')?.rfind(' ').map_or(0, |at| at + 1));
        let is_operator = words(rest).rev().take(2).any(|word| word.starts_with(char::is_numeric));
        let sign = sign.trim_end();
        (is_in("negative", sign) || is_in("minus", sign) && !is_operator).then_some(rest.len())
    };
    figure::sign_start(before).or_else(|| (before == "- ").then_some(0)).or_else(spelled)
}

fn in_words(text: &str) -> Vec<Value> {
    let mut found = Vec::<Value>::new();
    for word in words(text).filter(|word| !is_in("minus", word)) {
        let start = offset(text, word);
        if found.last().is_none_or(|last| last.span.end <= start)
            && let Some((number, length)) = number::words::read(&text[start..])
        {
            found.push(Value::new(start..start + length, Some(number)));
        }
    }
    found
}

/// Figures, and what several of them spell together: `1 200`, `3/4`, `2 3/4`, `1.5e3`, `2 × 10^3`.
fn in_digits(text: &str) -> Vec<Value> {
    let figures: Vec<_> = figure::find_all(text).map(|(span, f)| (span, f.to_string())).collect();
    let mut found = Vec::new();
    let mut rest = figures.as_slice();
    while let [(first, _), ..] = rest {
        let (count, number) = compound(text, rest);
        if !text[..first.start].ends_with(|c: char| c.is_ascii_alphabetic() && c != 'x') {
            found.push(Value::new(first.start..rest[count - 1].0.end, number));
        }
        rest = &rest[count..];
    }
    found
}

/// How many of `figures` make up the first number, and its value.
fn compound(text: &str, figures: &[(Range<usize>, String)]) -> (usize, Option<Number>) {
    let digits = |index: usize| figures[index].1.as_str();
    let gap = |index: usize| Some(&text[figures[index - 1].0.end..figures.get(index)?.0.start]);
    let is_gap =
        |index, gaps: &[&str]| index < figures.len() && gaps.contains(&gap(index).unwrap_or(""));
    let parse = |text: String| text.parse::<Number>().ok();
    let is_group = |&index: &usize| {
        let whole = |index| digits(index).split('.').next().map_or(0, str::len);
        is_gap(index, &[" ", "_", "'"])
            && whole(index) == 3
            && digits(index - 1).len() <= 3
            && !digits(index - 1).contains('.')
    };
    let groups = 1 + (1..).take_while(is_group).count();
    if is_gap(1, &["/"]) && is_gap(2, &["/"]) {
        (1, parse(digits(0).into()))
    } else if is_gap(1, &["/"]) && !text[..figures[0].0.start].ends_with('/') {
        (2, parse(format!("{}/{}", digits(0), digits(1))))
    } else if is_gap(1, &[" "]) && is_gap(2, &["/"]) {
        let fraction = parse(format!("{}/{}", digits(1), digits(2)));
        (3, parse(digits(0).into()).zip(fraction).map(|(whole, fraction)| whole + fraction))
    } else if is_gap(1, &["e", "E", "e+", "E+", "e-", "E-"]) {
        (2, parse([digits(0), gap(1).unwrap_or(""), digits(1)].concat()))
    } else if is_gap(1, &[" × ", "×", " x ", "x", " * ", "*"])
        && digits(1) == "10"
        && is_gap(2, &["^", "^-"])
    {
        (3, parse([digits(0), "e", &gap(2).unwrap_or("^")[1..], digits(2)].concat()))
    } else {
        (groups, parse((0..groups).map(digits).collect()))
    }
}
