//! GenBERT (Geva et al. 2020, arXiv:2004.04487): one BERT as both encoder and decoder, which either
//! writes its answer or points at it.

mod answer;
mod decoder;
mod masked;
mod matches;
mod network;
mod pointer;
mod spans;
mod text;

use std::num::{NonZeroU8, NonZeroUsize};
use std::ops::Range;

use candle_core::{Result, Tensor};
use numprobe_core::answerer::Reply;
use numprobe_core::data::{Answer, Item};
use numprobe_core::form::Form;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use self::network::{EXTRACT, GENERATE, LAPS, Network};
use self::text::Speller;
use super::bert::{self, Tokens};
use super::require;
use crate::likelihood::Distributions;
use crate::pass::Pass;
use crate::pieces::Pieces;
use crate::trained::{Model, Prepared};
use crate::weights::Weights;
use crate::words::{PASSAGE, QUESTION, Span, Word, split_or_stop};

/// With the first token and the last, where a digit is one token.
const ANSWER_TOKENS: usize = 20;
const SEPARATOR: &str = ";";

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Settings {
    /// A BERT: a name on the hub, or a folder.
    pub(crate) encoder: String,
    #[serde(default)]
    pub(crate) form: Form,
    /// Whether each example's positions begin at random, so that short ones teach them all.
    #[serde(default)]
    shift: bool,
    #[serde(default)]
    freeze_words: bool,
    /// Where inputs are cut in training, before a form's markers double it.
    tokens: Option<usize>,
    /// Whether each word is told if it occurs on the other side.
    #[serde(default)]
    word_match: bool,
    /// In words. With it, a span's start and end are chosen together.
    longest_span: Option<NonZeroUsize>,
    /// With it, the answer is the likelier of the best span and the best that so many beams write.
    beams: Option<NonZeroU8>,
}

pub(crate) struct GenBert {
    settings: Settings,
    encoder: bert::Config,
    speller: Speller,
}

pub(crate) enum Example {
    Asked(Box<Question>),
    /// It is read again in each step that takes it, as a million `Question`s would fill gigabytes.
    Taught {
        item: Box<Item>,
        tokens: usize,
        is_cut: bool,
    },
    Text(Vec<u32>),
}

pub(crate) struct Question {
    /// `[CLS] question [SEP] passage [SEP]`.
    ids: Vec<u32>,
    words: [Vec<Word>; 2],
    /// For each word, its pieces' places among the `ids`.
    rows: [Vec<Range<u32>>; 2],
    is_cut: bool,
    /// The decoder's target, from its first token on, and the spans that are right. Both are empty
    /// when answering.
    answer: Vec<u32>,
    spans: Vec<Span>,
}

impl Question {
    /// For each of the `ids`, its word's kind of match.
    fn matches(&self) -> Vec<u32> {
        let mut all = vec![0; self.ids.len()];
        let kinds = matches::kinds(&self.words).into_iter().flatten();
        for (rows, kind) in self.rows.iter().flatten().zip(kinds) {
            all[rows.start as usize..rows.end as usize].fill(kind);
        }
        all
    }
}

impl Prepared for Example {
    fn tokens(&self) -> usize {
        match self {
            Self::Asked(question) => question.ids.len(),
            Self::Taught { tokens, .. } => *tokens,
            Self::Text(ids) => ids.len(),
        }
    }

    fn is_cut(&self) -> bool {
        match self {
            Self::Asked(question) => question.is_cut,
            Self::Taught { is_cut, .. } => *is_cut,
            Self::Text(_) => false,
        }
    }
}

impl GenBert {
    pub(crate) fn new(
        settings: &Settings,
        encoder: bert::Config,
        pieces: Pieces,
    ) -> numprobe_core::Result<Self> {
        let tokens = settings.tokens.unwrap_or(encoder.token_limit());
        require(
            (32..=encoder.token_limit()).contains(&tokens),
            "tokens must be from 32 to the encoder's positions",
        )?;
        Ok(Self {
            settings: settings.clone(),
            encoder,
            speller: Speller::new(pieces, settings.form)?,
        })
    }

    fn answer_limit(&self) -> usize {
        ANSWER_TOKENS * self.speller.tokens_per_digit()
    }

    /// `texts` are in the form. The passage is cut to fit, and a question that would take over half.
    fn read(&self, texts: [&str; 2], tokens: usize) -> Question {
        let limit = tokens * self.speller.tokens_per_digit().min(LAPS);
        let (mut ids, mut is_cut) = (vec![self.speller.pieces.opening], false);
        let (mut words, mut rows) = (texts.map(split_or_stop), [Vec::new(), Vec::new()]);
        for (side, limit) in [(QUESTION, limit / 2), (PASSAGE, limit)] {
            for word in &words[side] {
                let (first, room) = (ids.len(), limit - 1 - ids.len());
                let pieces = self.speller.word(word);
                is_cut |= pieces.len() > room;
                if pieces.len() > room && !rows[side].is_empty() {
                    break;
                }
                ids.extend(pieces.into_iter().take(room));
                rows[side].push(first as u32..ids.len() as u32);
            }
            words[side].truncate(rows[side].len());
            ids.push(self.speller.pieces.closing);
        }
        Question { ids, words, rows, is_cut, answer: Vec::new(), spans: Vec::new() }
    }

