//! Derives an answer that is text or a date: a label that is chosen, or words with numbers in them.

use super::propose::{Proposal, given};
use super::{Derivation, Inquiry, Target, spans};
use crate::data::Answer;
use crate::program::Slot;
use crate::refusal::Refusal;
use crate::text::{Cue, Cues, Genre, Problem, Question, Reason, Stem, Text};

impl Inquiry<'_> {
    /// Returns whether the item's `written` derivation gave the answer.
    pub(super) fn explain_text(
        &self,
        answer: &Answer,
        written: Option<&str>,
        derivation: &mut Derivation,
    ) -> Result<bool, Refusal> {
        let (problem, spans) = (self.problem, answer.spans());
        if let Some(choice) =
            written.and_then(|text| given::propose_choice(problem, text, self.weights))
        {
            let (proposal, labels) = choice?;
            return self
                .explain_label(&spans.join("; "), proposal, labels, derivation)
                .map(|()| true);
        }
        // A note in words, such as where in a table to look, derives no number.
        if let Some(text) =
            written.filter(|text| given::is_arithmetic(problem, text) || crate::tag::is_call(text))
        {
            let numbers = spans::numbers_in(&spans[0]);
            let ([_], [number]) = (&spans[..], &numbers[..]) else {
                return Err(Refusal::BadDerivation);
            };
            let (gold, target) = (number.figure(), Target::Within(0, number.clone()));
            let gold = if number.value.is_negative() { -gold } else { gold };
            // The derivation of "$2.5 million" may come to 2.5.
            let is_whole = self
                .given(text, &number.value)
                .is_ok_and(|proposal| !proposal.candidates.is_empty());
            let gold = if is_whole { number.value.clone() } else { gold };
            return self.explain(target, gold, Some(text), derivation).map(|()| true);
        }
        if self.is_beyond_search()
            || is_verdict(problem, &self.question, answer)
            || is_ratio(problem, &self.question, &spans)
        {
            return Err(Refusal::NoDerivation);
        }
        let is_date = matches!(answer, Answer::Date { .. });
        for (at, span) in spans.iter().enumerate() {
            let numbers = spans::numbers_in(span);
            if span.contains(char::is_numeric) && span.contains(char::is_alphabetic) {
                // A mention of the passage that the span holds, yet does not read as one, must stay.
                let is_read = |slot: &Slot| {
                    numbers.iter().any(|number| number.figure() == problem.mention(*slot).figure())
                };
                let unread =
                    spans::covered(problem, span).into_iter().filter(|slot| !is_read(slot));
                derivation.pins.extend(Reason::InAnswer.pins(unread));
            }
            for number in numbers {
                self.explain_within((&spans, at), number, is_date, derivation)?;
            }
        }
        Ok(false)
    }

    fn explain_label(
        &self,
        answer: &str,
        proposal: Proposal,
        labels: Vec<String>,
        derivation: &mut Derivation,
    ) -> Result<(), Refusal> {
        let problem = self.problem;
        let first =
            proposal.candidates.first().and_then(|candidate| problem.run(&candidate.program));
        let position = first.ok_or(Refusal::BadDerivation)?;
        let winner = position.to_i64().and_then(|at| labels.get(at as usize));
        if winner.is_none_or(|label| label.to_lowercase() != answer.trim().to_lowercase()) {
            return Err(Refusal::BadDerivation);
        }
        // A label is not rewritten, so the text must go on saying "the 40-yard pass".
        let named: Vec<_> = labels
            .iter()
            .flat_map(|label| spans::numbers_in(label))
            .map(|number| number.value.abs())
            .collect();
        let slots = problem.slots().filter(|slot| named.contains(&problem.magnitudes[*slot]));
        derivation.pins.extend(Reason::InAnswer.pins(slots));
        self.judge(Target::Label(labels), position, proposal, derivation)
            .ok_or(Refusal::BadDerivation)
    }
}

/// Whether a text answer is a judgement on the numbers rather than a piece of the text: "yes",
/// "B", "even". Only a plain comparison of two numbers is known to outlast a perturbation.
fn is_verdict(problem: &Problem, question: &Question, answer: &Answer) -> bool {
    let text = answer.spans().join(" ").to_lowercase();
    let words: Vec<&str> =
        text.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).collect();
    let is_label = matches!(words[..], [word] if Cues::of(word).has(Cue::Verdict) || matches!(word, "a" | "b" | "c" | "d" | "e"));
    let is_in = |text: &Text| {
        words.iter().any(|word| {
            text.words.iter().any(|own| own.stem == Stem::of(word) && !own.is(Cue::Filler))
        })
    };
    let is_made_up =
        || !text.contains(char::is_numeric) && !is_in(problem.passage) && !is_in(problem.question);
    let is_closed = question.words.first().is_some_and(|word| word.is(Cue::Auxiliary));
    let amounts = problem.slots().filter(|slot| problem.mention(*slot).kind.is_movable()).count();
    let is_plain = question.compares() && amounts == 2;
    !is_plain && (is_label || (problem.genre == Genre::Story && (is_made_up() || is_closed)))
}

/// "11 to 14" and "7/25" only seem to quote two numbers: other ones would be reduced or divided.
fn is_ratio(problem: &Problem, question: &Question, spans: &[String]) -> bool {
    problem.genre == Genre::Story
        && question.cues.has_any(&[Cue::Ratio, Cue::Odds])
        && spans.iter().any(|span| spans::numbers_in(span).len() > 1)
}
