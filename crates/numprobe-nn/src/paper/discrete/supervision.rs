//! Every way in which the heads could give a question's answer.

use numprobe_core::data::Answer;

use super::Rules;
use super::text::Side;
use crate::paper::sums::{Sign, as_count, sums, total};
use crate::text::words::{PASSAGE, QUESTION, Span, occurrences};

/// From so many taggings on, only the one that marks every occurrence is taught.
const MAX_TAGGINGS: usize = 1000;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Target {
    Span(Span),
    /// Places among [`Rules::operands`], in order.
    Sum(Vec<(usize, Sign)>),
    Count(usize),
    Tags(Vec<Span>),
}

pub(crate) fn targets(sides: &[Side; 2], answer: &Answer, rules: &Rules) -> Vec<Target> {
    let texts: Vec<&String> = match answer {
        Answer::Spans(spans) if spans.len() > 1 && rules.tags => return taggings(sides, spans),
        Answer::Spans(spans) => spans.iter().collect(),
        Answer::Number(number) => vec![number],
        Answer::Date { day, month, year } => vec![day, month, year],
    };
    let on = |side: usize| {
        texts.iter().flat_map(move |text| occurrences(&sides[side].words, side, text))
    };
    let mut targets: Vec<_> = on(PASSAGE).map(Target::Span).collect();
    if targets.is_empty() || rules.question_spans {
        targets.extend(on(QUESTION).map(Target::Span));
    }
    if !matches!(answer, Answer::Spans(_)) {
        let operands = rules.operands(&sides[PASSAGE]);
        for value in texts.iter().filter_map(|text| total(text)) {
            targets.extend(sums(&operands, &value, rules.terms).into_iter().map(Target::Sum));
            let count = as_count(&value).filter(|_| matches!(answer, Answer::Number(_)));
            targets.extend(count.map(Target::Count));
        }
    }
    // Two spans of an answer, or two fields of a date, may be the same.
    let mut seen = std::collections::HashSet::new();
    targets.retain(|target| seen.insert(target.clone()));
    targets
}

/// The taggings that mark at least one occurrence of each span.
fn taggings(sides: &[Side; 2], spans: &[String]) -> Vec<Target> {
    let both = |text: &String| {
        [PASSAGE, QUESTION].map(|side| occurrences(&sides[side].words, side, text)).concat()
    };
    let mut found: Vec<Vec<Span>> = Vec::new();
    for occurrences in spans.iter().map(both) {
        if !found.contains(&occurrences) {
            found.push(occurrences);
        }
    }
    let subsets = |spans: &Vec<Span>| 2usize.saturating_pow(spans.len() as u32) - 1;
    if found.iter().map(subsets).fold(1, usize::saturating_mul) >= MAX_TAGGINGS {
        return vec![Target::Tags(found.concat())];
    }
    if found.iter().any(Vec::is_empty) {
        return Vec::new();
    }
    let taggings = found.iter().fold(vec![Vec::new()], |begun, spans| {
        let extended = begun.iter().flat_map(|begun| {
            (1..=subsets(spans)).map(move |subset| {
                let chosen = spans.iter().enumerate().filter(|(at, _)| subset >> at & 1 == 1);
                begun.iter().chain(chosen.map(|(_, span)| span)).copied().collect()
            })
        });
        extended.collect()
    });
    taggings.into_iter().map(Target::Tags).collect()
}

#[cfg(test)]
mod tests {
    use super::Sign::{Minus, Plus};
    use super::*;

    fn found(passage: &str, question: &str, answer: Answer, rules: Rules) -> Vec<Target> {
        targets(&[passage, question].map(|text| rules.read(text)), &answer, &rules)
    }

    fn span(side: usize, first: usize, last: usize) -> Span {
        Span { side, first, last }
    }

    #[test]
    fn a_number_is_a_span_a_sum_and_a_count() {
        let targets =
            found("3 cats, 10 dogs and 7 hens", "", Answer::Number("3".into()), Rules::NUMNET);
        let sums = [vec![(1, Plus)], vec![(2, Plus), (3, Minus)]].map(Target::Sum);
        assert_eq!(
            targets,
            [&[Target::Span(span(PASSAGE, 0, 0))], &sums[..], &[Target::Count(3)]].concat()
        );
    }

    #[test]
    fn sums_are_exact_at_any_length_and_take_no_number_twice() {
        let passage = "0.1 and 0.2 and 9007199254740993000 and 9007199254740992000 and 25";
        let count = |answer: &str, terms| {
            found(passage, "", Answer::Number(answer.into()), Rules { terms, ..Rules::NUMNET })
                .len()
        };
        assert_eq!(
            ["0.3", "1,000", "99.9", "50", "1001", "25.3"].map(|sum| count(sum, 2)),
            [1, 1, 1, 0, 0, 0]
        );
        assert_eq!(count("25.3", 3), 1);
    }

    #[test]
    fn spans_skip_articles_and_come_from_the_question_by_each_models_rule() {
        let answer = || Answer::Spans(vec!["The Battle of Nile".into()]);
        let on =
            |rules| found("At the battle of the Nile.", "Battle of Nile or not?", answer(), rules);
        let (passage, question) = (span(PASSAGE, 2, 5), span(QUESTION, 0, 2));
        assert_eq!(on(Rules::NAQANET), [passage, question].map(Target::Span));
        assert_eq!(on(Rules::NUMNET), [Target::Span(passage)]);
    }

    #[test]
    fn a_tagging_marks_every_span_at_least_once() {
        let answer = || Answer::Spans(vec!["Al".into(), "Bo".into()]);
        let count = |passage: &str| found(passage, "Who?", answer(), Rules::NUMNET_PLUS).len();
        assert_eq!(
            [count("Al met Bo and Al"), count("Al"), count(&"Al Bo ".repeat(70))],
            [3, 0, 1]
        );
    }
}
