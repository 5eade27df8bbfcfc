// `bounds` has, for each row, the first row of its sequence and the one after the last.
#include "threads.cuh"

// The value so many rows further on, or zero beyond the sequence.
__device__ inline float further(const float *x, const int *bounds, int width, size_t at, int rows) {
  const int row = at / width;
  const bool is_within = bounds[2 * row] <= row + rows && row + rows < bounds[2 * row + 1];
  return is_within ? x[at + (long long)rows * width] : 0;
}

// Turned round, it gives the gradient of x from that of the output.
KERNEL depthwise(size_t count, int width, int taps, bool is_turned, const int *bounds,
                 const float *x, const float *weight, const float *bias, float *out) {
  const size_t at = thread_number(), column = at % width;
  if (at >= count) return;
  float sum = bias ? bias[column] : 0;
  for (int tap = 0; tap < taps; tap++) {
    const int rows = is_turned ? taps / 2 - tap : tap - taps / 2;
    sum += further(x, bounds, width, at, rows) * weight[tap * width + column];
  }
  out[at] = sum;
}

// Rows × taps × width: each row's share of the weight's gradient.
KERNEL depthwise_shares(size_t count, int width, int taps, const int *bounds, const float *x,
                        const float *gradient, float *out) {
  const size_t at = thread_number();
  if (at >= count) return;
  for (int tap = 0; tap < taps; tap++) {
    out[(at / width * taps + tap) * width + at % width] =
        gradient[at] * further(x, bounds, width, at, tap - taps / 2);
  }
}
