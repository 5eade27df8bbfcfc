//! `numerologic`: the count of digits comes first, so 3.14 is `{1.2:3.14}`.

use super::cursor::Cursor;
use super::decode::Reading;
use super::figure::Figure;

pub(super) fn write(figure: &Figure, out: &mut String) {
    let figure = Figure { whole: figure.whole_or_zero().into(), fraction: figure.fraction.clone() };
    *out += &format!("{{{}:{figure}}}", counts(&figure));
}

fn counts(figure: &Figure) -> String {
    match figure.fraction.len() {
        0 => figure.whole.len().to_string(),
        decimals => format!("{}.{decimals}", figure.whole.len()),
    }
}

pub(super) fn read(text: Cursor) -> (Reading, Cursor) {
    let inside = Cursor(&text.0[1..]);
    let (stated, rest) = unspaced(inside);
    let Some(rest) = rest.after_mark(&[':']).filter(|_| !stated.is_empty()) else {
        return (Reading::Other, inside);
    };
    let (digits, rest) = unspaced(rest);
    let Some(rest) = rest.after_spaces().after("}") else { return (Reading::Malformed, rest) };
    let (whole, fraction) = digits.split_once('.').unwrap_or((&digits, ""));
    let figure = Figure { whole: whole.into(), fraction: fraction.into() };
    let is_whole = !whole.is_empty() && !fraction.contains('.') && counts(&figure) == stated;
    (if is_whole { Reading::Number(figure) } else { Reading::Malformed }, rest)
}

/// Digits and points, without the spaces among them.
fn unspaced(text: Cursor) -> (String, Cursor) {
    let rest = text.0.trim_start_matches(|c| matches!(c, '0'..='9' | '.' | ' '));
    let run = text.0[..text.0.len() - rest.len()].trim_end();
    (run.replace(' ', ""), Cursor(&text.0[run.len()..]))
}
