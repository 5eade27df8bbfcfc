//! `digit`: 3.14 is `3 . 1 4`.

use super::cursor::Cursor;
use super::decode::Reading;
use super::figure::Figure;

pub(super) fn write(figure: &Figure, out: &mut String) {
    let point = (!figure.fraction.is_empty()).then_some('.');
    for c in figure.whole_or_zero().chars().chain(point).chain(figure.fraction.chars()) {
        out.extend([c, ' ']);
    }
    out.pop();
}

pub(super) fn read<'a>(
    text: Cursor<'a>,
    in_prose: impl Fn(Cursor) -> bool,
) -> (Reading, Cursor<'a>) {
    let (whole, rest) = spaced_digits(text).unwrap_or((String::new(), text));
    let after = |point: &str| rest.after(point).and_then(spaced_digits);
    // Tokenizers close the space before a point when they turn tokens back into text.
    let closed_up = || after(". ").filter(|&(_, rest)| !in_prose(rest));
    let (fraction, rest) =
        after(" . ").or_else(|| after(" .")).or_else(closed_up).unwrap_or((String::new(), rest));
    let is_plain = whole.len() > 1 && !text.0[..text.0.len() - rest.0.len()].contains(' ');
    (if is_plain { Reading::Other } else { Reading::Number(Figure { whole, fraction }) }, rest)
}

/// Single digits a space apart, or one plain run of them.
fn spaced_digits(text: Cursor) -> Option<(String, Cursor)> {
    let (first, mut rest) = text.digits()?;
    let mut digits = first.to_owned();
    while let Some((next, ahead)) = rest.after(" ").and_then(Cursor::digits)
        && first.len() == 1
        && next.len() == 1
    {
        (digits, rest) = (digits + next, ahead);
    }
    Some((digits, rest))
}
