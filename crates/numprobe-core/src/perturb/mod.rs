//! Changes the numbers of an item, and works out its new answer.

mod perturbation;
mod variant;

pub use perturbation::{GoldRule, Perturbation};
pub use variant::{Edit, Effect, Field, Operation, Refusal, Variant};

use crate::data::Item;

/// Items that have been tagged and derived once, ready for any perturbation.
pub struct Perturber<'a> {
    _items: &'a [Item],
}

impl<'a> Perturber<'a> {
    pub fn new(items: &'a [Item], _gold: GoldRule) -> Self {
        Self { _items: items }
    }

    /// Item number `index` under `perturbation`. The result depends on that item, the
    /// perturbation and the seed alone.
    pub fn variant(
        &self,
        _index: usize,
        _perturbation: &Perturbation,
        _seed: u64,
    ) -> Result<Variant, Refusal> {
        todo!()
    }
}
