//! NumNet+ (Ran et al. 2019, github.com/llamazing/numnet_plus): the number graph on a pretrained
//! encoder, with the tags for several spans of Segal et al. 2020 (arXiv:1909.13375).

use std::ops::Range;

use candle_core::{Result, Tensor};
use candle_nn::Init;
use serde::{Deserialize, Serialize};

use super::graph::{NumberGraph, number_rows};
use crate::check::require;
use crate::engine::layers::{BiGru, Linear, Norm, Perceptron, owners, pool};
use crate::engine::ops::rows;
use crate::engine::pass::Pass;
use crate::engine::weights::{PRETRAINED, Weights};
use crate::paper::discrete::{Architecture, Case, Departures, Logits, Rules, Side};
use crate::paper::sums::COUNTS;
use crate::pretrained::bert::{self, Encoder, Input, Tokens};
use crate::text::pieces::Pieces;
use crate::text::words::{PASSAGE, QUESTION};

/// The heads read so many of the encoder's last layers.
const LAYERS: usize = 4;
const QUESTION_TOKENS: usize = 46;
const FRAMING_TOKENS: usize = 3;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct NumnetPlusSettings {
    /// A BERT or a RoBERTa: a name on the hub, or a folder.
    pub(crate) encoder: String,
    gru: bool,
    #[serde(default)]
    freeze_words: bool,
    #[serde(default)]
    blind: bool,
    #[serde(default)]
    pub(crate) rules: Departures,
}

pub(crate) struct NumnetPlus {
    settings: NumnetPlusSettings,
    rules: Rules,
    encoder: bert::Config,
    pieces: Pieces,
}

impl NumnetPlus {
    pub(crate) fn new(
        settings: &NumnetPlusSettings,
        encoder: bert::Config,
        pieces: Pieces,
    ) -> numprobe_core::Result<Self> {
        let fits = encoder.layers() >= LAYERS
            && encoder.width().is_multiple_of(2)
            && encoder.token_limit() >= 128;
        require(fits, "NumNet+ needs an encoder of an even width, 4 layers and 128 positions")?;
        let mut rules = Rules::NUMNET_PLUS.with(&settings.rules);
        rules.blind = settings.blind;
        Ok(Self { settings: settings.clone(), rules, encoder, pieces })
    }

    fn pieces_of(&self, side: &Side, word: usize) -> Vec<u32> {
        let mut pieces = self.pieces.of(side.shown(word), side.words[word].spaced);
        // No one word may fill a side.
        pieces.truncate(QUESTION_TOKENS);
        pieces
    }
}

pub(crate) struct Network {
    encoder: Encoder,
    hints: Option<Linear>,
    nodes: Linear,
    graph: NumberGraph,
    norms: Vec<Norm>,
    gru: Option<(BiGru, Norm)>,
    summary: Linear,
    /// They pool the question in the first three of the four layers.
    guides: Vec<Perceptron>,
    number_summary: Linear,
    types: Perceptron,
    /// For the start and the end: 4 × width.
    spans: [Tensor; 2],
    signs: Perceptron,
    counts: Perceptron,
    tags: Perceptron,
}

/// A batch as tokens: `[CLS] question [SEP] passage [SEP]` for each case.
#[derive(Default)]
struct Batch {
    tokens: Tokens,
    hints: Vec<f32>,
    /// The rows of each `[CLS]`.
    openings: Vec<u32>,
    /// For each case and side, the rows of each word.
    words: Vec<[Vec<Range<u32>>; 2]>,
}

impl Batch {
    /// For each case, the rows of all tokens of a side.
    fn side(&self, side: usize) -> (Vec<u32>, Vec<usize>) {
        let all = self
            .words
            .iter()
            .map(|words| words[side][0].start..words[side][words[side].len() - 1].end);
        (all.clone().flatten().collect(), all.map(|rows| rows.len()).collect())
    }

    /// For each word of a side, its case and its rows.
    fn words(&self, side: usize) -> impl Iterator<Item = (u32, &Range<u32>)> {
        self.words
            .iter()
            .zip(0..)
            .flat_map(move |(words, case)| words[side].iter().map(move |rows| (case, rows)))
    }
}

