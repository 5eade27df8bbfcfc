//! Compares what a reply says with the accepted answers, by value.

mod date;
mod reading;
mod rounding;
mod token;

use super::extract::{Extracted, Given};
use crate::data::{Answer, Rounding};
use crate::number::Number;
use date::Date;
use token::{Quantity, Token, tokens};

pub(super) struct Verdict {
    pub(super) is_right: bool,
    /// The reply's number, where the main answer is one.
    pub(super) value: Option<Number>,
}

pub(super) fn compare(
    reply: &Extracted,
    answers: &[Answer],
    rounding: Option<&Rounding>,
) -> Verdict {
    let mut verdict = Verdict { is_right: false, value: None };
    for (index, answer) in answers.iter().enumerate() {
        let spans = answer.spans();
        let gold = match answer {
            Answer::Number(text) if let Ok(number) = text.trim().parse() => {
                vec![Token::Number(number)]
            }
            _ => tokens(&spans.join("; ")),
        };
        if let (Some(quantity), Some(given)) = (Quantity::new(&gold), &reply.number) {
            let rounding = rounding.filter(|_| index == 0);
            let right = right_value(given, &quantity, &spans[0], rounding);
            verdict.is_right |= right.is_some();
            if index == 0 {
                verdict.value = right.or_else(|| given.value.number.clone());
            }
        }
        // A number is chosen once. Another reading of the phrase could find a second one.
        let is_number = matches!(gold.as_slice(), [Token::Number(_)]);
        let is_ordinal = is_number && spans[0].ends_with(char::is_alphabetic);
        if !is_number || is_ordinal && reply.number.is_none() {
            verdict.is_right |= says(reply, &gold);
        }
        if verdict.is_right {
            break;
        }
    }
    verdict
}

/// The value for which `given` is right. *2.5 million* is also right for 2.5, as a question or a
/// table's heading may have named the scale.
fn right_value(
    given: &Given,
    gold: &Quantity,
    gold_text: &str,
    rounding: Option<&Rounding>,
) -> Option<Number> {
    let number = given.value.number.as_ref().filter(|_| gold.allows(&tokens(&given.after)))?;
    [number.clone(), number.shifted(-given.value.scale)].into_iter().find(|value| {
        value == gold.number
            || rounding.is_some_and(|rule| rounding::accepts(rule, value, gold.number, gold_text))
    })
}

fn says(reply: &Extracted, gold: &[Token]) -> bool {
    let phrase = reply.phrase.join("; ");
    if let Some(date) = Date::spelled_by(gold) {
        return Date::only_one_in(&tokens(&phrase)) == Some(date);
    }
    let sentence = reply.context.first().unwrap_or(&phrase);
    let wholes = [&phrase].into_iter().chain(&reply.context).map(String::as_str);
    let is_open = reading::is_open(sentence) || reply.phrase.len() > 1 && reply.context.is_empty();
    let parts = if is_open { Vec::new() } else { reading::parts(sentence) };
    // Of *either **Ann** or Bo*, not even the bold part is an answer.
    let is_hedged = reading::is_hedge(sentence) && !reading::is_hedge(&phrase);
    let wholes = wholes.skip(usize::from(is_hedged));
    !gold.is_empty() && wholes.chain(parts).any(|text| token::same(&tokens(text), gold))
}
