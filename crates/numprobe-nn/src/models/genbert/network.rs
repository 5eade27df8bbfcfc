//! GenBERT's layers around the tied BERT.

use candle_core::{Result, Tensor};

use super::Question;
use super::decoder::Decoder;
use crate::layers::{Embedding, Linear, Norm, Perceptron, owners, pool, rows};
use crate::likelihood::{Distributions, Head};
use crate::models::bert::{self, Encoder, Tokens};
use crate::ops::{Activation, ranges};
use crate::pass::Pass;
use crate::weights::{PRETRAINED, Weights};
use crate::words::{PASSAGE, QUESTION};

/// A form with markers may go through the encoder's positions so many times.
pub(super) const LAPS: usize = 2;
/// The options of the switch.
pub(super) const GENERATE: usize = 0;
pub(super) const EXTRACT: usize = 1;

/// What the encoder and the decoder each end in.
pub(super) struct Transform(Linear, Norm);

impl Transform {
    fn load(weights: &Weights, width: usize) -> Result<Self> {
        Ok(Self(
            Linear::load(weights, width, &[("dense", width)], true)?,
            Norm::layer(&weights.pp("norm"), width, 1e-12)?,
        ))
    }

    pub(super) fn forward(&self, x: &Tensor) -> Result<Tensor> {
        self.1.forward(&Activation::Gelu.apply(&self.0.forward(x)?, None)?)
    }
}

pub(crate) struct Network {
    pub(super) encoder: Encoder,
    laps: Embedding,
    lap_length: usize,
    encoded: Transform,
    pub(super) decoder: Decoder,
    pub(super) decoded: Transform,
    /// The word embeddings, with a bias.
    pub(super) vocabulary: Linear,
    switch: Linear,
    summaries: [Linear; 2],
    side: Perceptron,
    /// For the start and the end.
    passage: [Linear; 2],
    question: [Perceptron; 2],
}

/// For each question of a batch: the switch, the side, and each side's start and end.
pub(super) struct SpanHeads {
    pub(super) switch: Head,
    pub(super) side: Head,
    pub(super) edges: [[Head; 2]; 2],
}

impl Network {
    pub(super) fn load(weights: &Weights, config: &bert::Config) -> Result<Self> {
        let (pretrained, width) = (weights.pp(PRETRAINED), config.width());
        let words = pretrained.get((config.vocabulary(), width), bert::WORDS)?;
        let scorer = |name| Linear::load(weights, width, &[(name, 1)], false);
        let beside =
            |name, outputs| Perceptron::relu(&weights.pp(name), [2 * width, width, outputs]);
        Ok(Self {
            encoder: Encoder::load(&pretrained, config)?,
            laps: Embedding::load(&weights.pp("laps"), LAPS, width)?,
            lap_length: config.token_limit(),
            encoded: Transform::load(&weights.pp("encoded"), width)?,
            decoder: Decoder::load(&pretrained, config)?,
            decoded: Transform::load(&weights.pp("decoded"), width)?,
            vocabulary: Linear::new(&words, weights.mode)?
                .with_bias(weights.get(config.vocabulary(), "vocabulary.bias")?),
            switch: Linear::load(weights, width, &[("switch", 2)], true)?,
            summaries: [scorer("passage_summary")?, scorer("question_summary")?],
            side: beside("side", 2)?,
            passage: [scorer("passage_start")?, scorer("passage_end")?],
            question: [beside("question_start", 1)?, beside("question_end", 1)?],
        })
    }

    pub(super) fn encode(&self, tokens: &Tokens, pass: &Pass) -> Result<Tensor> {
        let laps = self
            .laps
            .forward(tokens.positions().map(|position| (position / self.lap_length) as u32))?;
        self.encoded.forward(&self.encoder.layers(tokens, Some(&laps), 1, pass)?.remove(0))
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
            pool(&pieces[side][0], &self.summaries[side].forward(&pieces[side][0])?, &counts[side])
        };
        let summaries = [summary(PASSAGE)?, summary(QUESTION)?];
        let passages = rows(&summaries[PASSAGE], &owners(&counts[QUESTION]))?;
        let mut edge = |side: usize, edge: usize| {
            let x = &pieces[side][edge];
            let logits = match side {
                PASSAGE => self.passage[edge].forward(x)?,
                _ => self.question[edge].forward(&Tensor::cat(&[x, &passages], 1)?, pass)?,
            };
            all.add(&logits, &counts[side])
        };
        Ok(SpanHeads {
            edges: [
                [edge(PASSAGE, 0)?, edge(PASSAGE, 1)?],
                [edge(QUESTION, 0)?, edge(QUESTION, 1)?],
            ],
            switch: all.add_rows(&self.switch.forward(&rows(encoded, &tops)?)?)?,
            side: all.add_rows(&self.side.forward(&Tensor::cat(&summaries, 1)?, pass)?)?,
        })
    }
}
