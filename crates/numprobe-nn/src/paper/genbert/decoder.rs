//! GenBERT's decoder: the encoder's own layers, whose attention is used twice.

use candle_core::{Result, Tensor};

use crate::engine::layers::{Linear, split_queries};
use crate::engine::likelihood::likeliest_few;
use crate::engine::ops::{Attention, Context, log_softmax, rows};
use crate::engine::pass::Pass;
use crate::engine::weights::Weights;
use crate::pretrained::bert::{self, Block, Encoder, Tokens};

/// For each layer, its weights for queries, and those for keys and values.
pub(super) struct Decoder(Vec<[Linear; 2]>);

/// What one answer has come to.
#[derive(Clone)]
struct Row {
    written: Written,
    /// Which of the encoder's outputs it answers.
    memory: usize,
    /// Its tokens' rows in each layer's `written`.
    places: Vec<u32>,
}

/// One layer's keys and values.
struct Pairs {
    /// For each of the encoder's outputs.
    memories: Vec<Tensor>,
    /// Of all tokens of all answers so far.
    written: Option<Tensor>,
}

#[derive(Clone)]
pub(super) struct Written {
    /// From the first token on, up to and including the last if that came within the limit.
    pub(super) tokens: Vec<u32>,
    pub(super) log_probability: f32,
}

pub(super) struct Search {
    pub(super) start: u32,
    pub(super) end: u32,
    /// In tokens, with those two.
    pub(super) limit: usize,
    /// One is greedy.
    pub(super) beams: usize,
}

impl Search {
    fn has_ended(&self, row: &Row) -> bool {
        row.written.tokens.last() == Some(&self.end)
    }

    /// The likeliest of the rows that have ended and of the others' continuations, best first.
    /// `logits` has a row for each of those others.
    fn advance(&self, beam: &[Row], logits: &mut impl Iterator<Item = Vec<f32>>) -> Vec<Row> {
        let mut rows = Vec::new();
        for row in beam {
            if self.has_ended(row) {
                rows.push(row.clone());
                continue;
            }
            let mut scores = logits.next().unwrap_or_default();
            log_softmax(&mut scores);
            for token in likeliest_few(&scores, self.beams) {
                let mut next = row.clone();
                next.written.tokens.push(token as u32);
                next.written.log_probability += scores[token];
                rows.push(next);
            }
        }
        rows.sort_by(|a, b| b.written.log_probability.total_cmp(&a.written.log_probability));
        // A row only gets less likely, so none can overtake one that has ended.
        let ended = rows.iter().position(|row| self.has_ended(row));
        rows.truncate(ended.map_or(self.beams, |at| self.beams.min(at + 1)));
        rows
    }
}

impl Decoder {
    pub(super) fn load(weights: &Weights, config: &bert::Config) -> Result<Self> {
        (0..config.layers())
            .map(|index| Block::load_apart(weights, index, config))
            .collect::<Result<_>>()
            .map(Self)
    }

    /// `own` and `other` attend to the answer so far, and from there to the encoder's output.
    fn layer(
        block: &Block,
        x: &Tensor,
        own: impl FnOnce(Tensor) -> Result<Tensor>,
        other: impl FnOnce(&Tensor) -> Result<Tensor>,
        pass: &Pass,
    ) -> Result<Tensor> {
        let attended = block.add_attended(x, &own(block.joined.forward(x, pass)?)?, pass)?;
        // The second residual is x again, as in the original.
        block.add_dense(&block.add_attended(x, &other(&attended)?, pass)?, pass)
    }

    /// The last layer for whole answers, given the encoder's output and its lengths.
    pub(super) fn forward(
        &self,
        encoder: &Encoder,
        answers: &Tokens,
        memory: (&Tensor, &[usize]),
        pass: &Pass,
    ) -> Result<Tensor> {
        let causal = Attention { causal: true, ..encoder.attention.clone() };
        let start = encoder.embed(answers, None, pass)?;
        encoder.blocks.iter().zip(&self.0).try_fold(start, |x, (block, [queries, pairs])| {
            let own =
                |joined| pass.attention(&causal).within(&joined, &answers.lengths, &pass.tape);
            let other = |x: &Tensor| {
                let (queries, pairs) = (queries.forward(x, pass)?, pairs.forward(memory.0, pass)?);
                pass.attention(&encoder.attention).across(
                    &queries,
                    &pairs,
                    [&answers.lengths, memory.1],
                    &pass.tape,
                )
            };
            Self::layer(block, &x, own, other, pass)
        })
    }