    fn teach(&self, item: &Item) -> Question {
        let (form, tokens) =
            (self.settings.form, self.settings.tokens.unwrap_or(self.encoder.token_limit()));
        let mut question =
            self.read([&form.encode(&item.passage), &form.encode(&item.question)], tokens);
        let texts = answer_texts(item);
        // A date may stand in the text with its day first, too.
        let mut wanted = [texts.clone(), item.answers[0].spans()].concat();
        wanted.sort();
        wanted.dedup();
        for (side, text) in [(PASSAGE, &*item.passage), (QUESTION, &item.question)] {
            question.spans.extend(spans::find(text, &wanted, (&question.words[side], form), side));
        }
        let written = self.speller.text(&form.encode(&texts.join(&format!("{SEPARATOR} "))));
        question.answer = [&[self.speller.start], &written[..], &[self.speller.end]].concat();
        question.is_cut |= question.answer.len() > self.answer_limit();
        question.answer.truncate(self.answer_limit());
        question
    }

    fn question_loss(
        &self,
        network: &Network,
        questions: &[&Question],
        pass: &Pass,
    ) -> Result<Tensor> {
        let (mut inputs, mut answers, mut all) =
            (Tokens::default(), Tokens::default(), Distributions::default());
        for question in questions {
            let room = self.encoder.token_limit().saturating_sub(question.ids.len());
            inputs.push(&question.ids, if self.settings.shift { pass.below(room + 1) } else { 0 });
            answers.push(&question.answer[..question.answer.len() - 1], 0);
        }
        let encoded = network.encode(&inputs, questions, pass)?;
        let heads = network.span_heads(&encoded, questions, &mut all, pass)?;
        let decoded = network.decoder.forward(
            &network.encoder,
            &answers,
            (&encoded, &inputs.lengths),
            pass,
        )?;
        let words =
            all.add_rows(&network.vocabulary.forward(&network.decoded.forward(&decoded)?)?)?;
        let candidates = questions
            .iter()
            .zip(crate::ops::ranges(&answers.lengths))
            .enumerate()
            .map(|(at, (question, rows))| {
                let written = rows
                    .zip(&question.answer[1..])
                    .map(|(row, &id)| all.choice(words, row, id as usize));
                let extracted = question.spans.iter().filter_map(|&Span { side, first, last }| {
                    let mut choices = heads.spans[side].choices(&all, at, (first, last))?;
                    choices.extend([
                        all.choice(heads.switch, at, EXTRACT),
                        all.choice(heads.side, at, side),
                    ]);
                    Some(choices)
                });
                extracted
                    .chain([written.chain([all.choice(heads.switch, at, GENERATE)]).collect()])
                    .collect()
            });
        all.loss(&candidates.collect::<Vec<_>>())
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

impl Model for GenBert {
    type Example = Example;
    type Network = Network;

    const ANSWERED_AT_ONCE: usize = 16;

    fn network(&self, weights: &Weights) -> Result<Network> {
        Network::load(weights, &self.encoder, &self.settings)
    }

    fn is_frozen(&self, name: &str) -> bool {
        self.settings.freeze_words && name.ends_with(bert::WORDS)
    }

    fn examples(&self, items: &[Item]) -> Vec<Example> {
        let example = |item: &Item| {
            let Question { ids, answer, is_cut, .. } = self.teach(item);
            Example::Taught {
                item: Box::new(item.clone()),
                tokens: ids.len() + answer.len(),
                is_cut,
            }
        };
        items.par_iter().map(example).collect()
    }

    fn text_examples(&self, text: &str) -> Option<Vec<Example>> {
        let ids: Vec<_> = text
            .par_lines()
            .flat_map_iter(|line| self.speller.text(&self.settings.form.encode(line)))
            .collect();
        let Pieces { opening, closing, .. } = self.speller.pieces;
        let inner = ids.chunks(self.settings.tokens.unwrap_or(self.encoder.token_limit()) - 2);
        Some(inner.map(|inner| Example::Text([&[opening], inner, &[closing]].concat())).collect())
    }

    fn loss(&self, network: &Network, examples: &[&Example], pass: &Pass) -> Result<Tensor> {
        let (mut questions, mut texts) = (Vec::new(), Vec::new());
        for example in examples {
            match example {
                Example::Taught { item, .. } => questions.push(self.teach(item)),
                Example::Text(ids) => texts.push(&ids[..]),
                Example::Asked(_) => unreachable!("only examples with answers are trained on"),
            }
        }
        // A pass holds examples of one set.
        if texts.is_empty() {
            self.question_loss(network, &Vec::from_iter(&questions), pass)
        } else {
            masked::loss(network, &texts, (self.speller.mask, self.encoder.vocabulary()), pass)
        }
    }

    fn question(&self, texts: [&str; 2]) -> Example {
        Example::Asked(Box::new(self.read(texts, self.encoder.token_limit())))
    }

    fn answer(
        &self,
        network: &Network,
        examples: &[&Example],
        texts: &[[&str; 2]],
    ) -> Result<Vec<Reply>> {
        let questions = examples.iter().filter_map(|example| match example {
            Example::Asked(question) => Some(&**question),
            _ => None,
        });
        self.replies(network, &questions.collect::<Vec<_>>(), texts)
    }
}
