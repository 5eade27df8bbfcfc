//! Numbers inside an answer that is text: "45-yard", "10,000 men".

use super::program::{Program, Slot};
use super::scene::Scene;
use super::search::Fit;
use crate::tag::{self, Mention};

/// How much worse than the best a mention of the same value may fit and still be the one meant.
const SHORTFALL: f64 = 3.0;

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
    if !quoted.is_empty() || (!is_bare && texts.iter().any(|(text, _)| text.contains(span))) {
        return quoted;
    }
    let alike = those(&|_, mention| mention.kind == number.kind);
    if alike.is_empty() && (is_bare || number.kind.is_movable()) {
        those(&|_, _| true)
    } else {
        alike
    }
}

/// The slots that lie within `span` where it stands in the passage, among them any that the span
/// cuts in two or that read differently outside their sentence.
pub(super) fn covered(scene: &Scene, span: &str) -> Vec<Slot> {
    let mentions = &scene.passage.mentions;
    let starts = scene.passage.source.match_indices(span).map(|(start, _)| start);
    let within = |start: usize| {
        let first = mentions.partition_point(|mention| mention.span.end <= start);
        first
            ..mentions.partition_point(|mention| mention.span.start < start + span.len()).max(first)
    };
    starts.flat_map(within).collect()
}

/// Copies of the mentions that `number` may have come from, the likeliest first.
pub(super) fn copies(scene: &Scene, fit: &Fit, span: &str, number: &Mention) -> Vec<Program> {
    let texts = [scene.passage, scene.question].map(|text| (text.source, &text.mentions[..]));
    let mut slots = repeated(texts, span, number);
    let score = |slot: &Slot| fit.unit[*slot] + fit.whole[*slot];
    slots.sort_by(|a, b| score(b).total_cmp(&score(a)));
    let best = slots.first().map_or(0.0, score);
    let likely = slots.into_iter().filter(|slot| best - score(slot) <= SHORTFALL);
    let copy = |slot: Slot| {
        let mention = scene.mention(slot);
        let shift = if mention.value.abs() == number.value.abs() {
            0
        } else {
            number.scale - mention.scale
        };
        Program::operand(slot, shift).negated_if(number.value.is_negative())
    };
    likely.map(copy).collect()
}
