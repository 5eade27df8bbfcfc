//! Finds the numbers in a text and decides their kinds.

mod mention;

pub use mention::{Kind, Mention};

/// The mentions in `text`, in order and without overlap.
pub fn mentions(_text: &str) -> Vec<Mention> {
    todo!()
}
