//! Tests of the built command, as a user runs it.

mod data;
mod probe;
mod stats;
mod support;
