//! NAQANet (Dua et al. 2019, arXiv:1903.00161), and NumNet (Ran et al. 2019, arXiv:1910.06701),
//! which puts a number graph between its encoder and its modelling layers.

use candle_core::{Result, Tensor};
use serde::{Deserialize, Serialize};

use super::graph::{NumberGraph, number_rows};
use super::qanet::{Shape, Similarity, Stack};
use super::word_embedding::WordEmbedding;
use crate::check::require_shape;
use crate::engine::layers::{Linear, Perceptron, owners, pool};
use crate::engine::ops::{ranges, rows};
use crate::engine::pass::Pass;
use crate::engine::weights::Weights;
use crate::paper::discrete::{Architecture, Case, Departures, Logits, Rules, Side};
use crate::paper::sums::COUNTS;
use crate::text::vocabulary::{VECTORS, Vectors, Vocabulary};
use crate::text::words::{PASSAGE, QUESTION};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct NaqanetSettings {
    pub(crate) vectors: Vectors,
    width: usize,
    heads: usize,
    /// In a modelling stack.
    blocks: usize,
    #[serde(default)]
    rules: Departures,
}

impl NaqanetSettings {
    pub(crate) fn check(&self) -> numprobe_core::Result<()> {
        require_shape(self.width, self.heads, self.blocks)?;
        self.rules.check()
    }
}

pub(crate) struct Naqanet {
    shape: Shape,
    rules: Rules,
    vocabulary: Vocabulary,
}

impl Naqanet {
    /// Under NumNet's rules it is NumNet.
    pub(crate) fn new(
        settings: &NaqanetSettings,
        rules: Rules,
        vocabulary: Vocabulary,
        dropout: f32,
    ) -> Self {
        let &NaqanetSettings { width, heads, blocks, .. } = settings;
        let shape = Shape { width, heads, blocks, convolutions: 2, taps: 5, skip: dropout };
        Self { shape, rules: rules.with(&settings.rules), vocabulary }
    }
}

pub(crate) struct Network {
    embedding: WordEmbedding,
    projection: Linear,
    hints: Option<Linear>,
    encoder: Stack,
    similarity: Similarity,
    merge: Linear,
    numbers: Option<NumberReasoning>,
    modelling: Stack,
    heads: Heads,
}

/// What NumNet adds.
struct NumberReasoning {
    stack: Stack,
    graph: NumberGraph,
    merge: Linear,
    /// They pool the first and the last modelling pass into the constant.
    constant: [Linear; 2],
}

struct Heads {
    summaries: [Linear; 2],
    types: Perceptron,
    starts: [Perceptron; 2],
    ends: [Perceptron; 2],
    signs: Perceptron,
    counts: Perceptron,
}

impl Heads {
    fn load(weights: &Weights, width: usize, types: usize) -> Result<Self> {
        let head = |name, parts: usize, outputs| {
            Perceptron::relu(&weights.pp(name), [parts * width, width, outputs])
        };
        let scorer = |name| Linear::load(weights, width, &[(name, 1)], false);
        Ok(Self {
            summaries: [scorer("passage_summary")?, scorer("question_summary")?],
            types: head("type", 2, types)?,
            starts: [head("passage_start", 2, 1)?, head("question_start", 2, 1)?],
            ends: [head("passage_end", 2, 1)?, head("question_end", 2, 1)?],
            signs: head("sign", 3, 3)?,
            counts: head("count", 1, COUNTS)?,
        })
    }
}

/// A batch, whose words lie as those of all passages and then those of all questions.
struct Batch<'a> {
    cases: &'a [&'a Case],
    lengths: [Vec<usize>; 2],
    /// Of the passages and then the questions.
    all_lengths: Vec<usize>,
    number_rows: [Vec<u32>; 2],
}

