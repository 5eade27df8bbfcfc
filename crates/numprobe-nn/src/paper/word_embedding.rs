//! QANet's input: a frozen vector for each word, joined with a convolution over its characters.

use std::collections::HashMap;

use candle_core::{Result, Tensor};
use candle_nn::ops::sigmoid;

use crate::engine::layers::{Embedding, Linear};
use crate::engine::likelihood::likeliest;
use crate::engine::ops::{Activation, ranges, rows};
use crate::engine::pass::Pass;
use crate::engine::weights::Weights;
use crate::text::vocabulary::{VECTORS, Vocabulary};

const CHARACTER_WIDTH: usize = 64;
const WINDOW: usize = 5;
const FILTERS: usize = 200;
const HIGHWAYS: usize = 2;

pub(super) struct WordEmbedding {
    vectors: Tensor,
    characters: Embedding,
    filters: Linear,
    projection: Linear,
    /// Each gives a candidate and its gate side by side.
    highways: Vec<Linear>,
}

impl WordEmbedding {
    pub(super) fn load(weights: &Weights, vocabulary: &Vocabulary, width: usize) -> Result<Self> {
        let vectors = weights.get_unchecked(VECTORS)?;
        let highway = |index| {
            Linear::load(&weights.pp("highway").pp(index), width, &[("both", 2 * width)], true)
        };
        Ok(Self {
            characters: Embedding::fresh(
                &weights.pp("characters"),
                vocabulary.characters(),
                CHARACTER_WIDTH,
                0.3,
            )?,
            filters: Linear::load(
                weights,
                WINDOW * CHARACTER_WIDTH,
                &[("filters", FILTERS)],
                true,
            )?,
            projection: Linear::load(
                weights,
                vectors.dim(1)? + FILTERS,
                &[("projection", width)],
                true,
            )?,
            highways: (0..HIGHWAYS).map(highway).collect::<Result<_>>()?,
            vectors,
        })
    }

    pub(super) fn forward(
        &self,
        words: &[&str],
        vocabulary: &Vocabulary,
        pass: &Pass,
    ) -> Result<Tensor> {
        let (mut distinct, mut places) = (Vec::new(), HashMap::new());
        let mut place = |word| {
            *places.entry(word).or_insert_with(|| {
                distinct.push(word);
                distinct.len() as u32 - 1
            })
        };
        let places: Vec<_> = words.iter().map(|&word| place(word)).collect();
        let joined =
            [self.mean_vectors(&distinct, vocabulary)?, self.spell(&distinct, vocabulary, pass)?];
        let x = self
            .projection
            .forward(&pass.drop(&rows(&Tensor::cat(&joined, 1)?, &places)?)?, pass)?;
        self.highways.iter().try_fold(x, |x, highway| {
            let parts = highway.forward(&x, pass)?.chunk(2, 1)?;
            // The gate starts nearly open to the input.
            let (candidate, gate) = (
                Activation::Relu.apply(&parts[0], None, &pass.tape)?,
                sigmoid(&(&parts[1] + 1.0)?)?,
            );
            &candidate + gate * (x - &candidate)?
        })
    }

    /// A word without a vector gets zeros.
    fn mean_vectors(&self, words: &[&str], vocabulary: &Vocabulary) -> Result<Tensor> {
        let (mut owners, mut found, mut shares) = (Vec::new(), Vec::new(), Vec::new());
        for (word, at) in words.iter().zip(0u32..) {
            let rows = vocabulary.vector_rows(word);
            owners.extend(rows.iter().map(|_| at));
            shares.extend(rows.iter().map(|_| (rows.len() as f32).sqrt().recip()));
            found.extend(rows);
        }
        let device = self.vectors.device();
        let zeros =
            Tensor::zeros((words.len(), self.vectors.dim(1)?), self.vectors.dtype(), device)?;
        if found.is_empty() {
            return Ok(zeros);
        }
        let parts = rows(&self.vectors, &found)?
            .broadcast_mul(&Tensor::new(shares, device)?.unsqueeze(1)?)?;
        zeros.index_add(&Tensor::new(owners, device)?, &parts, 0)
    }

    /// Each filter's highest response in each word.
    fn spell(&self, words: &[&str], vocabulary: &Vocabulary, pass: &Pass) -> Result<Tensor> {
        let spelled: Vec<_> = words.iter().map(|word| vocabulary.spell(word, WINDOW)).collect();
        let windows = self
            .characters
            .forward(spelled.iter().flat_map(|word| word.windows(WINDOW)).flatten().copied())?;
        let responses =
            self.filters.forward(&windows.reshape(((), WINDOW * CHARACTER_WIDTH))?, pass)?;
        let counts: Vec<_> = spelled.iter().map(|word| word.len() + 1 - WINDOW).collect();
        let by_filter = responses.detach().t()?.to_vec2::<f32>()?;
        let highest = ranges(&counts).flat_map(|windows| {
            by_filter
                .iter()
                .map(move |filter| (windows.start + likeliest(&filter[windows.clone()])) as u32)
        });
        let highest =
            Tensor::from_iter(highest, responses.device())?.reshape((words.len(), FILTERS))?;
        Activation::Relu.apply(&responses.gather(&highest, 0)?, None, &pass.tape)
    }
}
