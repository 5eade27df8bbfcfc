//! A decoder with its norms before its layers, and three ways to tell it where a token stands.

use candle_core::{Result, Tensor};
use candle_nn::Init;

use super::line::{Line, ROLES, Role};
use super::{ArithmeticSettings, Positions};
use crate::engine::layers::{Embedding, FeedForward, Linear, Norm, sinusoids};
use crate::engine::ops::{Activation, Attention, rows};
use crate::engine::pass::Pass;
use crate::engine::weights::Weights;

/// Under [`Positions::Relative`]: the place below, the same one, and the one above.
const NEIGHBOURS: usize = 3;
/// The biases must travel several units, where other weights move by hundredths.
const BIAS_GAIN: f64 = 8.0;
const HIDDEN: f32 = -1e4;

struct Block {
    attention_norm: Norm,
    joined: Linear,
    /// Heads × relations, under [`Positions::Relative`].
    biases: Option<Tensor>,
    output: Linear,
    dense_norm: Norm,
    dense: FeedForward,
}

impl Block {
    fn load(weights: &Weights, settings: &ArithmeticSettings) -> Result<Self> {
        let width = settings.width;
        let linear =
            |name, inputs, outputs| Linear::load(weights, inputs, &[(name, outputs)], true);
        let biases = || {
            weights.get_with_hints(
                (settings.heads, ROLES * ROLES * NEIGHBOURS),
                "biases",
                Init::Uniform { lo: -0.2, up: 0.2 },
            )
        };
        let (up, down) = (linear("up", width, 4 * width)?, linear("down", 4 * width, width)?);
        Ok(Self {
            attention_norm: Norm::layer(&weights.pp("attention_norm"), width, 1e-5)?,
            joined: linear("joined", width, 3 * width)?,
            biases: (settings.positions == Positions::Relative).then(biases).transpose()?,
            output: linear("output", width, width)?,
            dense_norm: Norm::layer(&weights.pp("dense_norm"), width, 1e-5)?,
            dense: FeedForward { up, gated: false, activation: Activation::Gelu, down },
        })
    }
}

pub(crate) struct Network {
    kind: Positions,
    tokens: Embedding,
    positions: Option<Tensor>,
    attention: Attention,
    blocks: Vec<Block>,
    norm: Norm,
    head: Linear,
}

impl Network {
    pub(super) fn load(
        weights: &Weights,
        settings: &ArithmeticSettings,
        alphabet: usize,
    ) -> Result<Self> {
        let (width, kind) = (settings.width, settings.positions);
        // What is learned is the difference from the sinusoids.
        let positions = || {
            sinusoids(kind.count(), width, 100.0, weights.device())?
                + weights.get((kind.count(), width), "positions")?
        };
        Ok(Self {
            kind,
            tokens: Embedding::fresh(&weights.pp("tokens"), alphabet, width, 1.0)?,
            positions: (kind != Positions::Relative).then(positions).transpose()?,
            attention: Attention {
                causal: true,
                ..Attention::new(settings.heads, width, weights.mode.precision)
            },
            blocks: (0..settings.layers)
                .map(|at| Block::load(&weights.pp("blocks").pp(at), settings))
                .collect::<Result<_>>()?,
            norm: Norm::layer(&weights.pp("norm"), width, 1e-5)?,
            head: Linear::load(weights, width, &[("head", alphabet)], true)?,
        })
    }

    /// The logits of the tokens that follow the `chosen` rows.
    pub(super) fn logits(&self, lines: &[&Line], chosen: &[u32], pass: &Pass) -> Result<Tensor> {
        let lengths: Vec<_> = lines.iter().map(|line| line.ids.len()).collect();
        let mut x = self.tokens.forward(lines.iter().flat_map(|line| &line.ids).copied())?;
        if let Some(table) = &self.positions {
            x = (x + rows(
                table,
                &lines.iter().flat_map(|line| self.position_ids(line, pass)).collect::<Vec<_>>(),
            )?)?;
        }
        let relations = (self.kind == Positions::Relative)
            .then(|| Tensor::from_iter(lines.iter().flat_map(|line| relations(line)), x.device()))
            .transpose()?;
        for block in &self.blocks {
            let (joined, attention) = (
                block.joined.forward(&block.attention_norm.forward(&x, pass)?, pass)?,
                pass.attention(&self.attention),
            );
            let attended = match block.biases.as_ref().zip(relations.as_ref()) {
                Some((biases, relations)) => {
                    let hidden = Tensor::full(HIDDEN, (attention.heads, 1), x.device())?;
                    let table = Tensor::cat(&[(biases * BIAS_GAIN)?, hidden], 1)?.contiguous()?;
                    attention.within_biased(
                        &joined,
                        &table.index_select(relations, 1)?,
                        &lengths,
                        &pass.tape,
                    )?
                }
                None => attention.within(&joined, &lengths, &pass.tape)?,
            };
            x = block.output.add_dropped(&x, &attended, pass)?;
            x = block.dense.down.add_dropped(
                &x,
                &block.dense.hidden(&block.dense_norm.forward(&x, pass)?, pass)?,
                pass,
            )?;
        }
        self.head.forward(&self.norm.forward(&rows(&x, chosen)?, pass)?, pass)
    }

    fn position_ids(&self, line: &Line, pass: &Pass) -> Vec<u32> {
        if self.kind == Positions::Learned {
            return (0..line.ids.len() as u32).collect();
        }
        // The operator has id 0 to itself, and the answer may reach two places past the operands.
        let offset = 1 + pass.below(self.kind.count() - line.longest_operand() - 3);
        line.places()
            .map(|(role, place)| if role == Role::Operator { 0 } else { (offset + place) as u32 })
            .collect()
    }
}

/// For each query and key, its column among the biases. Beyond the neighbouring places, only the
/// operator is seen.
fn relations(line: &Line) -> Vec<u32> {
    let places: Vec<_> = line.places().collect();
    let relation = |(from, own): (Role, usize), (to, other): (Role, usize)| {
        let step = if to == Role::Operator { Some(1) } else { (other + 1).checked_sub(own) };
        let seen = step
            .filter(|step| *step < NEIGHBOURS)
            .map(|step| (from as usize * ROLES + to as usize) * NEIGHBOURS + step);
        seen.unwrap_or(ROLES * ROLES * NEIGHBOURS) as u32
    };
    places.iter().flat_map(|&query| places.iter().map(move |&key| relation(query, key))).collect()
}
