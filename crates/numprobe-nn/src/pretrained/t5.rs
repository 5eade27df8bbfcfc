//! T5 (Raffel et al. 2020, arXiv:1910.10683), and the gated version 1.1 behind Flan-T5.

use candle_core::{Result, Tensor};
use serde::Deserialize;

use super::decoder::{Decoder, Readings, Sequence};
use crate::check::{require, require_positive};
use crate::engine::layers::{Embedding, FeedForward, Linear, Norm, TokenTable, encode_in_runs};
use crate::engine::ops::{Activation, Attention, Cache, CacheShape, Context, Precision, rows};
use crate::engine::pass::Pass;
use crate::engine::weights::Weights;

/// Positions are relative, so any length would run. The activations of this many tokens take about
/// 0.3 GB in a small model and 1.5 GB in an XL one.
const MAX_PROMPT_TOKENS: usize = 16_384;

#[derive(Deserialize)]
#[serde(default)]
pub(crate) struct Config {
    vocab_size: usize,
    d_model: usize,
    d_kv: usize,
    d_ff: usize,
    num_heads: usize,
    num_layers: usize,
    num_decoder_layers: Option<usize>,
    relative_attention_num_buckets: usize,
    relative_attention_max_distance: usize,
    layer_norm_epsilon: f32,
    feed_forward_proj: Projection,
    tie_word_embeddings: bool,
    decoder_start_token_id: u32,
    /// The length that it was trained on.
    pub(crate) n_positions: usize,
}

/// The defaults of transformers, which older files leave out.
impl Default for Config {
    fn default() -> Self {
        Self {
            vocab_size: 32_128,
            d_model: 512,
            d_kv: 64,
            d_ff: 2048,
            num_heads: 8,
            num_layers: 6,
            num_decoder_layers: None,
            relative_attention_num_buckets: 32,
            relative_attention_max_distance: 128,
            layer_norm_epsilon: 1e-6,
            feed_forward_proj: Projection::Relu,
            tie_word_embeddings: true,
            decoder_start_token_id: 0,
            n_positions: 512,
        }
    }
}

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "kebab-case")]
enum Projection {
    Relu,
    GatedGelu,
    GatedSilu,
}

impl Config {
    pub(super) fn check(&self) -> numprobe_core::Result<()> {
        let (buckets, reach) =
            (self.relative_attention_num_buckets, self.relative_attention_max_distance);
        require_positive(&[
            self.vocab_size,
            self.d_model,
            self.d_kv,
            self.d_ff,
            self.num_heads,
            reach,
        ])?;
        require(
            buckets >= 4 && reach > buckets / 2,
            "the relative positions have too few buckets or too short a reach",
        )
    }

    fn inner(&self) -> usize {
        self.num_heads * self.d_kv
    }

    fn norm(&self, weights: &Weights) -> Result<Norm> {
        Norm::rms(weights, self.d_model, self.layer_norm_epsilon)
    }

    /// The first layer's bias serves the whole stack.
    fn attention(&self, stack: &Weights, causal: bool) -> Result<Attention> {
        let name = "block.0.layer.0.SelfAttention.relative_attention_bias";
        let table =
            Embedding::load(&stack.pp(name), self.relative_attention_num_buckets, self.num_heads)?;
        let reach = self.relative_attention_max_distance as isize;
        let bias =
            table.forward((-reach..=reach).map(|offset| self.bucket(offset, causal) as u32))?;
        let usual = Attention::new(self.num_heads, self.inner(), stack.mode.precision);
        Ok(Attention { scale: 1.0, causal, relative_bias: Some(bias.t()?.contiguous()?), ..usual })
    }

    /// Near offsets have a bucket each; far ones share buckets that grow geometrically.
    fn bucket(&self, offset: isize, causal: bool) -> usize {
        let buckets = self.relative_attention_num_buckets / if causal { 1 } else { 2 };
        let (exact, distance) = (buckets / 2, offset.unsigned_abs());
        let bucket = if distance < exact {
            distance
        } else {
            // The same precision at each step as in transformers: some distances lie on a border.
            let span = (self.relative_attention_max_distance as f64 / exact as f64).ln() as f32;
            let share = (distance as f32 / exact as f32).ln() / span;
            (exact + (share * (buckets - exact) as f32) as usize).min(buckets - 1)
        };
        if offset > 0 && !causal { buckets + bucket } else { bucket }
    }
}

struct SelfAttention {
    norm: Norm,
    joined: Linear,
    output: Linear,
}

