//! The ways to write a number for a model. Each form's file holds its writer and its reader.
//!
//! ```
//! use numprobe_core::form::Form;
//!
//! for (form, written) in [
//!     (Form::Digit, "2 7 0"),
//!     (Form::TenBased, "2 100 7 10 0"),
//!     (Form::TenEBased, "2 10e2 7 10e1 0 10e0"),
//!     (Form::EDigit, "2 e 2 7 e 1 0 e 0"),
//!     (Form::Words, "two hundred seventy"),
//!     (Form::Numerologic, "{3:270}"),
//! ] {
//!     assert_eq!(form.encode("270"), written);
//!     assert_eq!(form.decode(written), "270");
//! }
//! ```

mod cursor;
mod decode;
mod digit;
pub(crate) mod figure;
mod numerologic;
mod places;
mod separators;
#[cfg(test)]
mod tests;
mod words;

use std::borrow::Cow;
use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Deserializer, Serialize, Serializer};

pub(crate) use decode::{Decoded, MALFORMED};
use places::Marker;

use crate::Error;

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
    pub const ALL: [Self; 9] = [
        Self::Original,
        Self::Digit,
        Self::TenBased,
        Self::TenEBased,
        Self::EDigit,
        Self::Plain,
        Self::Grouped,
        Self::Words,
        Self::Numerologic,
    ];

    pub fn name(self) -> &'static str {
        match self {
            Self::Original => "original",
            Self::Digit => "digit",
            Self::TenBased => "10-based",
            Self::TenEBased => "10e-based",
            Self::EDigit => "e-digit",
            Self::Plain => "plain",
            Self::Grouped => "grouped",
            Self::Words => "words",
            Self::Numerologic => "numerologic",
        }
    }

    /// Rewrites every number that `text` writes in digits.
    pub fn encode(self, text: &str) -> Cow<'_, str> {
        if self == Self::Original {
            return text.into();
        }
        let mut out = String::new();
        let mut speller = words::Speller::default();
        let mut done = 0;
        for (span, figure) in figure::find_all(text) {
            let (before, after) = (&text[..span.start], &text[span.end..]);
            let sign = figure::sign_start(before).filter(|&start| start >= done);
            out += &text[done..sign.unwrap_or(span.start)];
            if sign.is_some() {
                out += self.minus();
            }
            done = span.end;
            match self {
                Self::Original | Self::Plain => out += &figure.to_string(),
                Self::Grouped => separators::write(&figure, before, after, &mut out),
                Self::Digit => digit::write(&figure, &mut out),
                Self::TenBased => places::write(&figure, Marker::Power, &mut out),
                Self::TenEBased => places::write(&figure, Marker::TenE, &mut out),
                Self::EDigit => places::write(&figure, Marker::E, &mut out),
                Self::Words => done += speller.write(&figure, after, &mut out),
                Self::Numerologic => numerologic::write(&figure, &mut out),
            }
        }
        if done == 0 { text.into() } else { (out + &text[done..]).into() }
    }

    /// Rewrites every well-formed number of this form in plain digits.
    pub fn decode(self, text: &str) -> Cow<'_, str> {
        match self {
            Self::Original => text.into(),
            _ => Decoded::keeping_malformed(self, text).into(),
        }
    }

    /// [`decode`](Self::decode) for a reply that will be scored without its form. A malformed number
    /// becomes the word *malformed*, so that no fragment of it earns credit.
    pub fn decode_reply(self, text: &str) -> String {
        match self {
            Self::Original => text.to_owned(),
            _ => Decoded::new(self, text).text.replace(MALFORMED, "malformed"),
        }
    }

    /// Whether a number in this form shows where it ends.
    fn delimits(self) -> bool {
        !matches!(self, Self::Original | Self::Plain | Self::Grouped | Self::Digit)
    }

    fn minus(self) -> &'static str {
        match self {
            Self::Digit | Self::TenBased | Self::TenEBased | Self::EDigit => "- ",
            Self::Words => "minus ",
            Self::Original | Self::Plain | Self::Grouped | Self::Numerologic => "-",
        }
    }
}

impl FromStr for Form {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self, Error> {
        Self::ALL.into_iter().find(|form| form.name().eq_ignore_ascii_case(name)).ok_or_else(|| {
            let names = Self::ALL.map(Self::name).join(", ");
            Error::new(format_args!("{name:?} is no form; the forms are {names}"))
        })
    }
}

impl fmt::Display for Form {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

impl Serialize for Form {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.name())
    }
}

impl<'de> Deserialize<'de> for Form {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        String::deserialize(deserializer)?.parse().map_err(serde::de::Error::custom)
    }
}
