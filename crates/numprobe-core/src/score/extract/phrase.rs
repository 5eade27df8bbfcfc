//! Which words of a reply are its answer, where that is a name, a date or a list.

use std::ops::Range;

use super::marker::{Kind, Marker};
use super::markup::Plain;
use super::sentence::{self, is_conclusion, is_correction, is_list_item, opens_with, words};

#[derive(Default)]
pub(in crate::score) struct Phrase {
    /// One span, or a list's items.
    pub(in crate::score) spans: Vec<String>,
    /// Empty for a list, like `line`.
    pub(in crate::score) sentence: String,
    /// From the sentence to the end of its line, in case a full stop was part of a name.
    pub(in crate::score) line: String,
    /// Nothing in the reply points at it: it is just how the reply starts.
    pub(super) is_opening: bool,
}

pub(super) fn find(plain: &Plain, markers: &[Marker]) -> Phrase {
    let text = &plain.text;
    let names_answer = |marker: &&Marker| {
        let working = "not, found, obtained, given, based, in the passage, stated, mentioned";
        marker.kind != Kind::Phrase || !opens_with(&text[marker.body.clone()], working)
    };
    let marker = markers.iter().rfind(names_answer);
    let within = marker.map_or(0..text.len(), |marker| marker.body.clone());
    let sentences = sentence::split(text, within.clone());
    let Some(index) = choose(plain, &sentences, marker.is_some()) else { return Phrase::default() };
    let items = list(text, &sentences[index..], within.start);
    if items.len() > 1 {
        return Phrase { spans: items, ..Phrase::default() };
    }
    let is_introduction = text[sentences[index].clone()].ends_with(':');
    let sentence = sentences.get(index + usize::from(is_introduction)).unwrap_or(&sentences[index]);
    let line = text[sentence.start..within.end].lines().next().unwrap_or_default();
    let whole = text[sentence.clone()].to_owned();
    let bold = bold_parts(plain, sentence);
    Phrase {
        is_opening: marker.is_none() && index == 0 && bold.is_empty(),
        spans: if bold.is_empty() { vec![whole.trim_end_matches('.').to_owned()] } else { bold },
        sentence: whole,
        line: line.trim_end().to_owned(),
    }
}

/// The first sentence, unless it only leads up to a later one.
fn choose(plain: &Plain, sentences: &[Range<usize>], is_announced: bool) -> Option<usize> {
    let text = |index: usize| &plain.text[sentences[index].clone()];
    let is_short =
        |index| words(text(index)).nth(4).is_none() && !text(index).ends_with([':', '?']);
    let has_bold = |&index: &usize| !bold_parts(plain, &sentences[index]).is_empty();
    let last = sentences.len().checked_sub(1)?;
    let first = (0..=last).find(|&index| !text(index).ends_with('?')).unwrap_or(0);
    let is_preamble = opens_with(text(first), "let, let's, sure, okay, ok, first, hmm");
    if let Some(index) = (1..=last).rfind(|&index| is_correction(text(index))) {
        return Some(index);
    }
    let has_figure = |index| text(index).contains(char::is_numeric);
    // *Ann has 3. Bo has 5.* only sets out the facts.
    let is_working = first + 1 < last && has_figure(first) && has_figure(first + 1);
    let concluding = (first..=last).rfind(|&index| is_conclusion(text(index)));
    let is_premise = is_working || concluding.is_some() && words(text(first)).nth(2).is_some();
    if is_announced || is_short(first) && !is_preamble && !is_premise {
        return Some(first);
    }
    let stands_alone = last > first
        && is_short(last)
        && plain.text[..sentences[last].start].ends_with('\n')
        && !text(first).ends_with(':')
        && !opens_with(text(last), "hope, i hope, let me know");
    let emphatic = || [first, last].into_iter().find(has_bold);
    let has_verdict = is_working
        && !has_figure(last)
        && !opens_with(text(last), "he, she, it, they, this, that, hope, i, let");
    let ends_in_answer = (is_preamble || has_verdict) && !text(first).ends_with(':');
    let fallback = if ends_in_answer { last } else { first };
    Some(concluding.or_else(emphatic).or(stands_alone.then_some(last)).unwrap_or(fallback))
}

/// The items that `sentences` open with, one to a line: bulleted, or all of a few words.
fn list(text: &str, sentences: &[Range<usize>], start: usize) -> Vec<String> {
    let skip = usize::from(text[sentences[0].clone()].ends_with(':'));
    let mut items = Vec::new();
    let mut done = if skip == 1 { sentences[0].end } else { start };
    for sentence in &sentences[skip..] {
        let (gap, item) = (&text[done..sentence.start], &text[sentence.clone()]);
        let bullet = gap.rsplit('\n').next().unwrap_or_default();
        let is_bulleted = is_list_item(&format!("{bullet}{item}"));
        let is_name = words(item).nth(3).is_none() && !item.ends_with(['.', ':', '?', '!']);
        let is_next =
            items.is_empty() || gap.contains('\n') && (is_bulleted || !gap.contains("\n\n"));
        if !is_next || !is_bulleted && !is_name {
            break;
        }
        items.push(item.to_owned());
        done = sentence.end;
    }
    items
}

/// What is bold in `sentence`, less labels such as `**Answer:**`.
fn bold_parts(plain: &Plain, sentence: &Range<usize>) -> Vec<String> {
    let from = plain.bold.partition_point(|bold| bold.end <= sentence.start);
    let inside = plain.bold[from..].iter().take_while(|bold| bold.start < sentence.end);
    let parts = inside
        .filter(|bold| !plain.text[bold.end..].starts_with(':'))
        .map(|bold| plain.text[bold.start.max(sentence.start)..bold.end.min(sentence.end)].trim());
    parts.filter(|part| !part.is_empty() && !part.ends_with(':')).map(str::to_owned).collect()
}