    /// The likeliest answer found for each of the encoder's outputs. `logits` reads the last layer.
    pub(super) fn generate(
        &self,
        encoder: &Encoder,
        memories: &[&Tensor],
        search: &Search,
        logits: impl Fn(&Tensor) -> Result<Tensor>,
    ) -> Result<Vec<Written>> {
        let pass = &Pass::answering();
        let layers = self.0.iter().map(|[_, pairs]| {
            let memories = memories.iter().map(|memory| pairs.forward(memory, pass));
            Ok(Pairs { memories: memories.collect::<Result<_>>()?, written: None })
        });
        let mut layers = layers.collect::<Result<Vec<_>>>()?;
        let written = Written { tokens: vec![search.start], log_probability: 0.0 };
        let begin = |memory| vec![Row { written: written.clone(), memory, places: Vec::new() }];
        let (mut beams, mut places) = (Vec::from_iter((0..memories.len()).map(begin)), 0..);
        for _ in 1..search.limit {
            let mut running: Vec<_> =
                beams.iter_mut().flatten().filter(|row| !search.has_ended(row)).collect();
            if running.is_empty() {
                break;
            }
            running.iter_mut().for_each(|row| row.places.extend(places.next()));
            let decoded = self.step(encoder, &mut layers, &running)?;
            let mut logits = logits(&decoded)?.to_vec2()?.into_iter();
            beams.iter_mut().for_each(|beam| *beam = search.advance(beam, &mut logits));
        }
        Ok(beams.into_iter().map(|mut beam| beam.swap_remove(0).written).collect())
    }

    fn step(
        &self,
        encoder: &Encoder,
        layers: &mut [Pairs],
        running: &[&mut Row],
    ) -> Result<Tensor> {
        let (pass, attention, mut last) =
            (&Pass::answering(), &encoder.attention, Tokens::default());
        for tokens in running.iter().map(|row| &row.written.tokens) {
            last.push(&tokens[tokens.len() - 1..], tokens.len() - 1);
        }
        let places = Vec::from_iter(running.iter().flat_map(|row| &row.places).copied());
        let lengths = Vec::from_iter(running.iter().map(|row| row.places.len()));
        let mut x = encoder.embed(&last, None, pass)?;
        for ((block, [queries, _]), layer) in encoder.blocks.iter().zip(&self.0).zip(layers) {
            let memories = running.iter().map(|row| Context::new(1, &layer.memories[row.memory]));
            let memories = memories.collect::<Result<Vec<_>>>()?;
            let own = |joined: Tensor| {
                let (queries, new) = split_queries(&joined)?;
                let all = Vec::from_iter(layer.written.take().into_iter().chain([new]));
                let seen = rows(layer.written.insert(Tensor::cat(&all, 0)?), &places)?;
                attention.across(&queries, &seen, [&last.lengths, &lengths], &pass.tape)
            };
            let other = |x: &Tensor| attention.apply(&queries.forward(x, pass)?, &memories);
            x = Self::layer(block, &x, own, other, pass)?;
        }
        Ok(x)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_second_beam_finds_the_likelier_answer_behind_a_less_likely_first_token() {
        // Token 0 ends. Most answers begin with 1, but no single one of them is as likely as 2.
        let next = |row: &Row| match row.written.tokens[1..] {
            [] => [0.0, 0.6, 0.4],
            [1] => [0.4, 0.3, 0.3],
            _ => [1.0, 0.0, 0.0],
        };
        for (beams, tokens, probability) in [(1, [9, 1, 0], 0.24), (2, [9, 2, 0], 0.4)] {
            let search = Search { start: 9, end: 0, limit: 9, beams };
            let written = Written { tokens: vec![9], log_probability: 0.0 };
            let mut beam = vec![Row { written, memory: 0, places: Vec::new() }];
            while !beam.iter().all(|row| search.has_ended(row)) {
                let running = beam.iter().filter(|row| !search.has_ended(row));
                let logits = running.map(|row| next(row).map(|p: f32| (p + 1e-9).ln()).to_vec());
                beam = search.advance(&beam, &mut logits.collect::<Vec<_>>().into_iter());
            }
            assert_eq!(beam[0].written.tokens, tokens);
            assert!((beam[0].written.log_probability.exp() - probability).abs() < 1e-4);
        }
    }
}
