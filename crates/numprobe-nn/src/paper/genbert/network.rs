//! GenBERT's layers around the tied BERT.

use std::num::NonZeroUsize;

use candle_core::{Device, Result, Tensor};

use super::columns::Columns;
use super::decoder::Decoder;
use super::pointer::Pointer;
use super::{GenBertSettings, Question, matches};
use crate::engine::layers::{Embedding, Linear, Norm, Perceptron, owners, pool};
use crate::engine::likelihood::{Distributions, Head};
use crate::engine::ops::{Activation, ranges, rows};
use crate::engine::pass::Pass;
use crate::engine::weights::{PRETRAINED, Weights};
use crate::paper::sums::Sign;
use crate::pretrained::bert::{self, Encoder, Tokens};
use crate::text::words::{PASSAGE, QUESTION};

/// A form with markers may go through the encoder's positions so many times.
pub(super) const LAPS: usize = 2;
/// The options of the switch.
pub(super) const GENERATE: usize = 0;
pub(super) const EXTRACT: usize = 1;
/// Only under `places`.
pub(super) const COMPUTE: usize = 2;

/// What the encoder and the decoder each end in.
struct Transform(Linear, Norm);

impl Transform {
    fn load(weights: &Weights, width: usize) -> Result<Self> {
        Ok(Self(
            Linear::load(weights, width, &[("dense", width)], true)?,
            Norm::layer(&weights.pp("norm"), width, 1e-12)?,
        ))
    }

    fn forward(&self, x: &Tensor, pass: &Pass) -> Result<Tensor> {
        self.1.forward(&Activation::Gelu.apply(&self.0.forward(x, pass)?, None, &pass.tape)?, pass)
    }
}

pub(crate) struct Network {
    pub(super) device: Device,
    pub(super) encoder: Encoder,
    laps: Embedding,
    lap_length: usize,
    matches: Option<Embedding>,
    encoded: Transform,
    pub(super) decoder: Decoder,
    pub(super) columns: Option<Columns>,
    /// Only in training does it count.
    pub(super) signs: Option<Linear>,
    decoded: Transform,
    /// The word embeddings, with a bias.
    pub(super) vocabulary: Linear,
    switch: Linear,
    summaries: [Linear; 2],
    side: Perceptron,
    /// For the start and the end.
    passage: [Linear; 2],
    question: [Perceptron; 2],
    longest_span: Option<NonZeroUsize>,
}

/// For each question of a batch: the switch, the side, and each side's span.
pub(super) struct SpanHeads {
    pub(super) switch: Head,
    pub(super) side: Head,
    pub(super) spans: [Pointer; 2],
}

impl Network {
    pub(super) fn load(
        weights: &Weights,
        config: &bert::Config,
        settings: &GenBertSettings,
    ) -> Result<Self> {
        let (pretrained, width) = (weights.pp(PRETRAINED), config.width());
        let words = pretrained.get((config.vocabulary(), width), bert::WORDS)?;
        let scorer = |name| Linear::load(weights, width, &[(name, 1)], false);
        let beside =
            |name, outputs| Perceptron::relu(&weights.pp(name), [2 * width, width, outputs]);
        let matches = || Embedding::load(&weights.pp("matches"), matches::KINDS, width);
        Ok(Self {
            device: weights.device().clone(),
            encoder: Encoder::load(&pretrained, config)?,
            laps: Embedding::load(&weights.pp("laps"), LAPS, width)?,
            lap_length: config.token_limit(),
            matches: settings.word_match.then(matches).transpose()?,
            encoded: Transform::load(&weights.pp("encoded"), width)?,
            decoder: Decoder::load(&pretrained, config)?,
            columns: settings
                .places
                .then(|| Columns::load(&weights.pp("columns"), width))
                .transpose()?,
            signs: settings
                .taught_signs
                .then(|| Linear::load(weights, width, &[("signs", Sign::ALL.len())], true))
                .transpose()?,
            decoded: Transform::load(&weights.pp("decoded"), width)?,
            vocabulary: Linear::new(&words, weights.mode)?
                .with_bias(weights.get(config.vocabulary(), "vocabulary.bias")?),
            switch: Linear::load(
                weights,
                width,
                &[("switch", 2 + usize::from(settings.places))],
                true,
            )?,
            summaries: [scorer("passage_summary")?, scorer("question_summary")?],
            side: beside("side", 2)?,
            passage: [scorer("passage_start")?, scorer("passage_end")?],
            question: [beside("question_start", 1)?, beside("question_end", 1)?],
            longest_span: settings.longest_span,
        })
    }

