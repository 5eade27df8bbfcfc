//! A model whose types only its config tells.

use candle_core::Result;
use numprobe_core::answerer::{Reply, Request};

use super::session::Session;
use crate::engine::weights::Weights;
use crate::paper::model::{Model, answer_all};

pub(super) type Answering = Box<dyn Fn(&[Request]) -> Result<(Vec<Reply>, usize)>>;

pub(super) trait AnyModel {
    fn train(&self, session: Session) -> numprobe_core::Result<()>;

    fn answering(self: Box<Self>, weights: &Weights) -> Result<Answering>;
}

impl<M: Model> AnyModel for M {
    fn train(&self, session: Session) -> numprobe_core::Result<()> {
        session.run(self)
    }

    fn answering(self: Box<Self>, weights: &Weights) -> Result<Answering> {
        let (network, device) = (self.network(weights)?, weights.device().clone());
        Ok(Box::new(move |requests| {
            let texts =
                requests.iter().map(|request| [request.passage.as_str(), &request.question]);
            answer_all(&*self, (&network, &device), &texts.collect::<Vec<_>>())
        }))
    }
}
