//! Dates, whatever the order of their parts.

use super::token::Token;

const MONTHS: [&str; 12] = [
    "january jan",
    "february feb",
    "march mar",
    "april apr",
    "may",
    "june jun",
    "july jul",
    "august aug",
    "september sep sept",
    "october oct",
    "november nov",
    "december dec",
];

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Date {
    day: Option<i64>,
    month: i64,
    year: Option<i64>,
}

impl Date {
    /// The date that `tokens` spell, with nothing else among them.
    pub(super) fn spelled_by(tokens: &[Token]) -> Option<Self> {
        let months: Vec<_> = tokens.iter().filter_map(month).collect();
        let number = |token: &Token| if let Token::Number(n) = token { n.to_i64() } else { None };
        let numbers: Vec<_> = tokens.iter().filter_map(number).collect();
        let date = |day, month, year| Some(Self { day, month, year });
        match (months.as_slice(), numbers.as_slice()) {
            _ if !tokens.iter().all(is_part) => None,
            (&[month], &[]) => date(None, month, None),
            (&[month], &[day @ 1..=31]) => date(Some(day), month, None),
            (&[month], &[year]) => date(None, month, Some(year)),
            (&[month], &[day @ 1..=31, year] | &[year, day @ 1..=31]) => {
                date(Some(day), month, Some(year))
            }
            // 5/6/1990 could be either, and is neither.
            (
                [],
                &[year @ 100..=9999, month @ 1..=12, day @ 1..=31]
                | &[day @ 13..=31, month @ 1..=12, year @ 100..=9999]
                | &[month @ 1..=12, day @ 13..=31, year @ 100..=9999],
            ) => date(Some(day), month, Some(year)),
            ([], &[day, month @ 1..=12, year @ 100..=9999]) if day == month => {
                date(Some(day), month, Some(year))
            }
            _ => None,
        }
    }

    pub(super) fn only_one_in(tokens: &[Token]) -> Option<Self> {
        let is_bound =
            |three: &[Token]| three[0].is_in("before after") && three[1..].iter().all(is_part);
        let is_open = tokens.iter().any(|token| token.is_in("or not isnt wasnt between"))
            || tokens.windows(3).any(is_bound);
        let is_verb =
            |run: &[Token]| matches!(run, [Token::Word(word)] if word == "may") && tokens.len() > 1;
        let runs = tokens.split(|token| !is_part(token)).filter(|run| !is_verb(run));
        let mut dates = runs.filter_map(Self::spelled_by);
        dates.next().filter(|&first| !is_open && dates.all(|date| date == first))
    }
}

fn month(token: &Token) -> Option<i64> {
    MONTHS.iter().zip(1..).find(|(names, _)| token.is_in(names)).map(|(_, month)| month)
}

fn is_part(token: &Token) -> bool {
    matches!(token, Token::Number(_) | Token::Break) || token.is_in("of") || month(token).is_some()
}