impl NumnetPlus {
    fn batch(&self, cases: &[&Case]) -> Batch {
        let (mut batch, width) = (Batch::default(), self.rules.hints().width());
        let no_hints = vec![0.0; width];
        for case in cases {
            let (opening, hints) = (batch.tokens.ids.len(), self.rules.hints().of(&case.sides));
            let (mut ids, mut segments) = (vec![self.pieces.opening], Vec::new());
            let mut words: [Vec<_>; 2] = Default::default();
            batch.hints.extend(&no_hints);
            for (side, segment) in [(QUESTION, 0), (PASSAGE, 1)] {
                for word in 0..case.sides[side].words.len() {
                    let first = (opening + ids.len()) as u32;
                    for piece in self.pieces_of(&case.sides[side], word) {
                        ids.push(piece);
                        batch.hints.extend(&hints[side][word * width..][..width]);
                    }
                    words[side].push(first..(opening + ids.len()) as u32);
                }
                ids.push(self.pieces.closing);
                batch.hints.extend(&no_hints);
                segments.resize(ids.len(), segment);
            }
            batch.tokens.push_input(&Input { tokens: &ids, segments: &segments });
            batch.openings.push(opening as u32);
            batch.words.push(words);
        }
        batch
    }
}

impl Architecture for NumnetPlus {
    type Network = Network;

    fn rules(&self) -> &Rules {
        &self.rules
    }

    fn limits(&self) -> [usize; 2] {
        [self.encoder.token_limit() - QUESTION_TOKENS - FRAMING_TOKENS, QUESTION_TOKENS]
    }

    fn tokens(&self, side: &Side, word: usize) -> usize {
        self.pieces_of(side, word).len()
    }

    fn is_frozen(&self, name: &str) -> bool {
        self.settings.freeze_words && name.ends_with(bert::WORDS)
    }

    fn network(&self, weights: &Weights) -> Result<Network> {
        let (width, hints) = (self.encoder.width(), self.rules.hints().width());
        let head = |name: &str, parts: usize, outputs| {
            Perceptron::normed(&weights.pp(name), [parts * width, width, outputs])
        };
        let norm = |name: &str| Norm::layer(&weights.pp(name), width, 1e-5);
        let gru =
            || -> Result<_> { Ok((BiGru::load(&weights.pp("gru"), width, 2)?, norm("gru_norm")?)) };
        let small = Init::Uniform { lo: -0.01, up: 0.01 };
        let span = |name| weights.get_with_hints((4, width), name, small);
        let hint_layer = || {
            Linear::new(
                &weights.get_with_hints((width, hints), "hints.weight", small)?,
                weights.mode,
            )
        };
        Ok(Network {
            encoder: Encoder::load(&weights.pp(PRETRAINED), &self.encoder)?,
            hints: (hints > 0).then(hint_layer).transpose()?,
            nodes: Linear::load(weights, 2 * width, &[("nodes", width)], true)?,
            graph: NumberGraph::load(&weights.pp("graph"), width)?,
            norms: (0..LAYERS)
                .map(|layer| norm(&format!("norm.{layer}")))
                .collect::<Result<_>>()?,
            gru: self.settings.gru.then(gru).transpose()?,
            summary: Linear::load(weights, width, &[("summary", 1)], false)?,
            guides: (0..3)
                .map(|layer| head(&format!("guide.{layer}"), 1, 1))
                .collect::<Result<_>>()?,
            number_summary: Linear::load(weights, 2 * width, &[("number_summary", 1)], false)?,
            types: head("type", 3, self.rules.types())?,
            spans: [span("start.weight")?, span("end.weight")?],
            signs: head("sign", 5, 3)?,
            counts: head("count", 5, COUNTS)?,
            tags: Perceptron::relu(&weights.pp("tag"), [width, width, 3])?,
        })
    }

    fn logits(&self, network: &Network, cases: &[&Case], pass: &Pass) -> Result<Logits> {
        let batch = self.batch(cases);
        let hints = network.hints.as_ref().map(|layer| {
            let shape = (batch.tokens.ids.len(), self.rules.hints().width());
            layer
                .forward(&Tensor::from_slice(&batch.hints, shape, network.spans[0].device())?, pass)
        });
        let layers =
            network.encoder.layers(&batch.tokens, hints.transpose()?.as_ref(), LAYERS, pass)?;
        let numbers = number_rows(cases, |case, side, word| batch.words[case][side][word].start);
        let mixed =
            network.mix_in_numbers(&layers, cases, &numbers, &batch.tokens.lengths, pass)?;
        network.read_out(&mixed, &layers[LAYERS - 1], cases, &batch, pass)
    }
}

impl Network {
    /// Each of the four layers with the graph's results added at the passage's numbers.
    fn mix_in_numbers(
        &self,
        layers: &[Tensor],
        cases: &[&Case],
        numbers: &[Vec<u32>; 2],
        lengths: &[usize],
        pass: &Pass,
    ) -> Result<Vec<Tensor>> {
        let placed = if numbers[PASSAGE].is_empty() {
            layers[0].zeros_like()?
        } else {
            let nodes = self.nodes.forward(&last_two(layers, &numbers.concat())?, pass)?;
            self.graph.forward(nodes, cases, &numbers[PASSAGE], layers[0].dim(0)?, pass)?
        };
        let mixed = layers
            .iter()
            .zip(&self.norms)
            .map(|(layer, norm)| norm.forward(&(layer + &placed)?, pass));
        let mixed = mixed.collect::<Result<Vec<_>>>()?;
        let Some((gru, norm)) = &self.gru else { return Ok(mixed) };
        let all = Tensor::cat(&mixed, 0)?;
        norm.forward(&(&all + gru.forward(&all, &lengths.repeat(LAYERS), pass)?)?, pass)?
            .chunk(LAYERS, 0)
    }

