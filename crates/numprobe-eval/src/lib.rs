//! Asks models, stores runs, compares and reports.
//!
//! This crate is internal and changes without notice. Use the `numprobe` crate.

pub mod audit;
mod chart;
pub mod command;
mod compare;
pub mod datasets;
mod download;
pub mod export;
mod http;
pub mod hub;
pub mod model;
pub mod openai;
pub mod predict;
pub mod probe;
pub mod progress;
pub mod prompt;
pub mod recorded;
pub mod report;
pub mod results;
pub mod run;
pub mod stats;
