//! Replies in JSON: an object with an answer field, in prose or a code block, or a bare list.

use serde_json::value::RawValue;

/// In order of trust.
const KEYS: [&str; 5] =
    ["\"final_answer\"", "\"final answer\"", "\"answer\"", "\"answers\"", "\"result\""];

pub(super) fn answer(text: &str) -> Option<Vec<String>> {
    if !text.contains('"') {
        return None;
    }
    let lower = text.to_ascii_lowercase();
    let field = KEYS
        .iter()
        .find_map(|key| text[lower.rfind(key)? + key.len()..].trim_start().strip_prefix(':'));
    let raw: &RawValue = match field {
        Some(rest) => {
            let mut stream = serde_json::Deserializer::from_str(rest);
            // `"answer": 1,200` is no JSON, and not 1.
            let raw: &RawValue = serde::Deserialize::deserialize(&mut stream).ok()?;
            let after = rest.trim_start()[raw.get().len()..].trim_start_matches([',', ' ']);
            after.starts_with(['"', '}', '\n', '\r']).then_some(raw)?
        }
        None => serde_json::from_str(text).ok().filter(|_| text.trim_start().starts_with('['))?,
    };
    match serde_json::from_str::<Vec<&RawValue>>(raw.get()) {
        Ok(list) => Some(list.into_iter().map(span).collect()),
        Err(_) => Some(vec![span(raw)]),
    }
}

fn span(raw: &RawValue) -> String {
    let text = serde_json::from_str::<Option<String>>(raw.get());
    text.map_or_else(|_| raw.get().to_owned(), Option::unwrap_or_default)
}
