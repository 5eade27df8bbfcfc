//! Derives the answer of an item that brings no derivation of its own.

use super::program::{Program, Slot};
use super::question::{Asked, Question};
use super::scene::{Genre, Scene};
use super::search::{self, Fit};
use super::text::{Cue, Cues, Stem, Text};
use super::twins::Roles;
use super::{Blank, Derivation, comparison, number_answer, spans};
use crate::data::Answer;
use crate::number::Number;
use crate::perturb::{Operation, Refusal};
use crate::tag::Mention;

pub(super) fn derive(
    scene: &mut Scene,
    question: &Question,
    answer: &Answer,
    roles: &Roles,
) -> Result<Derivation, Refusal> {
    if question.has(Cue::DigitCount) || (scene.genre == Genre::Story && is_unsupported(scene)) {
        return Err(Refusal::NoDerivation);
    }
    let fit = Fit::new(scene, question);
    let gold = number_answer(answer);
    let is_number = gold.is_some();
    let (blanks, operation) = match gold {
        Some(gold) => {
            let has_threshold = !roles.thresholds.is_empty();
            let (programs, operation) =
                search::explain(scene, question, &fit, &gold, has_threshold)?;
            (vec![Blank { within: None, gold, programs }], operation)
        }
        None => text_blanks(scene, question, &fit, answer)?,
    };
    let mut derivation = Derivation::new(blanks, operation);
    if roles.unexplained.iter().any(|slot| derivation.operands().all(|used| used != *slot)) {
        return Err(Refusal::NoDerivation);
    }
    guard_comparisons(scene, question, &fit, roles, is_number, &mut derivation);
    Ok(derivation)
}

/// Adds what the question compares: the numbers around a threshold, those from which "the longest"
/// picks an operand, or those between which a text answer chooses.
fn guard_comparisons(
    scene: &mut Scene,
    question: &Question,
    fit: &Fit,
    roles: &Roles,
    is_number: bool,
    derivation: &mut Derivation,
) {
    let amounts: Vec<Slot> =
        derivation.operands().filter(|slot| scene.mention(*slot).kind.is_movable()).collect();
    let is_still = amounts.iter().all(|slot| !scene.moves[*slot]);
    let Derivation { guards, compared, operation, .. } = derivation;
    let mut bounded = Vec::new();
    for threshold in &roles.thresholds {
        let slots: Vec<Slot> = threshold.compared.iter().copied().chain([threshold.slot]).collect();
        match is_number {
            true => guards.push(scene.order(&slots)),
            false => guards.extend(comparison::guards(scene, question, &slots)),
        }
        // "How many 1-yard runs" compares as much as "how many runs over 1 yard" does.
        if scene.moves[threshold.slot] && (threshold.is_bound || is_number) {
            bounded.extend(slots);
        }
    }
    if !amounts.is_empty() && question.picks_by_size() {
        guards.push(scene.order(&comparison::peers(scene, question, &amounts)));
        if *operation == Operation::Copy {
            *operation = Operation::Extreme;
        }
    } else if is_still && !bounded.is_empty() {
        *compared = bounded;
        *operation = if is_number { Operation::Count } else { Operation::Comparison };
    } else if !is_number && question.compares() {
        *compared = candidates(scene, question, fit);
        guards.extend(comparison::guards(scene, question, compared));
        if is_still && !compared.is_empty() {
            *operation = Operation::Comparison;
        }
    }
}

/// Whether a word problem names an operation that no program has, and that one may still imitate.
fn is_unsupported(scene: &Scene) -> bool {
    let all_but = |text: &Text| {
        text.words.windows(2).any(|pair| pair[0].text == "all" && pair[1].text == "but")
    };
    scene.question.words.iter().any(|word| word.is(Cue::Unsupported))
        || all_but(scene.passage)
        || all_but(scene.question)
}

