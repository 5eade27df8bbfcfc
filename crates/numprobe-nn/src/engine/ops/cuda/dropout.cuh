#pragma once
#include "threads.cuh"

// One line of the mask that `Dropout::mask` makes on the CPU.
struct MaskLine {
  unsigned key = 0, threshold;
  float scale = 1;

  __device__ MaskLine(size_t seed, float rate, size_t line) : threshold(rate * 0x1p32f) {
    if (threshold == 0) return;
    size_t bits = seed + line * 0x9e3779b97f4a7c15;
    bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9;
    key = (bits ^ bits >> 27) * 0x94d049bb133111eb >> 32;
    scale = 1 / (1 - rate);
  }

  __device__ float operator[](unsigned at) const {
    if (threshold == 0) return 1;
    unsigned bits = key + at * 0x9e3779b9;
    bits = (bits ^ bits >> 16) * 0x7feb352d;
    return (bits ^ bits >> 15) * 0x846ca68b < threshold ? 0 : scale;
  }
};

KERNEL drop_out(size_t count, size_t width, size_t seed, float rate, const float *x,
                const float *residual, float *out) {
  const size_t at = thread_number();
  if (at >= count) return;
  out[at] = x[at] * MaskLine(seed, rate, at / width)[at % width] + (residual ? residual[at] : 0);
}