impl SelfAttention {
    fn load(weights: &Weights, config: &Config) -> Result<Self> {
        let (inner, attention) = (config.inner(), weights.pp("SelfAttention"));
        Ok(Self {
            norm: config.norm(&weights.pp("layer_norm"))?,
            joined: Linear::load(
                &attention,
                config.d_model,
                &["q", "k", "v"].map(|name| (name, inner)),
                false,
            )?,
            output: Linear::load(&attention, inner, &[("o", config.d_model)], false)?,
        })
    }

    fn forward(
        &self,
        x: &Tensor,
        attend: impl FnOnce(Tensor) -> Result<Tensor>,
        pass: &Pass,
    ) -> Result<Tensor> {
        self.output.add_to(
            x,
            &attend(self.joined.forward(&self.norm.forward(x, pass)?, pass)?)?,
            pass,
        )
    }
}

/// Attends to the encoder's output itself, which is never projected to keys and values. Since
/// q · (K m) = (Kᵀ q) · m, the key weights can act on the one query, and the value weights on the
/// one weighted sum. For a reply shorter than `d_kv` tokens that is less arithmetic, and for any
/// reply it is far less memory.
struct CrossAttention {
    norm: Norm,
    query: Linear,
    /// For each head, from its query to the encoder's width.
    keys: Vec<Linear>,
    /// For each head, from the encoder's width to its output.
    values: Vec<Linear>,
    output: Linear,
}

impl CrossAttention {
    fn load(weights: &Weights, config: &Config) -> Result<Self> {
        let (inner, width, attention) =
            (config.inner(), config.d_model, weights.pp("EncDecAttention"));
        let heads = |name| attention.get((inner, width), name)?.chunk(config.num_heads, 0);
        Ok(Self {
            norm: config.norm(&weights.pp("layer_norm"))?,
            query: Linear::load(&attention, width, &[("q", inner)], false)?,
            keys: heads("k.weight")?
                .iter()
                .map(|head| Linear::new(&head.t()?, weights.mode))
                .collect::<Result<_>>()?,
            values: heads("v.weight")?
                .iter()
                .map(|head| Linear::new(head, weights.mode))
                .collect::<Result<_>>()?,
            output: Linear::load(&attention, inner, &[("o", width)], false)?,
        })
    }

    fn forward(&self, x: &Tensor, memories: &[Context], pass: &Pass) -> Result<Tensor> {
        let heads = self.keys.len();
        let by_head = |layers: &[Linear], x: Tensor| {
            let outputs =
                layers.iter().zip(x.chunk(heads, 1)?).map(|(layer, x)| layer.forward(&x, pass));
            Tensor::cat(&outputs.collect::<Result<Vec<_>>>()?, 1)
        };
        let queries = by_head(&self.keys, self.query.forward(&self.norm.forward(x, pass)?, pass)?)?; // rows × (heads · width)
        let attention =
            Attention { key_heads: 1, scale: 1.0, ..Attention::new(heads, heads, Precision::F32) };
        self.output.add_to(x, &by_head(&self.values, attention.apply(&queries, memories)?)?, pass)
    }
}

struct Dense {
    norm: Norm,
    layers: FeedForward,
}

impl Dense {
    fn load(weights: &Weights, config: &Config) -> Result<Self> {
        let (width, hidden, dense) = (config.d_model, config.d_ff, weights.pp("DenseReluDense"));
        let (gated, activation) = match config.feed_forward_proj {
            Projection::Relu => (false, Activation::Relu),
            Projection::GatedGelu => (true, Activation::GeluNew),
            Projection::GatedSilu => (true, Activation::Silu),
        };
        let parts: &[_] =
            if gated { &[("wi_0", hidden), ("wi_1", hidden)] } else { &[("wi", hidden)] };
        let up = Linear::load(&dense, width, parts, false)?;
        let down = Linear::load(&dense, hidden, &[("wo", width)], false)?;
        let layers = FeedForward { up, gated, activation, down };
        Ok(Self { norm: config.norm(&weights.pp("layer_norm"))?, layers })
    }

    fn forward(&self, x: &Tensor, pass: &Pass) -> Result<Tensor> {
        self.layers.add_to(x, &self.norm.forward(x, pass)?, pass)
    }
}

struct Stack<Block> {
    attention: Attention,
    blocks: Vec<Block>,
    norm: Norm,
}

pub(crate) struct T5 {
    tokens: TokenTable,
    encoder: Stack<(SelfAttention, Dense)>,
    decoder: Stack<(SelfAttention, CrossAttention, Dense)>,
    start_token: u32,
    head_size: usize,
}

