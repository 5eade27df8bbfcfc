//! The blocks of QANet (Yu et al. 2018, arXiv:1804.09541), and its attention between the sides.

use candle_core::{Result, Tensor};
use candle_nn::Init;

use crate::engine::layers::{FeedForward, Linear, Norm, sinusoids};
use crate::engine::ops::{self, Activation, Attention};
use crate::engine::pass::Pass;
use crate::engine::weights::Weights;

#[derive(Clone, Copy)]
pub(super) struct Shape {
    pub(super) width: usize,
    pub(super) heads: usize,
    pub(super) blocks: usize,
    pub(super) convolutions: usize,
    pub(super) taps: usize,
    /// The chance that a block's last sublayer is skipped. That of earlier ones is less.
    pub(super) skip: f32,
}

enum Sublayer {
    Convolution { depthwise: Tensor, bias: Tensor, pointwise: Linear },
    Attention { joined: Linear, output: Linear, attention: Attention },
    Dense(FeedForward),
}

impl Sublayer {
    fn load(weights: &Weights, index: usize, shape: Shape) -> Result<Self> {
        let Shape { width, taps, .. } = shape;
        let linear = |name, outputs| Linear::load(weights, width, &[(name, outputs)], true);
        let bound = (taps as f64).sqrt().recip();
        Ok(if index < shape.convolutions {
            Self::Convolution {
                depthwise: weights.get_with_hints(
                    (taps, width),
                    "depthwise.weight",
                    Init::Uniform { lo: -bound, up: bound },
                )?,
                bias: weights.get(width, "depthwise.bias")?,
                pointwise: linear("pointwise", width)?,
            }
        } else if index == shape.convolutions {
            let attention = Attention::new(shape.heads, width, weights.mode.precision);
            Self::Attention {
                joined: linear("joined", 3 * width)?,
                output: linear("output", width)?,
                attention,
            }
        } else {
            let (up, down) = (linear("up", width)?, linear("down", width)?);
            Self::Dense(FeedForward { up, gated: false, activation: Activation::Relu, down })
        })
    }

    fn forward(&self, x: &Tensor, lengths: &[usize], pass: &Pass) -> Result<Tensor> {
        match self {
            Self::Convolution { depthwise, bias, pointwise } => {
                let mixed = pointwise
                    .forward(&ops::depthwise(x, depthwise, bias, lengths, &pass.tape)?, pass)?;
                Activation::Relu.apply(&mixed, None, &pass.tape)
            }
            Self::Attention { joined, output, attention } => output.forward(
                &pass.attention(attention).within(
                    &joined.forward(x, pass)?,
                    lengths,
                    &pass.tape,
                )?,
                pass,
            ),
            Self::Dense(dense) => dense.down.forward(&dense.hidden(x, pass)?, pass),
        }
    }
}

pub(super) struct Stack {
    blocks: Vec<Vec<(Norm, Sublayer)>>,
    skip: f32,
}

impl Stack {
    pub(super) fn load(weights: &Weights, shape: Shape) -> Result<Self> {
        let sublayer = |block: usize, index: usize| {
            let weights = weights.pp(block).pp(index);
            Ok((
                Norm::layer(&weights.pp("norm"), shape.width, 1e-5)?,
                Sublayer::load(&weights, index, shape)?,
            ))
        };
        let block =
            |block| (0..shape.convolutions + 2).map(|index| sublayer(block, index)).collect();
        Ok(Self { blocks: (0..shape.blocks).map(block).collect::<Result<_>>()?, skip: shape.skip })
    }

    pub(super) fn forward(&self, x: &Tensor, lengths: &[usize], pass: &Pass) -> Result<Tensor> {
        let table =
            sinusoids(lengths.iter().copied().max().unwrap_or(0), x.dim(1)?, 1e4, x.device())?;
        let places = lengths.iter().flat_map(|&length| 0..length as u32);
        let positions = ops::rows(&table, &Vec::from_iter(places))?;
        let mut x = x.clone();
        for block in &self.blocks {
            x = (x + &positions)?;
            for (index, (norm, sublayer)) in block.iter().enumerate() {
                let skip = f64::from(self.skip) * (index + 1) as f64 / block.len() as f64;
                let branch =
                    |x| sublayer.forward(&pass.drop(&norm.forward(x, pass)?)?, lengths, pass);
                x = match pass.draw() {
                    Some(draw) if draw < skip => continue,
                    None if skip > 0.0 => (&x + branch(&x)? * (1.0 - skip))?,
                    _ => pass.add(&x, &branch(&x)?)?,
                };
            }
        }
        Ok(x)
    }
}

/// The similarity of a passage's word P and a question's word Q is w · [P; Q; P ⊙ Q].
pub(super) struct Similarity {
    /// For the passage, for the question and for their product.
    weights: [Tensor; 3],
    attention: Attention,
}

impl Similarity {
    pub(super) fn load(weights: &Weights, width: usize) -> Result<Self> {
        let bound = (2.0 / width as f64).sqrt();
        let part =
            |name| weights.get_with_hints(width, name, Init::Uniform { lo: -bound, up: bound });
        let attention =
            Attention { scale: 1.0, ..Attention::new(1, width, weights.mode.precision) };
        Ok(Self { weights: [part("passage")?, part("question")?, part("product")?], attention })
    }

    /// For the words X of one side and Y of the other: [X; AY; X ⊙ AY; X ⊙ ABX], where A attends
    /// from X to Y and B from Y to X.
    pub(super) fn features(
        &self,
        sides: &[Tensor; 2],
        lengths: &[Vec<usize>; 2],
        side: usize,
        pass: &Pass,
    ) -> Result<Tensor> {
        // A word's own term is the same for all keys, so the similarity is one dot product.
        let attend = |from: usize, values: &Tensor| {
            let queries = sides[from]
                .broadcast_mul(&self.weights[2])?
                .broadcast_add(&self.weights[1 - from])?;
            let pairs = Tensor::cat(&[&sides[1 - from], values], 1)?;
            self.attention.across(
                &queries,
                &pairs,
                [&lengths[from], &lengths[1 - from]],
                &pass.tape,
            )
        };
        let own = &sides[side];
        let (once, twice) =
            (attend(side, &sides[1 - side])?, attend(side, &attend(1 - side, own)?)?);
        Tensor::cat(&[own, &once, &(own * &once)?, &(own * twice)?], 1)
    }
}
