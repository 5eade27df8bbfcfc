//! Llama (Touvron et al. 2023, arXiv:2302.13971), and the models that build on its layers: SmolLM2
//! and 3, Mistral, Qwen2 and 3, and Gemma 3.

mod config;
mod rope;

use candle_core::{Device, Result, Tensor};
use rayon::prelude::*;

pub(crate) use self::config::Config;
use self::config::Family;
use super::decoder::{Decoder, Readings, Sequence};
use crate::engine::layers::{FeedForward, Linear, Norm, TokenTable};
use crate::engine::ops::{Attention, Cache, CacheShape, add, rotate, rows};
use crate::engine::pass::Pass;
use crate::engine::weights::Weights;

impl Config {
    fn norm(&self, weights: &Weights, width: usize) -> Result<Norm> {
        let load = if self.model_type == Family::Gemma3 { Norm::rms_from_one } else { Norm::rms };
        load(weights, width, self.rms_norm_eps)
    }
}

struct Block {
    attention_norm: Norm,
    joined: Linear,
    /// On each head of the queries, and of the keys.
    head_norms: Option<[Norm; 2]>,
    rotation: Option<usize>,
    window: Option<usize>,
    output: Linear,
    dense_norm: Norm,
    dense: FeedForward,
    /// On what attention adds, and on what the dense layers add.
    branch_norms: Option<[Norm; 2]>,
}

impl Block {
    fn load(weights: &Weights, layer: usize, config: &Config) -> Result<Self> {
        let (width, hidden, size) =
            (config.hidden_size, config.intermediate_size, config.head_size());
        let (queries, keys) = (config.num_attention_heads * size, config.key_heads() * size);
        let (attention, dense) = (weights.pp("self_attn"), weights.pp("mlp"));
        let joined = [("q_proj", queries), ("k_proj", keys), ("v_proj", keys)];
        let joined_bias = config.attention_bias || config.model_type == Family::Qwen2;
        let is_gemma = config.model_type == Family::Gemma3;
        let norm = |name: &str| config.norm(&weights.pp(name), width);
        let pair = |names: [&str; 2], width| -> Result<_> {
            Ok([
                config.norm(&weights.pp(names[0]), width)?,
                config.norm(&weights.pp(names[1]), width)?,
            ])
        };
        Ok(Self {
            attention_norm: norm("input_layernorm")?,
            joined: Linear::load(&attention, width, &joined, joined_bias)?,
            head_norms: (is_gemma || config.model_type == Family::Qwen3)
                .then(|| pair(["self_attn.q_norm", "self_attn.k_norm"], size))
                .transpose()?,
            rotation: config.rotation(layer),
            window: config.window(layer),
            output: Linear::load(&attention, queries, &[("o_proj", width)], config.attention_bias)?,
            dense_norm: norm(if is_gemma {
                "pre_feedforward_layernorm"
            } else {
                "post_attention_layernorm"
            })?,
            dense: FeedForward {
                up: Linear::load(
                    &dense,
                    width,
                    &[("gate_proj", hidden), ("up_proj", hidden)],
                    config.mlp_bias,
                )?,
                gated: true,
                activation: config.activation(),
                down: Linear::load(&dense, hidden, &[("down_proj", width)], config.mlp_bias)?,
            },
            branch_norms: is_gemma
                .then(|| pair(["post_attention_layernorm", "post_feedforward_layernorm"], width))
                .transpose()?,
        })
    }

    /// The queries, the keys and the values. `turns` has the cosines and sines of each rotation.
    fn project(
        &self,
        x: &Tensor,
        shape: CacheShape,
        turns: &[[Tensor; 2]],
        pass: &Pass,
    ) -> Result<[Tensor; 3]> {
        let joined = self.joined.forward(&self.attention_norm.forward(x, pass)?, pass)?;
        let keys = shape.heads * shape.head_size;
        let queries = joined.dim(1)? - 2 * keys;
        let placed = |side: usize, start, width| {
            let mut x = joined.narrow(1, start, width)?;
            if let Some(norms) = &self.head_norms {
                x = norms[side]
                    .forward(&x.reshape(((), shape.head_size))?, pass)?
                    .reshape(x.shape())?;
            }
            match self.rotation.map(|rotation| &turns[rotation]) {
                Some([cos, sin]) => rotate(&x, cos, sin),
                None => Ok(x),
            }
        };
        Ok([
            placed(0, 0, queries)?,
            placed(1, queries, keys)?,
            joined.narrow(1, queries + keys, keys)?,
        ])
    }

