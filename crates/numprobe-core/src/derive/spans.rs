//! Numbers inside an answer that is text: "45-yard", "10,000 men".

use crate::program::Slot;
use crate::tag::{self, Mention};
use crate::text::Problem;

/// The numbers in a span of an answer. Out of its table, "(43)" would pass for a footnote's mark.
pub(crate) fn numbers_in(span: &str) -> Vec<Mention> {
    tag::mentions(&span.replace(['(', ')'], " "))
}

/// The slots that `number`, found in `span`, may repeat. `texts` are the passage and the question.
pub(crate) fn repeated(texts: [(&str, &[Mention]); 2], span: &str, number: &Mention) -> Vec<Slot> {
    let mentions = texts
        .iter()
        .flat_map(|(text, mentions)| mentions.iter().map(move |mention| (*text, mention)));
    let equal: Vec<(Slot, (&str, &Mention))> = mentions
        .enumerate()
        .filter(|(_, (_, mention))| {
            mention.value.abs() == number.value.abs() || mention.figure() == number.figure()
        })
        .collect();
    let those = |test: &dyn Fn(&str, &Mention) -> bool| -> Vec<Slot> {
        equal
            .iter()
            .filter(|(_, (text, mention))| test(text, mention))
            .map(|(slot, _)| *slot)
            .collect()
    };
    let quoted = those(&|text, mention| {
        let figure = |of: &Mention| of.figure_span.as_ref().unwrap_or(&of.span).start;
        let start = figure(mention).checked_sub(figure(number));
        let there = start.and_then(|start| text.get(start..start + span.len()));
        there.is_some_and(|there| there.eq_ignore_ascii_case(span))
    });
    let is_bare = span.trim_matches([' ', '(', ')']).len() == number.span.len();
    // A span that stands in the text without a mention is a name: "the 21st Regiment".
    if !quoted.is_empty() || (!is_bare && texts.iter().any(|(text, _)| stands_in(text, span))) {
        return quoted;
    }
    let alike = those(&|_, mention| mention.kind == number.kind);
    if alike.is_empty() && (is_bare || number.kind.is_movable()) {
        those(&|_, _| true)
    } else {
        alike
    }
}

/// Whether `text` has `span` with no digit just before or after it: *25%* does not hold *5%*.
pub(super) fn stands_in(text: &str, span: &str) -> bool {
    text.match_indices(span).any(|(start, _)| {
        let (before, after) = (&text[..start], &text[start + span.len()..]);
        !before.strip_suffix('.').unwrap_or(before).ends_with(char::is_numeric)
            && !after.starts_with(char::is_numeric)
    })
}

/// The slots that lie within `span` where it stands in the passage, among them any that the span
/// cuts in two or that read differently outside their sentence.
pub(super) fn covered(problem: &Problem, span: &str) -> Vec<Slot> {
    let mentions = &problem.passage.mentions;
    let starts = problem.passage.source.match_indices(span).map(|(start, _)| start);
    let within = |start: usize| {
        let first = mentions.partition_point(|mention| mention.span.end <= start);
        first
            ..mentions.partition_point(|mention| mention.span.start < start + span.len()).max(first)
    };
    starts.flat_map(within).collect()
}
