#include "threads.cuh"

// In the order of Rust's `Activation`.
enum Activation { RELU, GELU, GELU_NEW, SILU };

// The function of x. Given the gradient of that, the gradient of x.
KERNEL activate(size_t count, int kind, const float *inputs, const float *gradient, float *out) {
  const size_t at = thread_number();
  if (at >= count) return;
  // Each function is x times a gate.
  const float x = inputs[at];
  float gate = x < 0 ? 0 : 1, slope = 0;
  if (kind == GELU) {
    gate = 0.5f * erfcf(-0.70710678f * x);
    slope = 0.3989423f * expf(-0.5f * x * x);
  } else if (kind != RELU) {
    const float steepness = kind == SILU ? 1 : 1.5957692f, cubic = kind == SILU ? 0 : 0.044715f;
    gate = 1 / (1 + expf(-steepness * (x + cubic * x * x * x)));
    slope = gate * (1 - gate) * steepness * (1 + 3 * cubic * x * x);
  }
  out[at] = gradient ? gradient[at] * (gate + x * slope) : x * gate;
}