impl<'a> Batch<'a> {
    fn new(cases: &'a [&'a Case]) -> Self {
        let lengths = [PASSAGE, QUESTION].map(|side| Case::word_counts(cases, side));
        let all_lengths = lengths.concat();
        let tops: Vec<_> = ranges(&all_lengths).map(|rows| rows.start).collect();
        let number_rows =
            number_rows(cases, |case, side, word| (tops[side * cases.len() + case] + word) as u32);
        Self { cases, lengths, all_lengths, number_rows }
    }

    fn split(&self, x: &Tensor) -> Result<[Tensor; 2]> {
        let passages = self.lengths[PASSAGE].iter().sum();
        Ok([x.narrow(0, 0, passages)?, x.narrow(0, passages, x.dim(0)? - passages)?])
    }
}

impl Architecture for Naqanet {
    type Network = Network;

    fn rules(&self) -> &Rules {
        &self.rules
    }

    fn limits(&self) -> [usize; 2] {
        [1000, 100]
    }

    fn tokens(&self, _: &Side, _: usize) -> usize {
        1
    }

    fn is_frozen(&self, name: &str) -> bool {
        name.ends_with(VECTORS)
    }

    fn network(&self, weights: &Weights) -> Result<Network> {
        let (shape, width, is_numnet) = (self.shape, self.shape.width, self.rules.constant);
        let linear = |name, inputs, outputs, biased| {
            Linear::load(weights, inputs, &[(name, outputs)], biased)
        };
        let numbers = || -> Result<_> {
            Ok(NumberReasoning {
                stack: Stack::load(&weights.pp("number_stack"), shape)?,
                graph: NumberGraph::load(&weights.pp("graph"), width)?,
                merge: linear("number_merge", 2 * width, width, true)?,
                constant: [
                    linear("constant_first", width, 1, false)?,
                    linear("constant_last", width, 1, false)?,
                ],
            })
        };
        let hints = self.rules.hints().width();
        Ok(Network {
            embedding: WordEmbedding::load(weights, &self.vocabulary, width)?,
            projection: linear("encoder_projection", width, width, is_numnet)?,
            hints: (hints > 0).then(|| linear("hints", hints, width, false)).transpose()?,
            encoder: Stack::load(
                &weights.pp("encoder"),
                Shape { blocks: 1, convolutions: 4, taps: 7, ..shape },
            )?,
            similarity: Similarity::load(&weights.pp("similarity"), width)?,
            merge: linear("merge", 4 * width, width, is_numnet)?,
            numbers: is_numnet.then(numbers).transpose()?,
            modelling: Stack::load(&weights.pp("modelling"), shape)?,
            heads: Heads::load(&weights.pp("heads"), width, self.rules.types())?,
        })
    }

    fn logits(&self, network: &Network, cases: &[&Case], pass: &Pass) -> Result<Logits> {
        let batch = Batch::new(cases);
        let encoded = batch.split(&self.encode(network, &batch, pass)?)?;
        let merged = |side| {
            network
                .merge
                .forward(&network.similarity.features(&encoded, &batch.lengths, side, pass)?, pass)
        };
        let mut x = match &network.numbers {
            Some(numbers) => numbers.forward(
                &Tensor::cat(&[merged(PASSAGE)?, merged(QUESTION)?], 0)?,
                &batch,
                pass,
            )?,
            None => merged(PASSAGE)?,
        };
        let mut next = || -> Result<_> {
            x = pass.drop(&network.modelling.forward(&x, &batch.lengths[PASSAGE], pass)?)?;
            Ok(x.clone())
        };
        let passes = [next()?, next()?, next()?, next()?];
        network.read_out(&passes, &encoded[QUESTION], &batch, pass)
    }
}

impl Naqanet {
    fn encode(&self, network: &Network, batch: &Batch, pass: &Pass) -> Result<Tensor> {
        let sides =
            [PASSAGE, QUESTION].map(|side| batch.cases.iter().map(move |case| &case.sides[side]));
        let words = sides.into_iter().flatten().flat_map(|side| &side.words);
        let words: Vec<_> = words.map(|word| word.text.as_str()).collect();
        let mut x = network
            .projection
            .forward(&network.embedding.forward(&words, &self.vocabulary, pass)?, pass)?;
        if let Some(layer) = &network.hints {
            let hints: Vec<_> =
                batch.cases.iter().map(|case| self.rules.hints().of(&case.sides)).collect();
            let hints = [PASSAGE, QUESTION]
                .into_iter()
                .flat_map(|side| hints.iter().flat_map(move |hints| &hints[side]));
            x = layer.add_to(
                &x,
                &Tensor::from_iter(hints.copied(), x.device())?.reshape((words.len(), ()))?,
                pass,
            )?;
        }
        pass.drop(&network.encoder.forward(&x, &batch.all_lengths, pass)?)
    }
}