    /// The `tokens` are those of the `questions`, or of plain text if there are none.
    pub(super) fn encode(
        &self,
        tokens: &Tokens,
        questions: &[&Question],
        pass: &Pass,
    ) -> Result<Tensor> {
        let laps = tokens.positions().map(|position| (position / self.lap_length) as u32);
        let mut added = self.laps.forward(laps)?;
        if let Some(matches) = self.matches.as_ref().filter(|_| !questions.is_empty()) {
            added = (added
                + matches.forward(questions.iter().flat_map(|question| question.matches()))?)?;
        }
        if let Some(columns) = self.columns.as_ref().filter(|_| !questions.is_empty()) {
            added = columns.tell(&added, questions)?;
        }
        self.encoded.forward(&self.encoder.layers(tokens, Some(&added), 1, pass)?.remove(0), pass)
    }

    /// The logits of the next word piece, from the decoder's last layer.
    pub(super) fn words(&self, decoded: &Tensor, pass: &Pass) -> Result<Tensor> {
        self.vocabulary.forward(&self.decoded.forward(decoded, pass)?, pass)
    }

    pub(super) fn span_heads(
        &self,
        encoded: &Tensor,
        questions: &[&Question],
        all: &mut Distributions,
        pass: &Pass,
    ) -> Result<SpanHeads> {
        let lengths: Vec<_> = questions.iter().map(|question| question.ids.len()).collect();
        let tops: Vec<_> = ranges(&lengths).map(|rows| rows.start as u32).collect();
        let counts = [PASSAGE, QUESTION]
            .map(|side| Vec::from_iter(questions.iter().map(|question| question.rows[side].len())));
        // Each word's first piece, or its last.
        let at = |side: usize, edge: usize| {
            let words = questions.iter().zip(&tops).flat_map(|(question, top)| {
                question.rows[side].iter().map(move |rows| top + [rows.start, rows.end - 1][edge])
            });
            rows(encoded, &words.collect::<Vec<_>>())
        };
        let pieces = [[at(PASSAGE, 0)?, at(PASSAGE, 1)?], [at(QUESTION, 0)?, at(QUESTION, 1)?]];
        let summary = |side: usize| {
            pool(
                &pieces[side][0],
                &self.summaries[side].forward(&pieces[side][0], pass)?,
                &counts[side],
            )
        };
        let summaries = [summary(PASSAGE)?, summary(QUESTION)?];
        let passages = rows(&summaries[PASSAGE], &owners(&counts[QUESTION]))?;
        let scores = |side: usize, edge: usize| {
            let x = &pieces[side][edge];
            match side {
                PASSAGE => self.passage[edge].forward(x, pass),
                _ => self.question[edge].forward(&Tensor::cat(&[x, &passages], 1)?, pass),
            }
        };
        let mut pointer = |side: usize| {
            let texts: Vec<_> =
                questions.iter().map(|question| &question.words[side][..]).collect();
            Pointer::new(&[scores(side, 0)?, scores(side, 1)?], &texts, self.longest_span, all)
        };
        Ok(SpanHeads {
            spans: [pointer(PASSAGE)?, pointer(QUESTION)?],
            switch: all.add_rows(&self.switch.forward(&rows(encoded, &tops)?, pass)?)?,
            side: all.add_rows(&self.side.forward(&Tensor::cat(&summaries, 1)?, pass)?)?,
        })
    }
}
