//! Asks models, stores runs, compares and reports.
//!
//! This crate is internal and changes without notice. Use the `numprobe` crate.

pub mod datasets;
mod download;
pub mod http;