    fn read_out(
        &self,
        mixed: &[Tensor],
        last: &Tensor,
        cases: &[&Case],
        batch: &Batch,
        pass: &Pass,
    ) -> Result<Logits> {
        let pooled = |layer: usize, side, scorer: &dyn Fn(&Tensor) -> Result<Tensor>| {
            let (chosen, lengths) = batch.side(side);
            let x = rows(&mixed[layer], &chosen)?;
            pool(&x, &scorer(&x)?, &lengths)
        };
        let summary = |side| pooled(2, side, &|x| self.summary.forward(x, pass));
        let summaries = [summary(PASSAGE)?, summary(QUESTION)?, rows(last, &batch.openings)?];
        let summaries = Tensor::cat(&summaries, 1)?; // cases × 3 width
        let guide =
            |layer: usize| pooled(layer, QUESTION, &|x| self.guides[layer].forward(x, pass));
        let guides = [guide(0)?, guide(1)?, guide(2)?];
        let (signs, counts) = self.number_heads(mixed, &summaries, cases, batch, pass)?;
        let tags = |side| {
            let x = rows(last, &batch.words(side).map(|(_, rows)| rows.start).collect::<Vec<_>>())?;
            // Nearly every word is outside. Learning that would swamp the first steps.
            self.tags.forward(&x, pass)?.broadcast_add(&Tensor::new(&[4f32, 0.0, 0.0], x.device())?)
        };
        Ok(Logits {
            types: self.types.forward(&summaries, pass)?,
            starts: self.span_scores(0, mixed, &guides, batch)?,
            ends: self.span_scores(1, mixed, &guides, batch)?,
            signs: Some(signs),
            counts,
            tags: Some([tags(PASSAGE)?, tags(QUESTION)?]),
        })
    }

    /// For a start (`edge` 0) w · [H2; H0; H2 ⊙ g2; H0 ⊙ g0] at each word's first piece, and for an
    /// end the same with H1 at its last.
    fn span_scores(
        &self,
        edge: usize,
        mixed: &[Tensor],
        guides: &[Tensor; 3],
        batch: &Batch,
    ) -> Result<[Tensor; 2]> {
        let part = |at: usize, layer: usize| {
            let (plain, guided) = (self.spans[edge].get(at)?, self.spans[edge].get(2 + at)?);
            mixed[layer].matmul(&guides[layer].broadcast_mul(&guided)?.broadcast_add(&plain)?.t()?)
        };
        let scores = (part(0, 2)? + part(1, edge)?)?; // tokens × cases
        let (cases, scores) = (scores.dim(1)? as u32, scores.flatten_all()?);
        let of = |side| {
            let places = batch
                .words(side)
                .map(|(case, rows)| [rows.start, rows.end - 1][edge] * cases + case);
            rows(&scores, &places.collect::<Vec<_>>())
        };
        Ok([of(PASSAGE)?, of(QUESTION)?])
    }

    /// The signs and the count. The constant sits at `[CLS]`.
    fn number_heads(
        &self,
        mixed: &[Tensor],
        summaries: &Tensor,
        cases: &[&Case],
        batch: &Batch,
        pass: &Pass,
    ) -> Result<(Tensor, Tensor)> {
        let (mut chosen, mut counts) = (Vec::new(), Vec::new());
        for ((case, words), &opening) in cases.iter().zip(&batch.words).zip(&batch.openings) {
            let numbers = &case.sides[PASSAGE].numbers;
            chosen.push(opening);
            chosen.extend(numbers.iter().map(|number| words[PASSAGE][number.word].start));
            counts.push(1 + numbers.len());
        }
        let operands = last_two(mixed, &chosen)?;
        let pooled = pool(&operands, &self.number_summary.forward(&operands, pass)?, &counts)?;
        Ok((
            self.signs
                .forward(&Tensor::cat(&[operands, rows(summaries, &owners(&counts))?], 1)?, pass)?,
            self.counts.forward(&Tensor::cat(&[&pooled, summaries], 1)?, pass)?,
        ))
    }
}

fn last_two(layers: &[Tensor], chosen: &[u32]) -> Result<Tensor> {
    Tensor::cat(&[rows(&layers[2], chosen)?, rows(&layers[3], chosen)?], 1)
}
