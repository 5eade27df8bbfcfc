#include "threads.cuh"

KERNEL adam(size_t count, float *weights, float *means, float *squares, const float *gradients,
            float rate, float first_beta, float second_beta, float first_correction,
            float second_correction, float epsilon, float scale, float l2, float decay) {
  const size_t at = thread_number();
  if (at >= count) return;
  const float weight = weights[at], gradient = gradients[at] * scale + l2 * weight;
  const float mean = means[at] = first_beta * means[at] + (1 - first_beta) * gradient;
  const float square = squares[at] =
      second_beta * squares[at] + (1 - second_beta) * gradient * gradient;
  const float direction = mean / first_correction / (sqrtf(square / second_correction) + epsilon);
  weights[at] = weight - rate * (direction + decay * weight);
}

struct Values {
  const float *first;
  size_t count;
};

// Block (x, y) sums share y of the squares of tensor x.
KERNEL sum_squares(const Values *tensors, float *out) {
  const Values tensor = tensors[blockIdx.x];
  float sum = 0;
  for (size_t at = blockIdx.y * blockDim.y + threadIdx.y; at < tensor.count;
       at += gridDim.y * blockDim.y) {
    sum += tensor.first[at] * tensor.first[at];
  }
  sum = sum_along_y(sum);
  if (threadIdx.y == 0) out[blockIdx.x * gridDim.y + blockIdx.y] = sum;
}
