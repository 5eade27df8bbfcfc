#include "threads.cuh"

// What a product is then added to.
KERNEL begin_linear(size_t count, size_t width, const float *bias, const float *residual,
                    float *out) {
  const size_t at = thread_number();
  if (at >= count) return;
  out[at] = (bias ? bias[at % width] : 0) + (residual ? residual[at] : 0);
}
