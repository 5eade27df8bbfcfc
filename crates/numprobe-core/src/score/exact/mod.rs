//! Compares what a reply says with the accepted answers, by value.

mod clock;
mod date;
mod reading;
mod rounding;
mod token;
mod whole;

use super::extract::{Extracted, Given, Phrase, Plain, is_in};
use crate::data::{Answer, Rounding};
use crate::number::Number;
use clock::Time;
use date::Date;
use token::{Quantity, Token, tokens};

pub(super) use whole::is_wholly;

const CENTS: &str = "cent cents pence p";

pub(super) struct Match {
    pub(super) is_right: bool,
    /// The reply's number, where the main answer is one.
    pub(super) value: Option<Number>,
}

pub(super) fn compare(reply: &Extracted, answers: &[Answer], rounding: Option<&Rounding>) -> Match {
    let mut matches = answers
        .iter()
        .enumerate()
        .map(|(index, answer)| against(reply, answer, rounding.filter(|_| index == 0)));
    let main = matches.next().unwrap_or(Match { is_right: false, value: None });
    Match { is_right: main.is_right || matches.any(|other| other.is_right), ..main }
}

fn against(reply: &Extracted, answer: &Answer, rounding: Option<&Rounding>) -> Match {
    let text = answer.spans().join("; ");
    if Time::spelled_by(&text).is_some_and(|time| time.is_said_by(&reply.phrase.sentence)) {
        return Match { is_right: true, value: None };
    }
    let gold = match (answer, text.trim().parse()) {
        (Answer::Number(_), Ok(number)) => vec![Token::Number(number)],
        _ => tokens(&text),
    };
    let (Some(quantity), Some(given)) = (Quantity::new(&gold), &reply.number) else {
        // A number is chosen once. A part of the phrase could offer a second, or half a hedge.
        let is_figure =
            matches!(gold[..], [Token::Number(_)]) && !text.ends_with(char::is_alphabetic);
        return Match {
            is_right: !is_figure && says(&reply.phrase, &gold, &text, rounding),
            value: None,
        };
    };
    let is_right = |value: &Number| {
        value == quantity.number
            || rounding.is_some_and(|rule| rounding::accepts(rule, value, quantity.number, &text))
    };
    let may_be_share = gold.len() == 1 && (rounding.is_some() || !quantity.number.is_whole());
    let wants_cents = is_in(CENTS, quantity.first_word()) || text.ends_with('¢');
    let gives_cents = is_in(CENTS, &given.unit);
    let right = if text.contains(['$', '£', '€']) && gives_cents {
        Some(given.number.shifted(-2)).filter(is_right)
    } else {
        let in_cents = (wants_cents && !gives_cents).then(|| given.number.shifted(2));
        (meanings(given, may_be_share).find(is_right).filter(|_| quantity.allows(&given.unit)))
            .or(in_cents.filter(is_right))
    };
    Match {
        is_right: right.is_some() || gold.len() > 1 && says(&reply.phrase, &gold, &text, rounding),
        value: right.or_else(|| Some(given.number.clone())),
    }
}

/// Datasets differ in the unit of their answers: *2.5 million* is also 2.5, where a question or
/// a table's heading names the scale, *14.5%* is also 0.145, and *2 dozen* is also 24.
fn meanings(given: &Given, may_be_share: bool) -> impl Iterator<Item = Number> {
    let share = (may_be_share && given.unit == "percent").then_some(-2);
    let pieces =
        is_in("dozen dozens", &given.unit).then(|| given.number.clone() * Number::from(12));
    let exponents = [0, -given.scale].into_iter().chain(share);
    exponents.map(|exponent| given.number.shifted(exponent)).chain(pieces)
}

fn says(phrase: &Phrase, gold: &[Token], written: &str, rounding: Option<&Rounding>) -> bool {
    let Phrase { spans, sentence, line, .. } = phrase;
    let spans = spans.join("; ");
    if let Some(date) = Date::spelled_by(gold) {
        return Date::only_one_in(&tokens(&spans)) == Some(date);
    }
    // Of *either **Ann** or Bo*, not even the bold part is an answer.
    let spans = Some(spans.as_str()).filter(|_| !reading::is_hedge(sentence));
    let parts = reading::parts(sentence);
    let mut readings = spans.into_iter().chain([sentence.as_str(), line]).chain(parts);
    if gold.contains(&Token::Malformed) {
        // A formula has no value to compare, so it must be written the same.
        let formula = unspaced(&Plain::new(written).text);
        return readings.any(|text| unspaced(text) == formula);
    }
    readings
        .any(|text| token::same(&rounding::applied(rounding, tokens(text), gold, written), gold))
}

fn unspaced(text: &str) -> String {
    text.trim_end_matches('.').split_whitespace().collect()
}
