//! Runs a form's reader over a text, and settles what all forms share: signs and malformed numbers.

use std::ops::Range;

use super::cursor::Cursor;
use super::figure::{self, Figure, MINUS_SIGNS};
use super::places::Marker;
use super::{Form, digit, numerologic, places, separators, words};

/// Stands for a malformed number in a text that is to be scored. It matches nothing.
pub(crate) const MALFORMED: char = '\u{fdd0}';

/// What a reader makes of the text before it.
pub(super) enum Reading {
    Number(Figure),
    /// In this form, but with a place missing or repeated.
    Malformed,
    /// Not in this form.
    Other,
}

/// A reply made ready for scoring.
#[derive(Default)]
pub(crate) struct Decoded {
    /// With [`MALFORMED`] for each malformed number, so that no fragment of one earns credit.
    pub(crate) text: String,
    /// The numbers that were written in the form.
    pub(crate) figures: Vec<Figure>,
}

impl Decoded {
    pub(crate) fn new(form: Form, text: &str) -> Self {
        Self::build(form, text, true)
    }

    pub(super) fn keeping_malformed(form: Form, text: &str) -> String {
        Self::build(form, text, false).text
    }

    fn build(form: Form, text: &str, mask: bool) -> Self {
        let mut decoded = Self::default();
        for line in text.split_inclusive('\n') {
            let mut done = 0;
            for (span, reading) in readings(form, line) {
                let (gap, written) = (&line[done..span.start], &line[span.clone()]);
                let guarded = form == Form::Words && done > 0;
                decoded.text += if guarded { words::without_guard(gap) } else { gap };
                let is_prose = mask
                    && written.eq_ignore_ascii_case("one")
                    && words::is_pronoun(gap, &line[span.end..]);
                match reading {
                    Reading::Number(figure) if figure.fits() && !is_prose => {
                        // The form set them apart, so the scorer must not read `1 200` as 1200.
                        if mask && done > 0 && gap == " " && figure.whole.len() == 3 {
                            decoded.text.extend(form.delimits().then_some(' '));
                        }
                        decoded.push(form, written, figure);
                    }
                    Reading::Malformed if mask => decoded.text.push(MALFORMED),
                    _ => decoded.text += written,
                }
                done = span.end;
            }
            decoded.text += &line[done..];
        }
        decoded
    }

    fn push(&mut self, form: Form, written: &str, figure: Figure) {
        let is_spaced = form.minus().ends_with(' ') || written.contains(' ');
        let sign = self.text.strip_suffix(' ').filter(|_| is_spaced).and_then(|before| {
            let spelled = words::strip_sign(before).filter(|_| form == Form::Words);
            spelled.or_else(|| before.strip_suffix(MINUS_SIGNS).filter(|_| form != Form::Words))
        });
        if let Some(before) = sign.filter(|before| figure::may_precede_sign(before)) {
            self.text.truncate(before.len());
            self.text.push('-');
        } else if form == Form::Digit && self.text == ". " {
            self.text.pop();
        }
        self.text += &figure.to_string();
        self.figures.push(figure);
    }
}

fn readings(form: Form, line: &str) -> Vec<(Range<usize>, Reading)> {
    let opens = |c: char| match form {
        Form::Original => false,
        Form::Words => c.is_alphanumeric(),
        Form::Numerologic => c == '{',
        _ => c.is_ascii_digit(),
    };
    let letters = line.find(char::is_alphabetic).zip(line.rfind(char::is_alphabetic));
    let mut found = Vec::new();
    let mut at = 0;
    while let Some(start) = line[at..].find(opens).map(|skipped| at + skipped) {
        let text = Cursor(&line[start..]);
        // Between words, a point or comma beside a space is more likely the sentence's own.
        let in_prose = |rest: Cursor| {
            letters.is_some_and(|(first, last)| first < start && last >= line.len() - rest.0.len())
        };
        let (reading, rest) = match form {
            Form::Digit => digit::read(text, in_prose),
            Form::TenBased => places::read(text, Marker::Power),
            Form::TenEBased => places::read(text, Marker::TenE),
            Form::EDigit => places::read(text, Marker::E),
            Form::Words => words::read(text),
            Form::Numerologic => numerologic::read(text),
            Form::Original | Form::Plain | Form::Grouped => separators::read(text, in_prose),
        };
        at = line.len() - rest.0.len();
        if !matches!((form, &reading), (Form::Words, Reading::Other)) {
            found.push((start..at, reading));
        }
    }
    if form != Form::Numerologic {
        spread_malformed(line, &mut found);
    }
    found
}

/// Where a malformed number starts and ends is a guess, so it takes its neighbours with it.
fn spread_malformed(line: &str, found: &mut [(Range<usize>, Reading)]) {
    for run in found.chunk_by_mut(|left, right| &line[left.0.end..right.0.start] == " ") {
        if run.iter().any(|(_, reading)| matches!(reading, Reading::Malformed)) {
            run.iter_mut().for_each(|(_, reading)| *reading = Reading::Malformed);
        }
    }
}
