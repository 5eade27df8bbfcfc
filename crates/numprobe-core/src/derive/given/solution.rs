//! Reads the steps of a worked solution: GSM8K's calculator marks, and sums done in its prose.

use super::formula::{self, Formula, Reading, Token};
use crate::derive::program::{Operator, Tree};

/// The steps in order, or `None` for a solution by algebra, whose steps are not arithmetic.
pub(super) fn steps(solution: &str) -> Option<Vec<Formula>> {
    let mut steps = Vec::new();
    for line in solution.lines() {
        if has_unknown(line) {
            return None;
        }
        let mut parts = line.split("<<");
        let mut before = parts.next()?;
        steps.extend(in_prose(before));
        for part in parts {
            let (mark, prose) = part.split_once(">>")?;
            let (left, result) = mark.split_once('=').unwrap_or((mark, ""));
            match formula::read(left, Reading::default())? {
                // "15 + 12 = <<27=27>>" marks the result alone.
                Tree::Leaf(_) => {
                    steps.extend(before.rsplit('=').nth(1).and_then(|left| equation(left, result)))
                }
                step => steps.push(step),
            }
            steps.extend(in_prose(prose));
            before = prose;
        }
    }
    steps.dedup();
    Some(steps)
}

/// "Let x be", "3y + 2 = 14".
fn has_unknown(line: &str) -> bool {
    let words: Vec<&str> = line.split_whitespace().collect();
    let is_letter = |word: &str| {
        let letter = word.trim_start_matches(|c: char| c.is_ascii_digit() || c == '.');
        letter.len() == 1 && letter.starts_with(char::is_alphabetic)
    };
    words.windows(2).any(|pair| pair[0].eq_ignore_ascii_case("let") && is_letter(pair[1]))
}

/// Each "a + b = c" that is true once its units are left out.
fn in_prose(text: &str) -> Vec<Formula> {
    let sides: Vec<&str> = text.split('=').collect();
    sides.windows(2).filter_map(|pair| equation(pair[0], pair[1])).collect()
}

fn equation(left: &str, right: &str) -> Option<Formula> {
    let reading = Reading::default();
    let right = formula::tokens(right, reading);
    let [Token::Number(result), rest @ ..] = right.as_slice() else { return None };
    if matches!(rest, [Token::Operator(_), Token::Number(_), ..]) {
        return None;
    }
    let mut tokens = formula::tokens(left, reading);
    // In "$5/week" the stroke belongs to the unit.
    for at in 1..tokens.len() {
        if tokens[at] == Token::Other && tokens[at - 1] == Token::Operator(Operator::Divide) {
            tokens[at - 1] = Token::Other;
        }
    }
    tokens.retain(|token| *token != Token::Other);
    let first = tokens.len().saturating_sub(formula::MOST_TOKENS);
    let mut endings =
        (first..tokens.len()).filter_map(|start| formula::parse(&tokens[start..], reading));
    endings
        .find(|step| matches!(step, Tree::Step(..)) && step.value().as_ref() == Some(&result.value))
}
