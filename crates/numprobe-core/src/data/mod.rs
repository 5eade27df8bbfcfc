//! Reads datasets and predictions.

mod item;

pub use item::{Answer, AnswerType, Item, Rounding};
