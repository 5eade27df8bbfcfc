//! Cuts a text into words and marks of punctuation, each with its place.

use std::ops::Range;

/// Words are split here too, and the mark is kept: *45-yard*, *1990–95*.
const DIVIDERS: [char; 4] = ['-', '–', '—', '~'];

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Word {
    /// In bytes.
    pub(crate) span: Range<usize>,
    /// In lower case.
    pub(crate) text: String,
    /// Whether a space, or nothing, stands before it.
    pub(crate) spaced: bool,
}

impl Word {
    pub(crate) fn at(text: &str, span: Range<usize>) -> Self {
        let spaced = text[..span.start].chars().next_back().is_none_or(char::is_whitespace);
        Self { text: text[span.clone()].to_lowercase(), span, spaced }
    }

    /// Whether the DROP metric would keep it.
    pub(crate) fn has_content(&self) -> bool {
        self.text.contains(char::is_alphanumeric) && !["a", "an", "the"].contains(&&*self.text)
    }
}

/// The words of `text[within]`.
pub(crate) fn split(text: &str, within: Range<usize>) -> Vec<Word> {
    let mut spans = Vec::new();
    let mut start = within.start;
    for piece in text[within].split_inclusive(|c: char| c.is_whitespace() || DIVIDERS.contains(&c))
    {
        let body = piece.trim_end_matches(DIVIDERS).trim_end();
        peel(body, start, &mut spans);
        if piece.ends_with(DIVIDERS) {
            spans.push(start + body.len()..start + piece.len());
        }
        start += piece.len();
    }
    spans.into_iter().map(|span| Word::at(text, span)).collect()
}

/// Takes the punctuation and a possessive off the ends of `word`, which begins at `start`.
fn peel(word: &str, start: usize, spans: &mut Vec<Range<usize>>) {
    let is_mark = |c: char| !c.is_alphanumeric();
    let mut first = word.len() - word.trim_start_matches(is_mark).len();
    if word[..first].ends_with('.') && word[first..].starts_with(|c: char| c.is_ascii_digit()) {
        first -= 1;
    }
    let last = first + word[first..].trim_end_matches(is_mark).len();
    let stem = ["'s", "’s"].iter().find_map(|ending| word[first..last].strip_suffix(ending));
    let stem_end = stem.map_or(last, |stem| first + stem.len());
    let marks = |part: Range<usize>| {
        word[part.clone()]
            .char_indices()
            .map(move |(at, c)| part.start + at..part.start + at + c.len_utf8())
    };
    let parts =
        marks(0..first).chain([first..stem_end, stem_end..last]).chain(marks(last..word.len()));
    spans.extend(
        parts.filter(|part| !part.is_empty()).map(|part| start + part.start..start + part.end),
    );
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn marks_come_off_the_ends_of_words_and_stay_inside_them() {
        let text = " Öl's 45-yard run (€1,200.50, or .5%)  --  U.S.\n";
        let words = split(text, 0..text.len());
        let written: Vec<_> = words.iter().map(|word| &text[word.span.clone()]).collect();
        assert_eq!(written.join(" "), "Öl 's 45 - yard run ( € 1,200.50 , or .5 % ) - - U.S .");
        assert_eq!(words[0].text, "öl");
        assert_eq!(
            words[..5].iter().map(|word| word.spaced).collect::<Vec<_>>(),
            [true, false, true, false, false]
        );
    }
}
