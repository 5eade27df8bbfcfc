//! `words`: 3.14 is `three point one four`, and 007 is `oh oh seven`.

use super::cursor::Cursor;
use super::decode::Reading;
use super::figure::Figure;
use crate::number::Number;
use crate::number::words::{self, Word};

/// What may stand between the words of one number.
const JOINTS: [&str; 6] = [" ", "-", " - ", ", ", " and ", " point "];

const IRREGULAR_ORDINALS: [(&str, &str); 7] = [
    ("one", "first"),
    ("two", "second"),
    ("three", "third"),
    ("five", "fifth"),
    ("eight", "eighth"),
    ("nine", "ninth"),
    ("twelve", "twelfth"),
];

/// Spells the numbers of one text. Where one would run into the last, as the score 20-7 into
/// *twenty-seven*, it sets a space between them as a guard.
#[derive(Default)]
pub(super) struct Speller {
    last_start: Option<usize>,
}

impl Speller {
    /// Returns how many bytes of `after` it has spelled too: an ordinal's ending.
    pub(super) fn write(&mut self, figure: &Figure, after: &str, out: &mut String) -> usize {
        out.extend(out.ends_with(char::is_alphanumeric).then_some(' '));
        let mut start = out.len();
        *out += &spell(figure);
        let is_ordinal = figure.fraction.is_empty()
            && ["st", "nd", "rd", "th"].iter().any(|end| end.eq_ignore_ascii_case(word(after)));
        if is_ordinal {
            let last = out.rfind([' ', '-']).map_or(start, |gap| start.max(gap + 1));
            let ordinal = ordinal(&out[last..]);
            out.replace_range(last.., &ordinal);
        }
        let length = |text: &str| text.len() - read(Cursor(text)).1.0.len();
        if self.last_start.is_some_and(|last| length(&out[last..]) != length(&out[last..start])) {
            out.insert(start, ' ');
            start += 1;
        }
        self.last_start = Some(start);
        out.extend((!is_ordinal && after.starts_with(char::is_alphanumeric)).then_some(' '));
        if is_ordinal { 2 } else { 0 }
    }
}

/// The text between two numbers, as it was before the speller set a guard in it.
pub(super) fn without_guard(gap: &str) -> &str {
    gap.strip_suffix(' ').filter(|joint| JOINTS.contains(joint)).unwrap_or(gap)
}

fn spell(figure: &Figure) -> String {
    let spell = |digits: &str| words::write(&digits.parse().unwrap_or_default());
    let whole = figure.whole_or_zero();
    let padding = whole.len() - whole.trim_start_matches('0').len().max(1);
    let mut spelled = "oh ".repeat(padding) + &spell(whole);
    for index in 0..figure.fraction.len() {
        spelled += if index == 0 { " point " } else { " " };
        spelled += &spell(&figure.fraction[index..=index]);
    }
    spelled
}

fn ordinal(cardinal: &str) -> String {
    match IRREGULAR_ORDINALS.iter().find(|pair| pair.0 == cardinal) {
        Some(pair) => pair.1.to_owned(),
        None => cardinal.strip_suffix('y').map_or(format!("{cardinal}th"), |s| format!("{s}ieth")),
    }
}

/// `before` without the word that ends it, if that is a sign.
pub(super) fn strip_sign(before: &str) -> Option<&str> {
    ["minus", "Minus", "negative", "Negative"].iter().find_map(|sign| before.strip_suffix(sign))
}

/// Whether the *one* between `before` and `after` is that of *no one* or *one of them*.
pub(super) fn is_pronoun(before: &str, after: &str) -> bool {
    let previous = before.rsplit(' ').nth(1).unwrap_or_default();
    let determiners = ["no", "the", "this", "that", "which", "each", "any"];
    let is_determined = determiners.iter().any(|word| word.eq_ignore_ascii_case(previous));
    is_determined && !after.starts_with('-') || after.starts_with(" of ")
}

/// Ordinals stay in words: *first* and *second* are more often prose than a rewritten number.
pub(super) fn read(text: Cursor) -> (Reading, Cursor) {
    let (mut padding, mut rest) = (0, text);
    while let Some(ahead) = rest.after("oh ") {
        (padding, rest) = (padding + 1, ahead);
    }
    let Some((number, end)) = magnitude(rest.0) else {
        return (Reading::Other, Cursor(&rest.0[word(rest.0).len()..]));
    };
    if let Some(end) = ordinal_end(rest.0, end) {
        return (Reading::Other, Cursor(&rest.0[end..]));
    }
    let spelled = rest.0[..end].to_ascii_lowercase();
    let decimals = spelled.split_once("point").map_or("", |(_, decimals)| decimals);
    let places = decimals.split([' ', '-']).filter(|word| !word.is_empty()).count() as u32;
    // *Point fourteen* has two places in one word.
    let places = places.max(number.decimals().unwrap_or(0));
    let digits = "0".repeat(padding) + &number.to_places(places);
    let (whole, fraction) = digits.split_once('.').unwrap_or((&digits, ""));
    let figure = Figure { whole: whole.into(), fraction: fraction.into() };
    (Reading::Number(figure), Cursor(&rest.0[end..]))
}

/// Reads what people write besides what is written here: *a thousand*, *one thousand, two*.
fn magnitude(text: &str) -> Option<(Number, usize)> {
    let (mut total, mut end) = match word(text) {
        "a" | "A" if text[1..].strip_prefix(' ').is_some_and(|rest| size(word(rest)).is_some()) => {
            let rest = &text[1..text.floor_char_boundary(200)];
            words::read(&format!("one{rest}")).map(|(number, end)| (number, end - 2))?
        }
        first if first.eq_ignore_ascii_case("minus") => return None,
        _ => words::read(text)?,
    };
    let last_size = |end: usize| size(text[..end].rsplit([' ', '-']).next()?);
    while let Some(limit) = last_size(end).filter(|size| *size > Number::from(100))
        && let Some((part, length)) = text[end..].strip_prefix(", ").and_then(words::read)
        && part > Number::ZERO
        && part < limit
    {
        (total, end) = (total + part, end + 2 + length);
    }
    Some((total, end))
}

/// The value of *hundred*, *thousand* and the like.
fn size(word: &str) -> Option<Number> {
    match words::vocabulary().find(|entry| entry.0.eq_ignore_ascii_case(word))?.1 {
        Word::Hundred => Some(100.into()),
        Word::Scale(exponent) => Some(Number::power_of_ten(exponent.into())),
        _ => None,
    }
}

/// Where the ordinal ends, if the cardinal `text[..end]` is only the start of one.
fn ordinal_end(text: &str, end: usize) -> Option<usize> {
    let next = word(text[end..].strip_prefix([' ', '-'])?);
    let is_candidate = ["st", "nd", "rd", "th"].iter().any(|ending| next.ends_with(ending));
    let (cardinal, _) =
        is_candidate.then(|| words::vocabulary().find(|w| ordinal(w.0) == next))??;
    let whole = format!("{} {cardinal}", &text[..end]);
    (words::read(&whole)?.1 == whole.len()).then_some(end + 1 + next.len())
}

fn word(text: &str) -> &str {
    &text[..text.find(|c: char| !c.is_alphanumeric()).unwrap_or(text.len())]
}
