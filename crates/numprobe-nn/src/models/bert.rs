//! BERT (Devlin et al. 2019, arXiv:1810.04805) and DistilBERT (Sanh et al. 2019, arXiv:1910.01108),
//! which has the same layers under other names, and no segments.

use candle_core::{Result, Tensor};
use candle_nn::VarBuilder;
use serde::Deserialize;

use super::{require, require_positive};
use crate::layers::{Embedding, FeedForward, Linear, Norm, attend_within, encode_in_runs};
use crate::ops::{Activation, Attention};

#[derive(Deserialize)]
pub(crate) struct Config {
    model_type: String,
    vocab_size: usize,
    #[serde(alias = "dim")]
    hidden_size: usize,
    #[serde(alias = "hidden_dim")]
    intermediate_size: usize,
    #[serde(alias = "n_layers")]
    num_hidden_layers: usize,
    #[serde(alias = "n_heads")]
    num_attention_heads: usize,
    #[serde(alias = "activation")]
    hidden_act: Activation,
    max_position_embeddings: usize,
    type_vocab_size: Option<usize>,
    layer_norm_eps: Option<f32>,
    position_embedding_type: Option<String>,
    #[serde(default)]
    is_decoder: bool,
}

impl Config {
    pub(super) fn check(&self) -> numprobe_core::Result<()> {
        let (width, heads) = (self.hidden_size, self.num_attention_heads);
        require_positive(&[self.vocab_size, width, self.intermediate_size, heads])?;
        require(width.is_multiple_of(heads), "the number of heads must divide the hidden size")?;
        require(!self.is_decoder, "is_decoder is not supported")?;
        let absolute = self.position_embedding_type.as_ref().is_none_or(|kind| kind == "absolute");
        require(absolute, "only an absolute position_embedding_type is supported")
    }

    fn distilled(&self) -> bool {
        self.model_type == "distilbert"
    }

    fn norm(&self, weights: &VarBuilder) -> Result<Norm> {
        Norm::layer(weights, self.hidden_size, self.layer_norm_eps.unwrap_or(1e-12))
    }
}

struct Names {
    layers: &'static str,
    joined: [&'static str; 3],
    output: &'static str,
    attention_norm: &'static str,
    up: &'static str,
    down: &'static str,
    dense_norm: &'static str,
}

const BERT: Names = Names {
    layers: "encoder.layer",
    joined: ["attention.self.query", "attention.self.key", "attention.self.value"],
    output: "attention.output.dense",
    attention_norm: "attention.output.LayerNorm",
    up: "intermediate.dense",
    down: "output.dense",
    dense_norm: "output.LayerNorm",
};

const DISTILBERT: Names = Names {
    layers: "transformer.layer",
    joined: ["attention.q_lin", "attention.k_lin", "attention.v_lin"],
    output: "attention.out_lin",
    attention_norm: "sa_layer_norm",
    up: "ffn.lin1",
    down: "ffn.lin2",
    dense_norm: "output_layer_norm",
};

struct Block {
    joined: Linear,
    output: Linear,
    attention_norm: Norm,
    dense: FeedForward,
    dense_norm: Norm,
}

impl Block {
    fn load(encoder: &VarBuilder, index: usize, config: &Config) -> Result<Self> {
        let names = if config.distilled() { DISTILBERT } else { BERT };
        let weights = encoder.pp(names.layers).pp(index);
        let (width, hidden) = (config.hidden_size, config.intermediate_size);
        Ok(Self {
            joined: Linear::load(&weights, width, &names.joined.map(|name| (name, width)), true)?,
            output: Linear::load(&weights, width, &[(names.output, width)], true)?,
            attention_norm: config.norm(&weights.pp(names.attention_norm))?,
            dense: FeedForward {
                up: Linear::load(&weights, width, &[(names.up, hidden)], true)?,
                gated: false,
                activation: config.hidden_act,
                down: Linear::load(&weights, hidden, &[(names.down, width)], true)?,
            },
            dense_norm: config.norm(&weights.pp(names.dense_norm))?,
        })
    }

    fn forward(&self, x: &Tensor, attention: &Attention, lengths: &[usize]) -> Result<Tensor> {
        let attended = attend_within(attention, &self.joined.forward(x)?, lengths)?;
        let x = self.attention_norm.forward(&self.output.add_to(x, &attended)?)?;
        self.dense_norm.forward(&self.dense.add_to(&x, &x)?)
    }
}

pub(crate) struct Input<'a> {
    pub(crate) tokens: &'a [u32],
    pub(crate) segments: &'a [u32],
}

struct Encoder {
    words: Embedding,
    segments: Option<Embedding>,
    positions: Embedding,
    norm: Norm,
    attention: Attention,
    blocks: Vec<Block>,
}

impl Encoder {
    fn load(weights: &VarBuilder, config: &Config) -> Result<Self> {
        let (embeddings, heads) = (weights.pp("embeddings"), config.num_attention_heads);
        let table = |name, count| Embedding::load(&embeddings.pp(name), count, config.hidden_size);
        let segments = || table("token_type_embeddings", config.type_vocab_size.unwrap_or(2));
        let scale = ((config.hidden_size / heads) as f32).sqrt().recip();
        let blocks = (0..config.num_hidden_layers).map(|index| Block::load(weights, index, config));
        Ok(Self {
            words: table("word_embeddings", config.vocab_size)?,
            segments: (!config.distilled()).then(segments).transpose()?,
            positions: table("position_embeddings", config.max_position_embeddings)?,
            norm: config.norm(&embeddings.pp("LayerNorm"))?,
            attention: Attention {
                heads,
                key_heads: heads,
                scale,
                causal: false,
                relative_bias: None,
            },
            blocks: blocks.collect::<Result<_>>()?,
        })
    }

    fn forward(&self, inputs: &[Input], lengths: &[usize]) -> Result<Tensor> {
        let mut x = self.words.forward(inputs.iter().flat_map(|input| input.tokens).copied())?;
        if let Some(segments) = &self.segments {
            x = (x + segments.forward(inputs.iter().flat_map(|input| input.segments).copied())?)?;
        }
        let positions =
            self.positions.forward(lengths.iter().flat_map(|&length| 0..length as u32))?;
        let x = self.norm.forward(&(x + positions)?)?;
        self.blocks.iter().try_fold(x, |x, block| block.forward(&x, &self.attention, lengths))
    }
}

/// The encoder with the head that SQuAD trains.
pub(crate) struct SpanScorer {
    encoder: Encoder,
    head: Linear,
    token_limit: usize,
}

impl SpanScorer {
    pub(crate) fn load(weights: &VarBuilder, config: &Config) -> Result<Self> {
        Ok(Self {
            head: Linear::load(weights, config.hidden_size, &[("qa_outputs", 2)], true)?,
            encoder: Encoder::load(&weights.pp(&config.model_type), config)?,
            token_limit: config.max_position_embeddings,
        })
    }

    pub(crate) fn token_limit(&self) -> usize {
        self.token_limit
    }

    /// For each input, tokens × 2: the scores as the start and as the end of the answer.
    pub(crate) fn scores(&self, inputs: &[Input]) -> Result<Vec<Tensor>> {
        let lengths: Vec<_> = inputs.iter().map(|input| input.tokens.len()).collect();
        encode_in_runs(inputs, &lengths, &|run, lengths| {
            self.head.forward(&self.encoder.forward(run, lengths)?)
        })
    }
}
