//! Pretrained models run in process.
//!
//! This crate is internal and changes without notice. Use the `numprobe` crate.
