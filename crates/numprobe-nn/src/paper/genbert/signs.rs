//! `taught_signs`: in training, the encoder must also say which numbers an answer adds and which
//! it takes away. From written digits alone, a small model is slow to learn which numbers to read.

use std::ops::Range;

use candle_core::{DType, Result, Tensor};
use numprobe_core::data::{Answer, Item};
use numprobe_core::form::Form;
use numprobe_core::number::Number;

use super::question::Question;
use super::spans;
use crate::engine::layers::{Linear, pool};
use crate::engine::likelihood::{Candidate, Distributions};
use crate::engine::ops::{ranges, rows};
use crate::engine::pass::Pass;
use crate::paper::sums::{Sign, as_count, sums, total};
use crate::text::numerals::Numerals;
use crate::text::words::{PASSAGE, QUESTION, split};

/// The numbers of a question and its passage, and the signs with which they give its answer.
#[derive(Default)]
pub(super) struct Signs {
    /// For each number, its pieces' places among the question's ids.
    numbers: Vec<Range<u32>>,
    /// Each has a sign for every number.
    right: Vec<Vec<Sign>>,
}

impl Signs {
    /// Empty unless some signs give the answer. `question` is the `item` in the `form`.
    pub(super) fn find(item: &Item, question: &Question, form: Form) -> Self {
        let Answer::Number(answer) = &item.answers[0] else { return Self::default() };
        let Some(answer) = total(answer) else { return Self::default() };
        let on = |side: usize| {
            let text = [&*item.passage, &item.question][side];
            split(text, 0..text.len()).into_iter().filter_map(move |word| {
                let value = Numerals::Decimal.value(&word.text)?;
                let span = spans::in_form(text, word.span, (&question.words[side], form), side)?;
                let rows = &question.rows[side];
                Some((rows[span.first].start..rows[span.last].end, value))
            })
        };
        let (numbers, values): (Vec<_>, Vec<_>) = [PASSAGE, QUESTION]
            .into_iter()
            .flat_map(on)
            .filter(|(rows, _)| !rows.is_empty())
            .unzip();
        let right = right_signs(&values, &answer);
        if numbers.is_empty() || right.is_empty() {
            Self::default()
        } else {
            Self { numbers, right }
        }
    }
}

/// A percentage may be taken from 100, and a small answer may be a count, which takes no number.
fn right_signs(values: &[Number], answer: &Number) -> Vec<Vec<Sign>> {
    let mut found = sums(&[values, &[100.into()]].concat(), answer, 3);
    // Three terms of mixed signs give almost any answer by chance.
    found.retain(|terms| match terms[..] {
        [(_, first), (_, second), (last, Sign::Plus)] => {
            let others = if last == values.len() { Sign::Minus } else { Sign::Plus };
            [first, second] == [others; 2]
        }
        _ => terms.len() < 3,
    });
    if as_count(answer).is_some() {
        found.push(Vec::new());
    }
    let signs = |terms: Vec<(usize, Sign)>| {
        let mut signs = vec![Sign::Zero; values.len() + 1];
        terms.into_iter().for_each(|(at, sign)| signs[at] = sign);
        signs.pop();
        signs
    };
    found.into_iter().map(signs).collect()
}

/// For each of the `questions`, the choices that make its right signs. `encoded` is the
/// encoder's output for all, which have these `lengths`.
pub(super) fn candidates(
    head: &Linear,
    questions: &[&Signs],
    (encoded, lengths): (&Tensor, &[usize]),
    all: &mut Distributions,
    pass: &Pass,
) -> Result<Vec<Vec<Candidate>>> {
    let (mut pieces, mut sizes) = (Vec::new(), Vec::new());
    for (question, own) in questions.iter().zip(ranges(lengths)) {
        for number in &question.numbers {
            pieces.extend(number.clone().map(|row| own.start as u32 + row));
            sizes.push(number.len());
        }
    }
    if pieces.is_empty() {
        return Ok(Vec::new());
    }
    let alike = Tensor::zeros((pieces.len(), 1), DType::F32, encoded.device())?;
    let logits = pool(&head.forward(&rows(encoded, &pieces)?, pass)?, &alike, &sizes)?;
    let head = all.add_rows(&logits)?;
    let counts: Vec<_> = questions.iter().map(|question| question.numbers.len()).collect();
    let of_question = |(question, own): (&&Signs, Range<usize>)| {
        let choices = |signs: &Vec<Sign>| {
            own.clone().zip(signs).map(|(at, sign)| all.choice(head, at, *sign as usize)).collect()
        };
        question.right.iter().map(choices).collect()
    };
    Ok(questions.iter().zip(ranges(&counts)).map(of_question).collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn right(values: &str, answer: &str) -> Vec<String> {
        let values: Vec<_> = values.split(' ').map(|value| value.parse().unwrap()).collect();
        let written = |signs: Vec<Sign>| {
            signs.into_iter().map(|sign| ['0', '+', '-'][sign as usize]).collect()
        };
        let mut all: Vec<_> =
            right_signs(&values, &answer.parse().unwrap()).into_iter().map(written).collect();
        all.sort();
        all
    }

    #[test]
    fn sums_differences_shares_and_counts_have_signs() {
        assert_eq!(right("45 20 13", "25"), ["+-0"]);
        assert_eq!(right("45 20 13", "78"), ["+++"]);
        assert_eq!(right("45 20 13", "87"), ["00-"]);
        assert_eq!(right("45 20 13", "35"), ["--0"]);
        assert_eq!(right("45 20 13", "7"), ["0+-", "000"]);
    }

    #[test]
    fn three_terms_of_mixed_signs_are_taken_for_chance() {
        assert!(right("45 20 13", "52").is_empty());
        assert!(right("45 20 13", "165").is_empty());
    }
}
