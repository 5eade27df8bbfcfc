//! Whether a text is an answer and nothing else.

use super::date::Date;
use super::rounding;
use super::token::{self, Quantity, Token, tokens};
use crate::data::{Answer, Rounding};
use crate::number::Number;
use crate::score::extract::Plain;

/// The most words of a unit, as in *dollars every day at the market*.
const LONGEST_UNIT: usize = 10;
/// After a number, these change its value, hedge it or take it back.
const NO_UNITS: &str = "or but wait maybe perhaps probably possibly not no nor unless if however \
    actually either between through plus minus divided squared cubed factorial percentile power \
    root half halves twice double triple dozen dozens score gross hundred hundreds thousand thousands \
    million millions billion billions trillion trillions lakh crore grand k bn mn b x i e pi max thirds fourths fifths tenths \
    hundredths thousandths least most over under above below ish odd something wrong incorrect";
/// Last in a text, these show that it broke off.
const OPEN_ENDS: &str =
    "to of in on at by for from with as because since so which that is a an the than";

/// `rounding` is that of `answer`.
pub(in crate::score) fn is_wholly(
    text: &str,
    answer: &Answer,
    rounding: Option<&Rounding>,
) -> bool {
    let written = answer.spans().join("; ");
    let gold = match (answer, written.trim().parse()) {
        (Answer::Number(_), Ok(number)) => vec![Token::Number(number)],
        _ => tokens(&written),
    };
    // Tokens leave out the signs, the brackets and the order that make a formula.
    if is_formula(&written) && !matches!(gold[..], [Token::Number(_)]) {
        return squeezed(text) == squeezed(&written);
    }
    let text = &bare(text);
    let (said, plain) = (tokens(text), Plain::new(text).text);
    let Some(wanted) = Quantity::new(&gold) else {
        let is_date = |date| said.len() <= 5 && Date::only_one_in(&said) == Some(date);
        return !plain.contains('?')
            && (token::same(&rounding::applied(rounding, said.clone(), &gold, &written), &gold)
                || Date::spelled_by(&gold).is_some_and(is_date));
    };
    let [Token::Number(number), unit @ ..] = &said[..] else { return false };
    let signs = plain.trim().trim_start_matches(['-', '+', '$', '£', '€', '¥', '₹']);
    let is_plain =
        signs.chars().all(|c| c.is_ascii_alphanumeric() || " \n.,'/%°²³£€¥₹()-+".contains(c))
            && !signs.trim_end_matches(['.', ' ']).ends_with(['+', '-', '/', ',', '('])
            && !signs.ends_with("..")
            && signs.matches('(').count() == signs.matches(')').count()
            && !text.trim_end().ends_with(" *")
            && !text
                .trim_matches('*')
                .split("**")
                .skip(1)
                .any(|part| part.starts_with(char::is_numeric));
    let is_million = said.get(1).is_some_and(|word| {
        *word == Token::Word("M".into()) || word.is_in("m") && text.contains(['$', '£', '€'])
    });
    let is_unit = unit.len() <= LONGEST_UNIT
        && unit.iter().all(|token| {
            matches!(token, Token::Word(_)) && (!token.is_in(NO_UNITS) || gold.contains(token))
        })
        && !unit.last().is_some_and(|last| last.is_in(OPEN_ENDS));
    let first_word = if let [Token::Word(word), ..] = unit { word.as_str() } else { "" };
    let is_right = |value: &Number| {
        value == wanted.number
            || rounding.is_some_and(|rule| rounding::accepts(rule, value, wanted.number, &written))
    };
    let is_share = first_word == "percent"
        && gold.len() == 1
        && !wanted.number.is_whole()
        && is_right(&number.shifted(-2));
    is_plain
        && is_unit
        && !is_million
        && wanted.allows(first_word)
        && (is_right(number) || is_share)
}

fn is_formula(gold: &str) -> bool {
    let has_words = gold.split(|c: char| !c.is_alphabetic()).any(|word| word.len() > 2);
    gold.contains(['=', '<', '>', '^', '\\']) || !has_words && gold.contains(['+', '-', '(', '['])
}

/// Without what only decides how a formula looks.
fn squeezed(text: &str) -> String {
    let text = ["\\left", "\\right", "\\(", "\\)", "\\,", "\\!", "$", "**"]
        .iter()
        .fold(text.to_owned(), |text, old| text.replace(old, ""));
    text.replace("dfrac", "frac").trim_end().trim_end_matches('.').split_whitespace().collect()
}

/// Without a currency's name or an `x =` before the number, and with a unit's power as one sign.
fn bare(text: &str) -> String {
    const SIGNS: [(&str, &str); 6] = [
        ("^\\circ", "°"),
        ("^{\\circ}", "°"),
        ("}^2", "}²"),
        ("}^3", "}³"),
        ("m^2", "m²"),
        ("m^3", "m³"),
    ];
    let text = text.trim_start();
    let named = text.split_once('=').filter(|(name, _)| {
        matches!(name.trim_matches(['$', ' ']).as_bytes(), [b'a'..=b'z' | b'A'..=b'Z'])
    });
    let currency = || {
        ["Rs.", "Rs", "USD", "EUR"]
            .iter()
            .find_map(|name| text.strip_prefix(name)?.strip_prefix(' '))
    };
    let has_unit = text.contains("\\text") || !text.contains('}');
    let text = named.map(|(_, value)| value).or_else(currency).unwrap_or(text);
    SIGNS
        .iter()
        .filter(|(old, _)| has_unit || !old.starts_with('}'))
        .fold(text.to_owned(), |text, (old, new)| text.replace(old, new))
}
