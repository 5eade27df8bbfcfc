//! Tests of the built command, as a user runs it.

mod data;
mod forms;
mod numbers;
mod probe;
mod score;
mod stats;
mod support;
