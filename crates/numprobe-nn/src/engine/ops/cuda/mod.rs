//! The fused operations on an NVIDIA GPU, with their kernels in CUDA C++ beside them.
//!
//! The twins would do, but a pass of theirs starts tens of thousands of small kernels.

mod activation;
mod adam;
mod attention;
mod convolution;
mod driver;
mod dropout;
mod linear;
mod norm;
mod rows;
mod softmax;

pub(super) use activation::activate;
pub(super) use adam::{adam, squared_norms};
pub(super) use attention::{attend, can_attend};
pub(super) use convolution::depthwise;
pub(crate) use driver::prepare;
pub(super) use dropout::drop_out;
pub(super) use linear::linear;
pub(super) use norm::layer_norm;
pub(super) use rows::rows;
pub(crate) use softmax::right_and_rest;

#[cfg(test)]
mod tests;
