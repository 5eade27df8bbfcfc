//! JSON as Python writes it.

use std::borrow::Cow;

/// Turns the bare `NaN`, `Infinity` and `-Infinity` of `text` into nulls.
pub fn without_nan(text: &str) -> Cow<'_, str> {
    if !text.contains("NaN") && !text.contains("Infinity") {
        return Cow::Borrowed(text);
    }
    let bytes = text.as_bytes();
    let mut mended = String::new();
    let (mut at, mut copied, mut in_string) = (0, 0, false);
    while let Some(&byte) = bytes.get(at) {
        match byte {
            b'"' => in_string = !in_string,
            b'\\' => at += 1,
            b'N' | b'I' | b'-' if !in_string => {
                let words = ["NaN", "Infinity", "-Infinity"];
                if let Some(word) = words.iter().find(|word| text[at..].starts_with(**word)) {
                    mended.extend([&text[copied..at], "null"]);
                    copied = at + word.len();
                    at = copied - 1;
                }
            }
            _ => {}
        }
        at += 1;
    }
    if copied == 0 { Cow::Borrowed(text) } else { Cow::Owned(mended + &text[copied..]) }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_what_stands_outside_strings_changes() {
        let text = r#"["NaN \" NaN é\\", NaN, -Infinity, -1, Infinity]"#;
        assert_eq!(without_nan(text), r#"["NaN \" NaN é\\", null, null, -1, null]"#);
    }
}
