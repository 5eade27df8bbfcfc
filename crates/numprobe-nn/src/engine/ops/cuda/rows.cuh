#include "threads.cuh"

KERNEL take_rows(size_t count, size_t width, const float *x, const unsigned *chosen, float *out) {
  const size_t at = thread_number();
  if (at < count) out[at] = x[chosen[at / width] * width + at % width];
}

// Row x of `out` is the sum of the rows that `groups` lists, from place groups[x] to groups[x + 1].
// Without groups there is one, of all `rows`.
KERNEL sum_rows(unsigned rows, size_t width, const float *__restrict__ x,
                const unsigned *__restrict__ groups, float *out) {
  const size_t column = blockIdx.y * blockDim.x + threadIdx.x;
  const unsigned first = groups ? groups[blockIdx.x] : 0;
  const unsigned end = column >= width ? 0 : groups ? groups[blockIdx.x + 1] : rows;
  float sum = 0;
#pragma unroll 8
  for (unsigned at = first + threadIdx.y; at < end; at += blockDim.y) {
    sum += x[(groups ? groups[at] : at) * width + column];
  }
  sum = sum_along_y(sum);
  if (threadIdx.y == 0 && column < width) out[blockIdx.x * width + column] = sum;
}
