//! One value written as several numbers: *2^10*, *one over three*, *4 dollars and 50 cents*. Its
//! parts must not move apart, so it has no figure.

use super::digits::{whole, width};
use super::{Found, spelled};
use crate::number::Number;
use crate::tag::token::Tokens;
use crate::tag::traits::*;

const LARGEST_POWER: i64 = 40;
const LONGEST_BASE: usize = 20;

/// `first` with what completes it, if anything does. It opens at the token `at`.
pub(super) fn completed(first: &Found, tokens: &Tokens, at: usize) -> Option<Found> {
    power(first, tokens, at)
        .or_else(|| reciprocal(first, tokens))
        .or_else(|| with_cents(first, tokens))
}

/// A whole number below a thousand, in digits or words, and the index after it.
fn plain(tokens: &Tokens, at: usize) -> Option<(i64, usize)> {
    let runs_on = [',', '.', ':', '/', '-'].iter().any(|&mark| tokens.joins_digits(at + 1, mark));
    match width(tokens, at) {
        0 => spelled::compose(tokens, at, CARDINAL_WORD)
            .and_then(|(n, end)| Some((n.to_i64()?, end))),
        _ => Some((whole(tokens, at).filter(|_| !runs_on)?, at + 1)),
    }
    .filter(|number| number.0 < 1000)
}

fn ends_phrase(tokens: &Tokens, at: usize) -> bool {
    tokens.at(at).is(BREAK) || matches!(tokens.at(at).mark, '.' | '?' | '!' | ';')
}

fn power(base: &Found, tokens: &Tokens, at: usize) -> Option<Found> {
    if tokens.at(base.end).mark != '^'
        || tokens.at(base.end).start - tokens.at(at).start > LONGEST_BASE
        || base.scale != 0
    {
        return None;
    }
    let sign = tokens.at(base.end + 1).mark;
    let (times, end) = plain(tokens, base.end + 1 + usize::from(sign == '-' || sign == '+'))?;
    let product = (times <= LARGEST_POWER)
        .then(|| (0..times).fold(Number::ONE, |product, _| &product * &base.value))?;
    Some(Found::fixed(
        if sign == '-' { Number::ONE.checked_div(&product)? } else { product },
        end,
        0,
    ))
}

fn reciprocal(first: &Found, tokens: &Tokens) -> Option<Found> {
    (tokens.says(first.end, &["over"]) && first.value == Number::ONE).then_some(())?;
    let (below, end) = plain(tokens, first.end + 1).filter(|below| ends_phrase(tokens, below.1))?;
    Some(Found::fixed(Number::ONE.checked_div(&below.into())?, end, FRACTION))
}

fn with_cents(sum: &Found, tokens: &Tokens) -> Option<Found> {
    let is_sum = tokens.says(sum.end, &["dollar", "dollars", "euro", "euros", "usd"]);
    (is_sum && sum.scale == 0 && sum.value.is_whole()).then_some(())?;
    let (cents, end) =
        plain(tokens, sum.end + 1 + usize::from(tokens.says(sum.end + 1, &["and"])))?;
    let is_named = tokens.says(end, &["cent", "cents"]);
    let is_cents = cents < 100 && (is_named || cents >= 10 && ends_phrase(tokens, end));
    is_cents.then(|| Found::fixed(&sum.value + &Number::from(cents).shifted(-2), end, MONEY))
}

/// *4 thousand 3 hundred and 21*, *6 crore and two hundred*.
pub(super) fn digits_and_words(tokens: &Tokens, at: usize, figure_end: usize) -> Option<Found> {
    let (value, end) = spelled::compose(tokens, at, CARDINAL_WORD | DIGITS)?;
    // *5 million and 30 shops* are two numbers.
    let has_hundred = (at..end).any(|index| tokens.says(index, &["hundred"]));
    let runs_on = [',', '.'].iter().any(|&mark| tokens.joins_digits(end, mark));
    (end > figure_end && has_hundred && !runs_on).then(|| Found::fixed(value, end, 0))
}