    fn finish(&self, x: &Tensor, attended: &Tensor, pass: &Pass) -> Result<Tensor> {
        let add_branch = |branch: usize, last: &Linear, x, input: &Tensor| match &self.branch_norms
        {
            Some(norms) => add(x, &norms[branch].forward(&last.forward(input, pass)?, pass)?),
            None => last.add_to(x, input, pass),
        };
        let x = add_branch(0, &self.output, x, attended)?;
        let hidden = self.dense.hidden(&self.dense_norm.forward(&x, pass)?, pass)?;
        add_branch(1, &self.dense.down, &x, &hidden)
    }
}

pub(crate) struct Llama {
    tokens: TokenTable,
    embedding_scale: f32,
    attention: Attention,
    blocks: Vec<Block>,
    norm: Norm,
    frequencies: Vec<Vec<f32>>,
    head_size: usize,
    token_limit: usize,
}

impl Llama {
    pub(crate) fn load(weights: &Weights, config: &Config) -> Result<Self> {
        // Beside a model for images, transformers has put the one for text in either of two places.
        let has = |weights: &Weights, body| weights.pp(body).contains_tensor("norm.weight");
        let (weights, body) = match weights.pp("language_model") {
            inner if has(&inner, "model") => (inner, "model"),
            _ if has(weights, "model.language_model") => (weights.clone(), "model.language_model"),
            _ => (weights.clone(), "model"),
        };
        let (width, heads, head_size) =
            (config.hidden_size, config.num_attention_heads, config.head_size());
        let (embedding, model) = (format!("{body}.embed_tokens"), weights.pp(body));
        let blocks = (0..config.num_hidden_layers).into_par_iter();
        let blocks = blocks.map(|layer| Block::load(&model.pp("layers").pp(layer), layer, config));
        Ok(Self {
            tokens: TokenTable::load(
                &weights,
                &embedding,
                (config.vocab_size, width),
                config.tie_word_embeddings,
            )?,
            embedding_scale: if config.model_type == Family::Gemma3 {
                (width as f32).sqrt()
            } else {
                1.0
            },
            attention: Attention {
                key_heads: config.key_heads(),
                scale: config.score_scale(),
                causal: true,
                ..Attention::new(heads, heads * head_size, weights.mode.precision)
            },
            // In order, so that of several faults the first is named.
            blocks: blocks.collect::<Vec<_>>().into_iter().collect::<Result<_>>()?,
            norm: config.norm(&model.pp("norm"), width)?,
            frequencies: config.frequencies().map_err(candle_core::Error::msg)?,
            head_size,
            token_limit: config.max_position_embeddings,
        })
    }

    /// For each rotation, the cosines and the sines: tokens × (head size / 2).
    fn turns(&self, readings: &Readings, device: &Device) -> Result<Vec<[Tensor; 2]>> {
        let turns = self.frequencies.iter().map(|frequencies| {
            let table = |function: fn(f32) -> f32| {
                let values = (readings.positions()).flat_map(|position| {
                    frequencies.iter().map(move |each| function(position as f32 * each))
                });
                Tensor::from_iter(values, device)?.reshape(((), frequencies.len()))
            };
            Ok([table(f32::cos)?, table(f32::sin)?])
        });
        turns.collect()
    }
}

impl Decoder for Llama {
    fn prompt_limit(&self) -> usize {
        self.token_limit
    }

    /// The last token of a reply is never read.
    fn reply_limit(&self, prompt: usize) -> usize {
        self.token_limit.saturating_add(1).saturating_sub(prompt)
    }

    fn cache_shape(&self) -> CacheShape {
        CacheShape {
            layers: self.blocks.len(),
            heads: self.attention.key_heads,
            head_size: self.head_size,
        }
    }

    fn begin(&self, prompts: Vec<Vec<u32>>) -> Result<Vec<Sequence>> {
        Ok(prompts.into_iter().map(|prompt| Sequence::new(prompt, None)).collect())
    }

    fn step(&self, readings: &Readings, cache: &mut Cache) -> Result<Tensor> {
        let (pass, step) = (&Pass::answering(), readings.begin(cache)?);
        let mut x = (self.tokens.embed(readings.tokens())? * f64::from(self.embedding_scale))?;
        let (turns, scored) = (self.turns(readings, x.device())?, readings.scored_rows());
        for (layer, block) in self.blocks.iter().enumerate() {
            let inputs = block.project(&x, self.cache_shape(), &turns, pass)?;
            let mut attended =
                cache.attend((&step, layer), &self.attention, block.window, inputs.each_ref())?;
            // Past the last attention, no token needs another.
            if layer + 1 == self.blocks.len() {
                (x, attended) = (rows(&x, &scored)?, rows(&attended, &scored)?);
            }
            x = block.finish(&x, &attended, pass)?;
        }
        self.tokens.logits(&self.norm.forward(&x, pass)?, pass)
    }
}
