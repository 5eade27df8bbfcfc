//! The ways to write a number for a model.

use std::borrow::Cow;

/// A surface form. It has `FromStr`, `Display` and serde by its `--form` name.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Form {
    #[default]
    Original,
    Digit,
    TenBased,
    TenEBased,
    EDigit,
    Plain,
    Grouped,
    Words,
    Numerologic,
}

impl Form {
    /// Rewrites every number that `text` writes in digits.
    pub fn encode(self, _text: &str) -> Cow<'_, str> {
        todo!()
    }

    /// Rewrites every well-formed number of this form in plain digits.
    pub fn decode(self, _text: &str) -> Cow<'_, str> {
        todo!()
    }
}
