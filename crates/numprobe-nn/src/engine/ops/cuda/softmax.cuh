#include "threads.cuh"

// A block takes a row, and writes its right logit and the log-sum-exp of the others.
KERNEL right_and_rest(size_t width, const float *logits, const unsigned *right, float *out) {
  const float *row = logits + blockIdx.x * width;
  const unsigned own = right[blockIdx.x];
  float most = -INFINITY, sum = 0;
  for (size_t at = threadIdx.y; at < width; at += blockDim.y) {
    if (at != own) most = fmaxf(most, row[at]);
  }
  most = join_along_y(most, [](float a, float b) { return fmaxf(a, b); });
  for (size_t at = threadIdx.y; at < width; at += blockDim.y) {
    if (at != own) sum += expf(row[at] - most);
  }
  sum = sum_along_y(sum);
  if (threadIdx.y < 2) out[2 * blockIdx.x + threadIdx.y] = threadIdx.y ? most + logf(sum) : row[own];
}

KERNEL right_and_rest_backward(size_t count, size_t width, const float *logits,
                               const unsigned *right, const float *pairs, const float *gradient,
                               float *out) {
  const size_t at = thread_number(), row = at / width;
  if (at >= count) return;
  const bool is_right = at - row * width == right[row];
  out[at] =
      is_right ? gradient[2 * row] : gradient[2 * row + 1] * expf(logits[at] - pairs[2 * row + 1]);
}