impl NumberReasoning {
    /// From the words of both sides to those of the passages.
    fn forward(&self, x: &Tensor, batch: &Batch, pass: &Pass) -> Result<Tensor> {
        let x = self.stack.forward(x, &batch.all_lengths, pass)?;
        let ([passages, _], in_passages) = (batch.split(&x)?, &batch.number_rows[PASSAGE]);
        let placed = if in_passages.is_empty() {
            passages.zeros_like()?
        } else {
            self.graph.forward(
                rows(&x, &batch.number_rows.concat())?,
                batch.cases,
                in_passages,
                passages.dim(0)?,
                pass,
            )?
        };
        self.merge.forward(&Tensor::cat(&[passages, placed], 1)?, pass)
    }
}

impl Network {
    fn read_out(
        &self,
        passes: &[Tensor; 4],
        questions: &Tensor,
        batch: &Batch,
        pass: &Pass,
    ) -> Result<Logits> {
        let (heads, lengths) = (&self.heads, &batch.lengths);
        let summary =
            |side: usize, x| pool(x, &heads.summaries[side].forward(x, pass)?, &lengths[side]);
        let (passage, question) = (summary(PASSAGE, &passes[0])?, summary(QUESTION, questions)?); // cases × width
        let on = |head: &Perceptron, parts: &[&Tensor]| head.forward(&Tensor::cat(parts, 1)?, pass);
        let beside_questions = [questions, &rows(&passage, &owners(&lengths[QUESTION]))?];
        let signs = self.operands(passes, batch, pass)?.map(|(operands, counts)| {
            on(&heads.signs, &[&operands, &rows(&passage, &owners(&counts))?])
        });
        Ok(Logits {
            types: on(&heads.types, &[&passage, &question])?,
            starts: [
                on(&heads.starts[PASSAGE], &[&passes[0], &passes[1]])?,
                on(&heads.starts[QUESTION], &beside_questions)?,
            ],
            ends: [
                on(&heads.ends[PASSAGE], &[&passes[0], &passes[2]])?,
                on(&heads.ends[QUESTION], &beside_questions)?,
            ],
            signs: signs.transpose()?,
            counts: on(&heads.counts, &[&passage])?,
            tags: None,
        })
    }

    /// Operands × 2 width, and how many each case has.
    fn operands(
        &self,
        passes: &[Tensor; 4],
        batch: &Batch,
        pass: &Pass,
    ) -> Result<Option<(Tensor, Vec<usize>)>> {
        let mut x = Tensor::cat(&[&passes[0], &passes[3]], 1)?;
        let first_constant = x.dim(0)? as u32;
        if let Some(NumberReasoning { constant: [first, last], .. }) = &self.numbers {
            let pooled =
                |scorer: &Linear, x| pool(x, &scorer.forward(x, pass)?, &batch.lengths[PASSAGE]);
            x = Tensor::cat(
                &[x, Tensor::cat(&[pooled(first, &passes[0])?, pooled(last, &passes[3])?], 1)?],
                0,
            )?;
        }
        let (mut numbers, mut chosen, mut counts) =
            (batch.number_rows[PASSAGE].iter(), Vec::new(), Vec::new());
        for (case, constant) in batch.cases.iter().zip(first_constant..) {
            let before = chosen.len();
            chosen.extend(self.numbers.as_ref().map(|_| constant));
            chosen.extend(numbers.by_ref().take(case.ranks[PASSAGE].len()));
            counts.push(chosen.len() - before);
        }
        (!chosen.is_empty()).then(|| Ok((rows(&x, &chosen)?, counts))).transpose()
    }
}
