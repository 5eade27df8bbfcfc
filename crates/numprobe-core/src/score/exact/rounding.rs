use super::token::Token;
use crate::data::Rounding;
use crate::number::{Number, written_places};
use crate::score::extract::values;

/// Whether `value` is the true answer rounded to `rule.decimals` places or more.
///
/// Where only the rounded `gold` is known, `value` must agree with it as far as both go.
pub(super) fn accepts(rule: &Rounding, value: &Number, gold: &Number, gold_text: &str) -> bool {
    // The places of *2.5 million* are those of 2.5.
    let scale = values(gold_text).first().map_or(0, |written| written.scale);
    let (value, gold) = (&value.shifted(-scale), &gold.shifted(-scale));
    let places = value.decimals().map(|places| places.max(rule.decimals));
    match (&rule.unrounded.as_ref().map(|truth| truth.shifted(-scale)), places) {
        (Some(truth), None) => value == truth,
        (Some(truth), Some(places)) => is_rounding_apart(value, truth, places),
        (None, _) => {
            let known = written_places(gold_text).max(rule.decimals);
            match places {
                Some(places) if places < known => is_rounding_apart(value, gold, places),
                _ => value.rounded(known) == *gold,
            }
        }
    }
}

/// `said`, with the number of a gold such as *about 8.61 km* in place of each that the rule accepts.
pub(super) fn applied(
    rule: Option<&Rounding>,
    mut said: Vec<Token>,
    gold: &[Token],
    gold_text: &str,
) -> Vec<Token> {
    let wanted = gold.iter().find(|token| matches!(token, Token::Number(_)));
    let (Some(rule), Some(Token::Number(wanted))) = (rule, wanted) else { return said };
    for token in &mut said {
        if matches!(token, Token::Number(value) if accepts(rule, value, wanted, gold_text)) {
            *token = Token::Number(wanted.clone());
        }
    }
    said
}

/// A half may go either way: people round it up, and programs to even.
fn is_rounding_apart(one: &Number, other: &Number, places: u32) -> bool {
    (one - other).abs().shifted(places as i32 + 1) <= Number::from(5)
}
