// All kernels, as one module. Each file here serves the Rust file of its name.
//
// Matrices are f32, row after row. No kernel adds atomically, so each sum has one order.

#include "activation.cuh"
#include "adam.cuh"
#include "attention.cuh"
#include "convolution.cuh"
#include "dropout.cuh"
#include "linear.cuh"
#include "norm.cuh"
#include "rows.cuh"
#include "softmax.cuh"
