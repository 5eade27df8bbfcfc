//! Turns bytes into text, without guessing where a guess could be wrong unnoticed.

use std::borrow::Cow;

use encoding_rs::{UTF_8, UTF_16BE, UTF_16LE, WINDOWS_1252};

use super::Encoding;
use crate::{Error, Result};

pub(super) struct Decoded<'a> {
    pub(super) text: Cow<'a, str>,
    pub(super) warning: Option<String>,
}

pub(super) fn decode(bytes: &[u8], named: Option<Encoding>) -> Result<Decoded<'_>> {
    if bytes.starts_with(b"\xff\xfe\0\0") || bytes.starts_with(b"\0\0\xfe\xff") {
        return Err(Error::new("the file is in UTF-32: save it as UTF-8"));
    }
    let (known, bytes) = match encoding_rs::Encoding::for_bom(bytes) {
        Some((marked, length)) => (Some(marked), &bytes[length..]),
        None => (named.map(|named| named.0).or_else(|| unmarked_utf16(bytes)), bytes),
    };
    let encoding = known.unwrap_or(UTF_8);
    let decoded = match encoding.decode_without_bom_handling_and_without_replacement(bytes) {
        Some(text) => Decoded { text, warning: None },
        None if known.is_none() => decode_western(bytes)?,
        None => return Err(invalid(bytes, encoding)),
    };
    if decoded.text.trim_matches(|c: char| c.is_whitespace() || c == '\0').is_empty() {
        return Err(Error::new("the file is empty"));
    }
    Ok(decoded)
}

/// Data begins with ASCII, which has a zero in every other byte of UTF-16.
fn unmarked_utf16(bytes: &[u8]) -> Option<&'static encoding_rs::Encoding> {
    match bytes {
        [1..=255, 0, 1..=255, 0, ..] => Some(UTF_16LE),
        [0, 1..=255, 0, 1..=255, ..] => Some(UTF_16BE),
        _ => None,
    }
}

/// Reads what is not UTF-8 as Windows-1252, provided that it looks so. Western text has its other
/// letters and marks one or two at a time; other scripts, and damaged UTF-8, do not.
fn decode_western(bytes: &[u8]) -> Result<Decoded<'_>> {
    const LONGEST_RUN: usize = 3;
    let runs = || bytes.split(u8::is_ascii).filter(|run| !run.is_empty());
    let utf8_runs = runs().filter(|run| std::str::from_utf8(run).is_ok()).count();
    let is_damaged_utf8 = 2 * utf8_runs >= runs().count();
    if is_damaged_utf8 || runs().any(|run| run.len() > LONGEST_RUN) || bytes.contains(&0) {
        return Err(invalid(bytes, UTF_8));
    }
    let warning = "not UTF-8, so read as Windows-1252; --encoding names another encoding";
    let text = WINDOWS_1252.decode_without_bom_handling(bytes).0;
    Ok(Decoded { text, warning: Some(warning.to_owned()) })
}

fn invalid(bytes: &[u8], encoding: &'static encoding_rs::Encoding) -> Error {
    let lossy = encoding.decode_without_bom_handling(bytes).0;
    let (valid, rest) = lossy.split_once(char::REPLACEMENT_CHARACTER).unwrap_or((&lossy, ""));
    let line = valid.matches('\n').count() + 1;
    let error = if rest.is_empty() {
        Error::new("the file is cut off in the middle of a character")
    } else {
        Error::new(format_args!(
            "the text is not valid {}; save it as UTF-8, or name its encoding with --encoding \
             (such as windows-1252, windows-1251 or shift_jis)",
            encoding.name()
        ))
    };
    error.at(format_args!("line {line}"))
}
