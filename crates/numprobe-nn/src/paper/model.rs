//! What the trainer and `run:` need of a model.

use candle_core::{Device, Result, Tensor};
use numprobe_core::answerer::Reply;
use numprobe_core::data::Item;
use rayon::prelude::*;

use crate::engine::pass::Pass;
use crate::engine::weights::Weights;

/// A question as a network takes it.
pub(crate) trait Prepared: Send + Sync {
    fn tokens(&self) -> usize;

    /// Whether some of its text did not fit.
    fn is_cut(&self) -> bool;
}

/// An example, and what its loss is multiplied by.
pub(crate) type Weighted<'a, E> = (&'a E, f32);

/// All of a model but its weights.
pub(crate) trait Model: Send + Sync + 'static {
    type Example: Prepared;
    /// The model's layers, with the values that its weights had when this was made.
    type Network: Send + Sync;

    /// The questions that [`answer`](Self::answer) is given together on the CPU. There, not even
    /// the rounding of a sum may depend on the others.
    const ANSWERED_AT_ONCE: usize = 1;

    fn network(&self, weights: &Weights) -> Result<Self::Network>;

    fn is_frozen(&self, name: &str) -> bool;

    /// With their answers, and without the items whose answer the model cannot give.
    fn examples(&self, items: &[Item]) -> Vec<Self::Example>;

    /// For a model that has a masked-LM loss.
    fn text_examples(&self, _text: &str) -> Option<Vec<Self::Example>> {
        None
    }

    /// The weighted sum over the examples.
    fn loss(
        &self,
        network: &Self::Network,
        examples: &[Weighted<Self::Example>],
        pass: &Pass,
    ) -> Result<Tensor>;

    /// From a passage and a question that are in the model's form, as its replies will be.
    fn question(&self, texts: [&str; 2]) -> Self::Example;

    fn answer(
        &self,
        network: &Self::Network,
        questions: &[&Self::Example],
        texts: &[[&str; 2]],
    ) -> Result<Vec<Reply>>;
}

/// The replies, and how many of the texts were cut.
pub(crate) fn answer_all<M: Model>(
    model: &M,
    (network, device): (&M::Network, &Device),
    texts: &[[&str; 2]],
) -> Result<(Vec<Reply>, usize)> {
    const ON_A_GPU: usize = 32;
    let at_once = if device.is_cpu() { M::ANSWERED_AT_ONCE } else { ON_A_GPU };
    let answered = texts.par_chunks(at_once).with_max_len(1).map(|texts| {
        let questions: Vec<_> = texts.iter().map(|&texts| model.question(texts)).collect();
        let cut = questions.iter().filter(|question| question.is_cut()).count();
        Ok((model.answer(network, &questions.iter().collect::<Vec<_>>(), texts)?, cut))
    });
    let answered = answered.collect::<Result<Vec<_>>>()?;
    let cut = answered.iter().map(|(_, cut)| cut).sum();
    Ok((answered.into_iter().flat_map(|(replies, _)| replies).collect(), cut))
}
