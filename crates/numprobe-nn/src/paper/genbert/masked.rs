//! BERT's masked-LM loss, which keeps a model's language while it learns numbers.

use candle_core::{Result, Tensor};

use super::network::Network;
use crate::engine::likelihood::Distributions;
use crate::engine::ops::rows;
use crate::engine::pass::Pass;
use crate::pretrained::bert::Tokens;

const SHARE: f64 = 0.15;
const MOST: usize = 65;

/// The weighted sum over the `sequences` of the mean loss of a masked token. Each has a token
/// between its `[CLS]` and its `[SEP]`.
pub(super) fn loss(
    network: &Network,
    sequences: &[(&[u32], f32)],
    (mask, vocabulary): (u32, usize),
    pass: &Pass,
) -> Result<Tensor> {
    let (mut tokens, mut hidden) = (Tokens::default(), Vec::new());
    for (ids, weight) in sequences {
        let (top, mut places) = (tokens.ids.len(), Vec::from_iter(1..ids.len() - 1));
        tokens.push(ids, 0);
        let count = ((places.len() as f64 * SHARE).round() as usize).clamp(1, MOST);
        for _ in 0..count {
            let place = places.swap_remove(pass.below(places.len()));
            hidden.push(((top + place) as u32, (ids[place], weight / count as f32)));
            tokens.ids[top + place] = match pass.below(10) {
                0 => ids[place],
                1 => pass.below(vocabulary) as u32,
                _ => mask,
            };
        }
    }
    let (places, (words, weights)): (Vec<_>, (Vec<_>, Vec<_>)) = hidden.into_iter().unzip();
    let states = rows(&network.encode(&tokens, &[], pass)?, &places)?;
    let mut all = Distributions::default();
    let right =
        all.add_with_right(&network.vocabulary.forward(&states, pass)?, &words, &pass.tape)?;
    all.loss(right.into_iter().map(|choice| vec![vec![choice]]).zip(weights))
}
