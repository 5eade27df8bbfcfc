// A warp takes a row.
#include "threads.cuh"

#define EACH_COLUMN for (int at = threadIdx.x % WARP; at < width; at += WARP)

// Gives the row's values less their mean, and divided by their deviation.
struct Standardised {
  const float *x;
  float mean = 0, scale = 0;

  __device__ Standardised(const float *x, int width, float epsilon) : x(x) {
    EACH_COLUMN mean += x[at];
    mean = sum_of_lanes(mean) / width;
    EACH_COLUMN scale += (x[at] - mean) * (x[at] - mean);
    scale = rsqrtf(sum_of_lanes(scale) / width + epsilon);
  }

  __device__ float operator[](int at) const { return (x[at] - mean) * scale; }
};

KERNEL layer_norm(size_t threads, int width, float epsilon, const float *x, const float *weight,
                  const float *bias, float *out) {
  if (thread_number() >= threads) return;
  const size_t first = thread_number() / WARP * width;
  const Standardised row(x + first, width, epsilon);
  EACH_COLUMN out[first + at] = row[at] * weight[at] + bias[at];
}

// `of_weight` gets each row's share.
KERNEL layer_norm_backward(size_t threads, int width, float epsilon, const float *x,
                           const float *weight, const float *gradient, float *of_x,
                           float *of_weight) {
  if (thread_number() >= threads) return;
  const size_t first = thread_number() / WARP * width;
  const Standardised row(x + first, width, epsilon);
  gradient += first;
  float shift = 0, stretch = 0;
  EACH_COLUMN {
    shift += gradient[at] * weight[at];
    stretch += gradient[at] * weight[at] * row[at];
  }
  shift = sum_of_lanes(shift) / width;
  stretch = sum_of_lanes(stretch) / width;
  EACH_COLUMN {
    of_x[first + at] = row.scale * (gradient[at] * weight[at] - shift - row[at] * stretch);
    of_weight[first + at] = gradient[at] * row[at];
  }
}
