//! Which sentence of a reply gives its number.

use std::ops::Range;

use super::Given;
use super::marker::{Kind, Marker};
use super::markup::Plain;
use super::role::{Candidates, Choice, Role};
use super::sentence::{self, is_conclusion, is_correction, opens_with, words};

/// What comes after these is no longer the answer.
const AFTERWORDS: &str = "check, checking, double check, let's check, let me check, to check, \
    verify, verifying, verification, let's verify, let me verify, to verify, we can verify, \
    we can check, note, confidence, source, sources, let me know, if you, i hope";
/// What comes before these was the answer.
const EXPLANATIONS: &str = "explanation, reasoning, reason, rationale, calculation, working, \
    breakdown, here's how, here's why, here is how, here is why, because, this is because, \
    that's because, that is because, this is calculated, this is found, this is derived, \
    this comes from, this can be, the passage, according to";
const REFUSALS: [&str; 14] = [
    "cannot be determined",
    "can't be determined",
    "cannot determine",
    "can't determine",
    "cannot answer",
    "can't answer",
    "cannot tell",
    "can't tell",
    "unable to",
    "impossible to",
    "enough information",
    "don't know",
    "do not know",
    "does not say",
];

/// A sentence that holds a number.
struct Statement<'a> {
    text: &'a str,
    /// Among all the sentences of its passage.
    index: usize,
    /// How many numbers it holds.
    count: usize,
    /// How many words stand before the first of them.
    delay: usize,
    choice: Choice,
}

/// The last marker that leads to an answer decides, and without one the reply as a whole.
pub(super) fn find(plain: &Plain, markers: &[Marker]) -> Option<Given> {
    let working_start = plain.text.find(char::is_numeric).unwrap_or(0);
    for marker in markers.iter().rev() {
        let passage = Passage::new(plain, marker.body.clone());
        let head = passage.statements.first().filter(|first| first.index == 0);
        let is_direct = head.is_some_and(|head| head.delay <= 2 && !head.is_empty());
        match marker.kind {
            Kind::Phrase if !is_direct => {}
            Kind::Label if marker.body.start <= working_start => return passage.answer(is_direct),
            _ => return passage.answer(head.is_some()),
        }
    }
    Passage::new(plain, 0..plain.text.len()).answer(false)
}

struct Passage<'a> {
    sentences: Vec<&'a str>,
    statements: Vec<Statement<'a>>,
}

impl<'a> Passage<'a> {
    fn new(plain: &'a Plain, within: Range<usize>) -> Self {
        let mut passage = Self { sentences: Vec::new(), statements: Vec::new() };
        let mut is_afterword = false;
        for (index, span) in sentence::split(&plain.text, within).into_iter().enumerate() {
            let text = &plain.text[span.clone()];
            passage.sentences.push(text);
            let has_answered = !passage.statements.is_empty();
            is_afterword &= !is_conclusion(text) && !is_correction(text);
            is_afterword |= has_answered && opens_with(text, AFTERWORDS);
            let is_bracketed = has_answered && text.starts_with('(') && text.ends_with([')', '.']);
            let is_question = text.ends_with('?') && words(text).nth(4).is_some();
            if is_afterword
                || is_question
                || is_bracketed && !text.contains('=') && !text.contains("or ")
            {
                continue;
            }
            let candidates = Candidates::new(text);
            if !candidates.values.is_empty() {
                passage.statements.push(Statement {
                    text,
                    index,
                    count: candidates.values.len(),
                    delay: words(candidates.lead(0)).count(),
                    choice: candidates.choose(|at| plain.is_bold(span.start + at)),
                });
            }
        }
        passage
    }

    /// `is_announced` says that a marker points at the first sentence.
    fn answer(&self, is_announced: bool) -> Option<Given> {
        let statement = self.statement(is_announced)?;
        let Choice::One(value, role) = &statement.choice else { return None };
        value.number.as_ref()?;
        let is_short = words(statement.text).nth(6).is_none() && self.sentences.len() == 1;
        Some(Given {
            value: value.clone(),
            written: statement.text[value.span.clone()].to_owned(),
            after: statement.text[value.span.end..].to_owned(),
            is_alone: is_short && !matches!(role, Role::Stated | Role::Bold)
                || statement.delay == 0 && statement.count == 1 && self.sentences.len() == 1,
        })
    }

    fn statement(&self, is_announced: bool) -> Option<&Statement<'a>> {
        let first = self.statements.first()?;
        let last = self.statements.iter().rfind(|last| !matches!(last.choice, Choice::Nothing))?;
        let has_afterthought = last.index > first.index;
        if has_afterthought && opens_with(last.text, "or, maybe, perhaps, possibly") {
            return None;
        }
        let corrected = self.sentences[first.index + 1..].iter().any(|text| is_correction(text));
        let is_bare = first.delay == 0 && words(first.text).nth(3).is_none() && first.count == 1;
        let is_unitless = is_bare && !first.text.contains(' ');
        if corrected {
            return Some(last);
        } else if is_announced || first.index == 0 && is_unitless {
            return Some(first);
        } else if is_conclusion(last.text) && !is_refusal(last.text) {
            return Some(last);
        } else if first.index == 0 && (is_bare || self.is_explained()) && !is_refusal(first.text) {
            return Some(first);
        }
        let is_bold = |statement: &&Statement| {
            matches!(statement.choice, Choice::One(_, Role::Bold)) && !statement.text.ends_with(':')
        };
        let is_itemized =
            matches!(last.choice, Choice::Several) && first.index == 0 && first.count == 1;
        let likeliest = self
            .statements
            .iter()
            .rfind(is_bold)
            .filter(|bold| bold.index == 0 || !last.text.contains('='));
        let likeliest =
            likeliest.unwrap_or(if is_itemized && !last.is_sum() { first } else { last });
        let ends = [self.sentences[0], self.sentences[self.sentences.len() - 1]];
        Some(likeliest).filter(|_| !ends.into_iter().any(is_refusal))
    }

    /// The first sentence gives one number, and the second says that the reasons follow.
    fn is_explained(&self) -> bool {
        let second = self.sentences.get(1).is_some_and(|text| opens_with(text, EXPLANATIONS));
        second && matches!(self.statements[0].choice, Choice::One(..))
    }
}

impl Statement<'_> {
    fn is_empty(&self) -> bool {
        matches!(self.choice, Choice::Nothing)
            || opens_with(self.text, "found, obtained, given, calculated, computed, based")
    }

    fn is_sum(&self) -> bool {
        self.text.contains(['=', '+', '×', '*', '/']) || self.text.contains(" - ")
    }
}

fn is_refusal(sentence: &str) -> bool {
    let lower = sentence.to_ascii_lowercase();
    REFUSALS.iter().any(|refusal| lower.contains(refusal))
}
