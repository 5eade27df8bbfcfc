//! Takes the answer out of a free-form reply. Nothing here sees a gold answer.
//!
//! `turn` drops reasoning and run-on text, `markup` makes the rest plain, and `marker` finds where
//! it announces its answer. Then `number` and `phrase` each choose a sentence, and `role` chooses
//! among that sentence's values.

mod json;
mod marker;
mod markup;
mod number;
mod phrase;
mod role;
mod sentence;
mod turn;
mod value;

pub(super) use markup::Plain;
pub(super) use sentence::{is_in, offset, words};
pub(super) use value::{Value, values};

/// What a reply says, read both as a number and as a phrase.
#[derive(Default)]
pub(super) struct Extracted {
    /// `None` where the reply gives no number, or several and does not choose.
    pub(super) number: Option<Given>,
    /// The answer in words: one span, or a list's items.
    pub(super) phrase: Vec<String>,
    /// What surrounds `phrase`: its sentence, and its line.
    pub(super) context: Vec<String>,
    /// The reply as it came, where it may be nothing but an answer.
    verbatim: Option<Vec<String>>,
}

/// The number that a reply gives.
pub(super) struct Given {
    pub(super) value: Value,
    written: String,
    /// The text after it, as far as its sentence goes.
    pub(super) after: String,
    /// Its sentence is a few words that say nothing more, such as *about 45 yards*.
    is_alone: bool,
}

impl Extracted {
    pub(super) fn new(reply: &[String]) -> Self {
        let [text] = reply else { return Self::from_list(reply) };
        let turn = turn::own_words(text);
        if let Some(spans) = json::answer(&turn) {
            return match spans.as_slice() {
                [text] => Self::from_text(text, true),
                _ => Self::from_list(&spans),
            };
        }
        Self::from_text(&turn, turn.trim() == text.trim())
    }

    fn from_list(spans: &[String]) -> Self {
        let plain = Plain::new(&spans.join("; "));
        Self {
            number: number::find(&plain, &[]),
            phrase: vec![plain.text],
            context: Vec::new(),
            verbatim: Some(spans.to_vec()),
        }
    }

    fn from_text(text: &str, is_whole: bool) -> Self {
        let plain = Plain::new(text);
        let markers = marker::find_all(&plain);
        let found = phrase::find(&plain, &markers);
        let is_bare = is_whole && found.is_opening && !text.trim().contains('\n');
        Self {
            number: number::find(&plain, &markers),
            phrase: found.spans,
            context: found.context,
            verbatim: is_bare.then(|| vec![text.to_owned()]),
        }
    }

    /// The answer as the official metric is to see it.
    pub(super) fn spans(&self, wants_number: bool) -> Vec<String> {
        match (self.number.as_ref().filter(|_| wants_number), &self.verbatim) {
            (Some(number), verbatim) if verbatim.is_none() || !number.is_alone => {
                vec![number.written.clone()]
            }
            (_, Some(verbatim)) => verbatim.clone(),
            (_, None) => self.phrase.clone(),
        }
    }
}
