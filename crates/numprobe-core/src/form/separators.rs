//! `plain` and `grouped`: 1234.5 without and with thousands separators. Each reads both.

use super::cursor::Cursor;
use super::decode::Reading;
use super::figure::{self, Figure, is_digit};

pub(super) fn write(figure: &Figure, before: &str, after: &str, out: &mut String) {
    // Commas would fuse the numbers of `1000,200`, and make a code such as `0042` look odd.
    let in_list = before.strip_suffix([',', '.']).is_some_and(|text| text.ends_with(is_digit))
        || after.strip_prefix(',').is_some_and(|text| text.starts_with(is_digit));
    let mut whole = String::new();
    for (index, digit) in figure.whole.char_indices() {
        let opens_group = index > 0 && (figure.whole.len() - index).is_multiple_of(3);
        whole.extend((opens_group && !in_list && !figure.whole.starts_with('0')).then_some(','));
        whole.push(digit);
    }
    *out += &Figure { whole, fraction: figure.fraction.clone() }.to_string();
}

pub(super) fn read<'a>(
    text: Cursor<'a>,
    in_prose: impl Fn(Cursor) -> bool,
) -> (Reading, Cursor<'a>) {
    let (span, figure) = figure::read(text.0, 0);
    let rest = Cursor(&text.0[span.end..]);
    let is_bare = figure.whole.len() == span.len();
    match is_bare.then(|| spaced(&figure.whole, rest)).flatten() {
        Some((figure, rest)) if !in_prose(rest) => (Reading::Number(figure), rest),
        // Already plain, and no evidence that the reply follows the form.
        _ if is_bare || figure.to_string().len() == span.len() => (Reading::Other, rest),
        _ => (Reading::Number(figure), rest),
    }
}

/// The rest of `1 , 234 . 5`, as a tokenizer writes it.
fn spaced<'a>(first: &str, mut rest: Cursor<'a>) -> Option<(Figure, Cursor<'a>)> {
    let mut figure = Figure { whole: first.to_owned(), fraction: String::new() };
    while let Some((group, ahead)) = rest.after(" , ").and_then(Cursor::digits)
        && first.len() <= 3
        && group.len() == 3
        && figure.fits()
    {
        figure.whole += group;
        rest = ahead;
    }
    if let Some((fraction, ahead)) = rest.after(" . ").and_then(Cursor::digits) {
        (figure.fraction, rest) = (fraction.to_owned(), ahead);
    }
    (figure.whole.len() > first.len() || !figure.fraction.is_empty()).then_some((figure, rest))
}
