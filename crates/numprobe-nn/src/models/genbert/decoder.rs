//! GenBERT's decoder: the encoder's own layers, whose attention is used twice.

use candle_core::{Result, Tensor};

use crate::layers::{Linear, split_queries, split_rows};
use crate::likelihood::likeliest;
use crate::models::bert::{self, Block, Encoder, Tokens};
use crate::ops::{Attention, Context};
use crate::pass::Pass;
use crate::weights::Weights;

/// For each layer, its weights for queries, and those for keys and values.
pub(super) struct Decoder(Vec<[Linear; 2]>);

/// What one answer has come to.
struct Row {
    tokens: Vec<u32>,
    /// For each layer: the keys and values of the tokens so far, and those of the encoder's output.
    caches: Vec<(Option<Tensor>, Tensor)>,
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
        let attended = block.add_attended(x, &own(block.joined.forward(x)?)?, pass)?;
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
            let own = |joined| pass.attention(&causal).within(&joined, &answers.lengths);
            let other = |x: &Tensor| {
                let (queries, pairs) = (queries.forward(x)?, pairs.forward(memory.0)?);
                pass.attention(&encoder.attention).across(
                    &queries,
                    &pairs,
                    [&answers.lengths, memory.1],
                )
            };
            Self::layer(block, &x, own, other, pass)
        })
    }

    /// Greedily, for each of the encoder's outputs: the tokens after `start`, up to and including
    /// `end` if it comes within `limit`. `logits` reads the last layer.
    pub(super) fn generate(
        &self,
        encoder: &Encoder,
        memories: &[Tensor],
        ([start, end], limit): ([u32; 2], usize),
        logits: impl Fn(&Tensor) -> Result<Tensor>,
    ) -> Result<Vec<Vec<u32>>> {
        let rows = memories.iter().map(|memory| {
            let caches = self.0.iter().map(|[_, pairs]| Ok((None, pairs.forward(memory)?)));
            Ok(Row { tokens: vec![start], caches: caches.collect::<Result<_>>()? })
        });
        let mut rows = rows.collect::<Result<Vec<_>>>()?;
        for _ in 1..limit {
            let mut running: Vec<_> =
                rows.iter_mut().filter(|row| row.tokens.last() != Some(&end)).collect();
            if running.is_empty() {
                break;
            }
            let logits = logits(&self.step(encoder, &mut running)?)?.to_vec2()?;
            running
                .iter_mut()
                .zip(logits)
                .for_each(|(row, logits)| row.tokens.push(likeliest(&logits) as u32));
        }
        Ok(rows.into_iter().map(|row| row.tokens[1..].to_vec()).collect())
    }

    fn step(&self, encoder: &Encoder, rows: &mut [&mut Row]) -> Result<Tensor> {
        let (pass, attention, ones) = (Pass::answering(), &encoder.attention, vec![1; rows.len()]);
        let mut last = Tokens::default();
        for row in &*rows {
            last.push(&row.tokens[row.tokens.len() - 1..], row.tokens.len() - 1);
        }
        let mut x = encoder.embed(&last, None, &pass)?;
        for (layer, (block, [queries, _])) in encoder.blocks.iter().zip(&self.0).enumerate() {
            let memories = rows
                .iter()
                .map(|row| Context::new(1, &row.caches[layer].1))
                .collect::<Result<Vec<_>>>()?;
            let own = |joined: Tensor| {
                let (queries, pairs) = split_queries(&joined)?;
                let contexts = rows.iter_mut().zip(split_rows(&pairs, &ones)?).map(|(row, new)| {
                    let cache = &mut row.caches[layer].0;
                    let all =
                        Tensor::cat(&Vec::from_iter(cache.take().into_iter().chain([new])), 0)?;
                    Context::new(1, cache.insert(all.contiguous()?))
                });
                attention.apply(&queries, &contexts.collect::<Result<Vec<_>>>()?)
            };
            x = Self::layer(
                block,
                &x,
                own,
                |x| attention.apply(&queries.forward(x)?, &memories),
                &pass,
            )?;
        }
        Ok(x)
    }
}
