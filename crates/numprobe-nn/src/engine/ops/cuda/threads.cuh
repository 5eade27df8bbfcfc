// Which value a thread works on, and sums over threads.
#pragma once

#define KERNEL extern "C" __global__ void

constexpr int WARP = 32;

__device__ inline size_t thread_number() {
  return (size_t)blockIdx.x * blockDim.x + threadIdx.x;
}

// Over each LANES neighbours. The whole warp must call it.
template <int LANES = WARP> __device__ inline float sum_of_lanes(float value) {
#pragma unroll
  for (int distance = LANES / 2; distance > 0; distance /= 2) {
    value += __shfl_xor_sync(~0u, value, distance);
  }
  return value;
}

// Over the threads of a block that share their x. blockDim.y is a power of two.
template <typename Join> __device__ inline float join_along_y(float value, Join join) {
  __shared__ float values[1024];
  const int own = threadIdx.y * blockDim.x + threadIdx.x;
  __syncthreads();
  values[own] = value;
  for (int half = blockDim.y / 2; half > 0; half /= 2) {
    __syncthreads();
    if (threadIdx.y < half) values[own] = join(values[own], values[own + half * blockDim.x]);
  }
  __syncthreads();
  return values[threadIdx.x];
}

__device__ inline float sum_along_y(float value) {
  return join_along_y(value, [](float a, float b) { return a + b; });
}
