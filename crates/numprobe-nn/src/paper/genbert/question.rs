//! A question as GenBERT reads it, and what it is taught to answer.

use std::ops::Range;

use numprobe_core::data::{Answer, Item};

use super::figures::{Figure, Figures};
use super::network::LAPS;
use super::text::Speller;
use super::{SEPARATOR, matches, spans};
use crate::text::words::{PASSAGE, QUESTION, Span, Word, split_or_stop};

/// An answer is taught in columns only up to so many, as each sees every number of the text.
const MOST_COLUMNS: usize = 64;

pub(crate) struct Question {
    /// `[CLS] question [SEP] passage [SEP]`.
    pub(super) ids: Vec<u32>,
    pub(super) words: [Vec<Word>; 2],
    /// For each word, its pieces' places among the `ids`.
    pub(super) rows: [Vec<Range<u32>>; 2],
    /// Empty without `places`.
    pub(super) figures: Figures,
    pub(super) is_cut: bool,
    /// The decoder's target, from its first token on, and the spans that are right. Both are empty
    /// when answering.
    pub(super) answer: Vec<u32>,
    pub(super) spans: Vec<Span>,
    /// Under `places`, the answer if it fits the columns. It is then not taught as word pieces.
    pub(super) computed: Option<Figure>,
}

impl Question {
    /// `texts` are in the form. The passage is cut to fit, and a question that would take over half.
    pub(super) fn read(texts: [&str; 2], speller: &Speller, tokens: usize) -> Self {
        let limit = tokens * speller.tokens_per_digit().min(LAPS);
        let (mut ids, mut is_cut) = (vec![speller.pieces.opening], false);
        let (mut words, mut rows) = (texts.map(split_or_stop), [Vec::new(), Vec::new()]);
        let mut figures = Figures::default();
        for (side, limit) in [(QUESTION, limit / 2), (PASSAGE, limit)] {
            for word in &words[side] {
                let (first, room) = (ids.len(), limit - 1 - ids.len());
                let figure = speller.figure(&word.text);
                let as_one = |figure: &Figure| vec![speller.digit(figure.leading()[0])];
                let pieces = figure.as_ref().map_or_else(|| speller.word(word), as_one);
                is_cut |= pieces.len() > room;
                if pieces.len() > room && !rows[side].is_empty() {
                    break;
                }
                ids.extend(pieces.into_iter().take(room));
                figures.0.extend(figure.map(|figure| (first as u32, figure)));
                rows[side].push(first as u32..ids.len() as u32);
            }
            words[side].truncate(rows[side].len());
            ids.push(speller.pieces.closing);
        }
        Self {
            ids,
            words,
            rows,
            figures,
            is_cut,
            answer: Vec::new(),
            spans: Vec::new(),
            computed: None,
        }
    }

    pub(super) fn with_answer(item: &Item, speller: &Speller, tokens: usize) -> Self {
        let form = speller.form;
        let mut question = Self::read(
            [&form.encode(&item.passage), &form.encode(&item.question)],
            speller,
            tokens,
        );
        let texts = answer_texts(item);
        // A date may stand in the text with its day first, too.
        let mut wanted = [texts.clone(), item.answers[0].spans()].concat();
        wanted.sort();
        wanted.dedup();
        for (side, text) in [(PASSAGE, &*item.passage), (QUESTION, &item.question)] {
            question.spans.extend(spans::find(text, &wanted, (&question.words[side], form), side));
        }
        let written = speller.text(&form.encode(&texts.join(&format!("{SEPARATOR} "))));
        question.answer = [&[speller.start], &written[..], &[speller.end]].concat();
        let columns = question.figures.columns();
        question.computed = match &texts[..] {
            [text]
                if !text.starts_with(char::is_alphabetic)
                    && columns.clone().count() <= MOST_COLUMNS =>
            {
                speller.figure(text).filter(|figure| figure.fits(&columns))
            }
            _ => None,
        };
        question.is_cut |=
            question.computed.is_none() && question.answer.len() > speller.answer_limit();
        question.answer.truncate(speller.answer_limit());
        question
    }

    /// For each of the `ids`, its word's kind of match.
    pub(super) fn matches(&self) -> Vec<u32> {
        let mut all = vec![0; self.ids.len()];
        let kinds = matches::kinds(&self.words).into_iter().flatten();
        for (rows, kind) in self.rows.iter().flatten().zip(kinds) {
            all[rows.start as usize..rows.end as usize].fill(kind);
        }
        all
    }
}

/// A date reads month, day, year. Several spans come in the passage's order.
fn answer_texts(item: &Item) -> Vec<String> {
    match &item.answers[0] {
        Answer::Date { day, month, year } => vec![format!("{month} {day} {year}")],
        answer => {
            let mut spans = answer.spans();
            spans.sort_by_cached_key(|span| {
                (item.passage.find(span).unwrap_or(usize::MAX), span.clone())
            });
            spans.dedup();
            spans
        }
    }
}
