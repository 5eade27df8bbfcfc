//! `places`: the decoder writes a number column by column, from the lowest place.
//!
//! A step sees the digit that it wrote last and, of each number in the text, the digits in its own
//! column and the one below. So it is the same step however long the numbers are. Which numbers to
//! take, their sums and the carries are learned.

use candle_core::{Result, Tensor};

use super::figures::{Figure, LEADING, RANKS};
use super::network::Network;
use super::question::Question;
use super::text::Speller;
use crate::engine::layers::{Embedding, Linear, Norm};
use crate::engine::likelihood::likeliest;
use crate::engine::ops::{add, log_softmax, rows};
use crate::engine::pass::Pass;
use crate::engine::weights::Weights;
use crate::pretrained::bert::Tokens;

/// Stands for the digits of the token that is no number: `[CLS]`, which says what is asked.
const NO_DIGIT: u32 = 10;
/// About the size of a pretrained word's embedding.
const WORD_BOUND: f64 = 0.08;

pub(super) struct Columns {
    /// For each of a number's first digits, and for the rank of its length. Row 0 is for a word.
    told: [Embedding; LEADING + 1],
    /// For the digit in a step's own column, and for the one below.
    digits: [Embedding; 2],
    norm: Norm,
    head: Linear,
}

/// One column of one question's answer.
pub(super) struct Step<'a> {
    pub(super) question: &'a Question,
    /// The row of its `[CLS]` in the encoder's output.
    pub(super) top: u32,
    pub(super) place: i32,
    /// `None` in the lowest column.
    pub(super) below: Option<u8>,
}

impl Columns {
    pub(super) fn load(weights: &Weights, width: usize) -> Result<Self> {
        let told =
            |name: &str, count| Embedding::fresh(&weights.pp(name), count + 1, width, WORD_BOUND);
        let digits = |name: &str| Embedding::fresh(&weights.pp(name), 11, width, 1.0);
        Ok(Self {
            told: [
                told("first", 10)?,
                told("second", 10)?,
                told("third", 10)?,
                told("fourth", 10)?,
                told("rank", RANKS)?,
            ],
            digits: [digits("own")?, digits("below")?],
            norm: Norm::layer(&weights.pp("norm"), width, 1e-12)?,
            head: Linear::load(weights, width, &[("head", 10)], true)?,
        })
    }

    /// Adds to `embeddings` what the questions' tokens are told of their numbers.
    pub(super) fn tell(&self, embeddings: &Tensor, questions: &[&Question]) -> Result<Tensor> {
        let mut all = Vec::new();
        for question in questions {
            let top = all.len();
            all.resize(top + question.ids.len(), [0; LEADING + 1]);
            for ((row, figure), rank) in question.figures.0.iter().zip(question.figures.ranks()) {
                let told = figure.leading().map(u32::from).into_iter().chain([rank as u32]);
                all[top + *row as usize].iter_mut().zip(told).for_each(|(id, told)| *id = told + 1);
            }
        }
        self.told.iter().enumerate().try_fold(embeddings.clone(), |sum, (at, table)| {
            add(&sum, &table.forward(all.iter().map(|ids| ids[at]))?)
        })
    }

    /// For each step, the logits of the ten digits.
    pub(super) fn logits(
        &self,
        (network, speller): (&Network, &Speller),
        encoded: &Tensor,
        steps: &[Step],
        pass: &Pass,
    ) -> Result<Tensor> {
        let (mut inputs, mut seen, mut counts) = (Tokens::default(), Vec::new(), Vec::new());
        for &Step { question, top, place, below } in steps {
            // Counts and shares of 100 need to know the fraction, the units and the tens.
            let position = (place.clamp(-1, 2) + 1) as usize;
            inputs.push(&[below.map_or(speller.start, |digit| speller.digit(digit))], position);
            seen.push((top, [NO_DIGIT; 2]));
            seen.extend(question.figures.0.iter().map(|(row, figure)| {
                (top + row, [place, place - 1].map(|place| figure.digit(place).into()))
            }));
            counts.push(1 + question.figures.0.len());
        }
        let numbers = rows(encoded, &Vec::from_iter(seen.iter().map(|(row, _)| *row)))?;
        let memory = self.digits.iter().enumerate().try_fold(numbers, |sum, (at, table)| {
            add(&sum, &table.forward(seen.iter().map(|(_, digits)| digits[at]))?)
        })?;
        let memory = (&self.norm.forward(&memory, pass)?, &counts[..]);
        let decoded = network.decoder.forward(&network.encoder, &inputs, memory, pass)?;
        self.head.forward(&decoded, pass)
    }

    /// The number that the likeliest digit of each column makes, with its log-probability.
    pub(super) fn write(
        &self,
        model: (&Network, &Speller),
        encoded: &Tensor,
        question: &Question,
    ) -> Result<(String, f32)> {
        let (columns, mut digits, mut total) = (question.figures.columns(), Vec::new(), 0.0);
        for place in columns.clone() {
            let step = Step { question, top: 0, place, below: digits.last().copied() };
            let logits = self.logits(model, encoded, &[step], &Pass::answering())?;
            let mut scores = logits.flatten_all()?.to_vec1::<f32>()?;
            log_softmax(&mut scores);
            let digit = likeliest(&scores);
            total += scores[digit];
            digits.push(digit as u8);
        }
        Ok((Figure::written(&digits, *columns.start()), total))
    }
}