/// Whether a text answer is a judgement on the numbers rather than a piece of the text: "yes",
/// "B", "even". Only a plain comparison of two numbers is known to outlast a perturbation.
fn is_verdict(scene: &Scene, question: &Question, answer: &Answer) -> bool {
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
        || !text.contains(char::is_numeric) && !is_in(scene.passage) && !is_in(scene.question);
    let is_closed = question.words.first().is_some_and(|word| word.is(Cue::Auxiliary));
    let amounts = scene.slots().filter(|slot| scene.mention(*slot).kind.is_movable()).count();
    let is_plain = question.compares() && amounts == 2;
    !is_plain && (is_label || (scene.genre == Genre::Story && (is_made_up() || is_closed)))
}

/// The mentions among which the question chooses. Pins those that may be set against no number:
/// "two ships" against ships that are named one by one, a rank against an ordinal.
fn candidates(scene: &mut Scene, question: &Question, fit: &Fit) -> Vec<Slot> {
    let candidates = comparison::candidates(scene, question, fit);
    let is_rank = question.words.iter().any(|word| word.text.starts_with("rank"));
    scene.pin_where(|scene, slot| {
        candidates.contains(&slot) && (is_rank || scene.may_be_told(slot))
    });
    candidates
}

/// The numbers inside a text or date answer.
fn text_blanks(
    scene: &mut Scene,
    question: &Question,
    fit: &Fit,
    answer: &Answer,
) -> Result<(Vec<Blank>, Operation), Refusal> {
    if is_verdict(scene, question, answer) {
        return Err(Refusal::NoDerivation);
    }
    let (mut blanks, mut operation) = (Vec::new(), Operation::Independent);
    let spans = answer.spans();
    // What answers "when" is a date, whatever the tagger took it for.
    let is_date = matches!(answer, Answer::Date { .. })
        || (question.asked == Asked::Time && scene.genre != Genre::Story);
    for (at, span) in spans.iter().enumerate() {
        let numbers = spans::numbers_in(span);
        if span.contains(char::is_numeric) && span.contains(char::is_alphabetic) {
            // A mention of the passage that the span holds, yet does not read as one, must stay.
            let is_read = |slot: &Slot| {
                numbers.iter().any(|number| number.figure() == scene.mention(*slot).figure())
            };
            scene.pin(
                spans::covered(scene, span)
                    .into_iter()
                    .filter(|slot| !is_read(slot))
                    .collect::<Vec<_>>(),
            );
        }
        for number in numbers {
            let mut programs = spans::copies(scene, fit, span, &number);
            let sources: Vec<Slot> = programs.iter().flat_map(Program::slots).collect();
            let is_computed = programs.is_empty() && !scene.passage.source.contains(span.as_str());
            let is_unwritable = number.figure_span.is_none() && !is_computed;
            if is_date || is_unwritable || sources.iter().any(|slot| scene.may_be_told(*slot)) {
                scene.pin(sources);
                continue;
            }
            let is_amount = spans.len() == 1 && is_amount(span, &number);
            let asks_amount = !question.nouns.is_empty() || question.picks_by_size() || is_computed;
            if is_amount && asks_amount && (number.kind.is_movable() || scene.genre == Genre::Story)
            {
                (programs, operation) =
                    search::explain(scene, question, fit, &number.value, false)?;
                // Only DROP has bare numbers as spans, and picks them from the text.
                if span.parse::<Number>().is_ok()
                    && !matches!(operation, Operation::Copy | Operation::Independent)
                {
                    return Err(Refusal::NoDerivation);
                }
            } else if is_computed && (number.kind.is_movable() || scene.genre == Genre::Story) {
                return Err(Refusal::NoDerivation);
            } else if !programs.is_empty() {
                operation = Operation::Copy;
            }
            if !programs.is_empty() {
                blanks.push(Blank {
                    gold: number.value.clone(),
                    within: Some((at, number)),
                    programs,
                });
            }
        }
    }
    Ok((blanks, operation))
}

/// Whether a span is just a number, perhaps with its unit: "$5", "45-yard", "8 red apples".
fn is_amount(span: &str, number: &Mention) -> bool {
    let (before, after) = (&span[..number.span.start], &span[number.span.end..]);
    number.figure_span.is_some()
        && !before.contains(char::is_alphanumeric)
        && !after.contains(char::is_numeric)
        && after.split_whitespace().count() <= 2
}