impl T5 {
    pub(crate) fn load(weights: &Weights, config: &Config) -> Result<Self> {
        let (encoder, decoder) = (weights.pp("encoder"), weights.pp("decoder"));
        let encoder_blocks = (0..config.num_layers).map(|block| {
            let layer = |layer| encoder.pp(format!("block.{block}.layer.{layer}"));
            Ok((SelfAttention::load(&layer(0), config)?, Dense::load(&layer(1), config)?))
        });
        let decoder_blocks =
            (0..config.num_decoder_layers.unwrap_or(config.num_layers)).map(|block| {
                let layer = |layer| decoder.pp(format!("block.{block}.layer.{layer}"));
                let cross = CrossAttention::load(&layer(1), config)?;
                Ok((
                    SelfAttention::load(&layer(0), config)?,
                    cross,
                    Dense::load(&layer(2), config)?,
                ))
            });
        let table = (config.vocab_size, config.d_model);
        Ok(Self {
            encoder: Stack {
                attention: config.attention(&encoder, false)?,
                blocks: encoder_blocks.collect::<Result<_>>()?,
                norm: config.norm(&encoder.pp("final_layer_norm"))?,
            },
            decoder: Stack {
                attention: config.attention(&decoder, true)?,
                blocks: decoder_blocks.collect::<Result<_>>()?,
                norm: config.norm(&decoder.pp("final_layer_norm"))?,
            },
            // A tied model also scales its logits, which changes no greedy choice.
            tokens: TokenTable::load(weights, "shared", table, config.tie_word_embeddings)?,
            start_token: config.decoder_start_token_id,
            head_size: config.d_kv,
        })
    }

    fn encode(&self, prompts: &[Vec<u32>], lengths: &[usize]) -> Result<Tensor> {
        let pass = &Pass::answering();
        let Stack { attention, blocks, norm } = &self.encoder;
        let mut x = self.tokens.embed(prompts.iter().flatten().copied())?;
        for (own, dense) in blocks {
            x = dense.forward(
                &own.forward(&x, |joined| attention.within(&joined, lengths, &pass.tape), pass)?,
                pass,
            )?;
        }
        norm.forward(&x, pass)
    }
}

impl Decoder for T5 {
    fn prompt_limit(&self) -> usize {
        MAX_PROMPT_TOKENS
    }

    fn reply_limit(&self, _: usize) -> usize {
        usize::MAX
    }

    fn cache_shape(&self) -> CacheShape {
        let Stack { attention, blocks, .. } = &self.decoder;
        CacheShape { layers: blocks.len(), heads: attention.heads, head_size: self.head_size }
    }

    fn begin(&self, prompts: Vec<Vec<u32>>) -> Result<Vec<Sequence>> {
        let lengths: Vec<_> = prompts.iter().map(Vec::len).collect();
        let memories =
            encode_in_runs(&prompts, &lengths, &|run, lengths| self.encode(run, lengths))?;
        Ok(memories
            .into_iter()
            .map(|memory| Sequence::new(vec![self.start_token], Some(memory)))
            .collect())
    }

    fn step(&self, readings: &Readings, cache: &mut Cache) -> Result<Tensor> {
        let (pass, step) = (&Pass::answering(), readings.begin(cache)?);
        let Stack { attention, blocks, norm } = &self.decoder;
        // One for each token, since several queries at once would be summed in another order.
        let memories = (readings.0.iter())
            .flat_map(|own| own.positions.clone().flat_map(|_| &own.sequence.memory))
            .map(|memory| Context { queries: 1, keys: memory.clone(), values: memory.clone() });
        let memories = Vec::from_iter(memories);
        let mut x = self.tokens.embed(readings.tokens())?;
        for (layer, (own, cross, dense)) in blocks.iter().enumerate() {
            let attend = |joined: Tensor| {
                let parts = joined.chunk(3, 1)?;
                cache.attend((&step, layer), attention, None, [&parts[0], &parts[1], &parts[2]])
            };
            x = dense
                .forward(&cross.forward(&own.forward(&x, attend, pass)?, &memories, pass)?, pass)?;
        }
        let x = rows(&x, &readings.scored_rows())?;
        self.tokens.logits(&norm.forward(&x, pass)?, pass)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn buckets_begin_where_those_of_transformers_do() {
        let config = Config::default();
        let starts = |causal| -> Vec<isize> {
            let bucket = |distance: isize| config.bucket(-distance, causal);
            (1..500).filter(|&distance| bucket(distance) != bucket(distance - 1)).collect()
        };
        assert_eq!(starts(false)[7..], [8, 12, 16, 23, 32, 46, 64, 91]);
        assert_eq!(
            starts(true)[15..],
            [16, 19, 21, 24, 27, 31, 35, 40, 46, 52, 59, 67, 77, 87, 99, 113]
        );
        assert_eq!([1, 500].map(|offset| config.bucket(offset, false)), [17, 31]);
    }
}
