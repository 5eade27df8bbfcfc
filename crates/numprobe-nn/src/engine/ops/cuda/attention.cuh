// Attention that keeps no scores (Rabe and Staats 2021, arXiv:2112.05682).
//
// Block (x, y, z) takes some rows of sequence x in head y. LANES threads share a row, and hold 16
// of its values each.
#include "dropout.cuh"

struct Sequence {
  const float *keys, *values;
  size_t key_stride, key_count, query_count;
  // Its first query and its first key, among those of all sequences.
  size_t top, key_top;
};

template <int LANES> struct Row {
  static constexpr int SIZE = 16 * LANES;
  float values[16] = {};

  __device__ Row() {}

  // The block's head, in a row of all heads.
  __device__ explicit Row(const float *row) {
#pragma unroll
    for (int at = 0; at < 16; at += 4) {
      const float4 four = __ldg((const float4 *)(row + column(at)));
      values[at] = four.x, values[at + 1] = four.y, values[at + 2] = four.z, values[at + 3] = four.w;
    }
  }

  __device__ static int column(int at) {
    return blockIdx.y * SIZE + at * LANES + threadIdx.x % LANES * 4;
  }

  __device__ void store(float *row) const {
#pragma unroll
    for (int at = 0; at < 16; at += 4) {
      *(float4 *)(row + column(at)) = {values[at], values[at + 1], values[at + 2], values[at + 3]};
    }
  }

  __device__ float dot(const Row &other) const {
    float sum = 0;
#pragma unroll
    for (int at = 0; at < 16; at++) sum += values[at] * other.values[at];
    return sum_of_lanes<LANES>(sum);
  }

  __device__ void multiply(float factor) {
#pragma unroll
    for (int at = 0; at < 16; at++) values[at] *= factor;
  }

  __device__ void add(float factor, const Row &other) {
#pragma unroll
    for (int at = 0; at < 16; at++) values[at] += factor * other.values[at];
  }
};

template <int LANES> struct Head {
  using Row = ::Row<LANES>;
  const Sequence own;
  const float *queries;
  size_t query_stride;
  float scale;
  bool causal;
  size_t seed;
  float rate;

  // The thread's row, or -1 if its whole warp lies beyond the last. Others beyond it repeat the
  // last, since a warp's threads must take part in its sums.
  __device__ static int row_among(int count) {
    const int thread = blockIdx.z * blockDim.x + threadIdx.x;
    return thread / WARP * WARP / LANES >= count ? -1 : min(thread / LANES, count - 1);
  }

  __device__ size_t line(int query) const { return (own.top + query) * gridDim.y + blockIdx.y; }
  __device__ size_t output_row(int query) const { return (own.top + query) * gridDim.y * Row::SIZE; }
  __device__ MaskLine mask(int query) const { return MaskLine(seed, rate, line(query)); }
  __device__ Row query(int at) const { return Row(queries + (own.top + at) * query_stride); }
  __device__ Row key(int at) const { return Row(own.keys + at * own.key_stride); }
  __device__ Row value(int at) const { return Row(own.values + at * own.key_stride); }

  __device__ float score(int query, int key, float product) const {
    const int seen = (int)own.key_count - (causal ? (int)own.query_count - 1 - query : 0);
    return key < seen ? scale * product : -INFINITY;
  }

  // `log_totals` gets, for each query and head, the logarithm of what divides its weights.
  __device__ void forward(float *out, float *log_totals) const {
    constexpr int AT_ONCE = 4;
    const int row = row_among(own.query_count), last = own.key_count - 1;
    if (row < 0) return;
    const Row asked = query(row);
    const MaskLine kept = mask(row);
    Row sum;
    float most = -INFINITY, total = 0;
    for (int first = 0; first <= last; first += AT_ONCE) {
      float scores[AT_ONCE];
      const float before = most;
#pragma unroll
      for (int at = 0; at < AT_ONCE; at++) {
        scores[at] = score(row, first + at, asked.dot(key(min(first + at, last))));
        most = fmaxf(most, scores[at]);
      }
      const float shrinking = __expf(before - most);
      total *= shrinking;
      sum.multiply(shrinking);
#pragma unroll
      for (int at = 0; at < AT_ONCE; at++) {
        const float weight = __expf(scores[at] - most);
        total += weight;
        sum.add(weight * kept[first + at], value(min(first + at, last)));
      }
    }
    sum.multiply(1 / total);
    sum.store(out + output_row(row));
    log_totals[line(row)] = most + logf(total);
  }

  // `means` gets, for each query and head, the weighted mean of its weights' gradients.
  __device__ void backward_to_queries(const float *out, const float *log_totals,
                                      const float *gradient, float *means, float *of_queries) const {
    const int row = row_among(own.query_count);
    if (row < 0) return;
    const Row asked = query(row), of_out(gradient + output_row(row));
    const MaskLine kept = mask(row);
    const float mean = of_out.dot(Row(out + output_row(row))), log_total = log_totals[line(row)];
    Row sum;
#pragma unroll 4
    for (int at = 0; at < (int)own.key_count; at++) {
      const Row other = key(at);
      const float weight = __expf(score(row, at, asked.dot(other)) - log_total);
      sum.add(scale * weight * (kept[at] * of_out.dot(value(at)) - mean), other);
    }
    sum.store(of_queries + (own.top + row) * query_stride);
    means[line(row)] = mean;
  }

  // The gradients lie as the keys and values do: side by side, in the last columns of `of_pairs`.
  __device__ void backward_to_pairs(const float *log_totals, const float *gradient,
                                    const float *means, float *of_pairs) const {
    const int row = row_among(own.key_count), width = gridDim.y * Row::SIZE;
    if (row < 0) return;
    const Row own_key = key(row), own_value = value(row);
    Row of_key, of_value;
#pragma unroll 2
    for (int at = 0; at < (int)own.query_count; at++) {
      const Row asked = query(at), of_out(gradient + output_row(at));
      const float weight = __expf(score(at, row, asked.dot(own_key)) - log_totals[line(at)]);
      const float kept = mask(at)[row];
      of_value.add(weight * kept, of_out);
      of_key.add(scale * weight * (kept * of_out.dot(own_value) - means[line(at)]), asked);
    }
    float *end = of_pairs + (own.key_top + row + 1) * own.key_stride;
    of_key.store(end - 2 * width);
    of_value.store(end - width);
  }
};

#define HEAD_PARAMETERS                                                                            \
  const Sequence *sequences, const float *queries, size_t stride, float scale, bool causal,        \
      size_t seed, float rate
#define HEAD(SIZE) Head<SIZE / 16>{sequences[blockIdx.x], queries, stride, scale, causal, seed, rate}

#define ATTENTION(SIZE)                                                                            \
  KERNEL attend_##SIZE(HEAD_PARAMETERS, float *out, float *log_totals) {                           \
    HEAD(SIZE).forward(out, log_totals);                                                           \
  }                                                                                                \
  KERNEL attend_back_to_queries_##SIZE(HEAD_PARAMETERS, const float *out, const float *log_totals, \
                                       const float *gradient, float *means, float *of_queries) {   \
    HEAD(SIZE).backward_to_queries(out, log_totals, gradient, means, of_queries);                  \
  }                                                                                                \
  KERNEL attend_back_to_pairs_##SIZE(HEAD_PARAMETERS, const float *log_totals,                     \
                                     const float *gradient, const float *means, float *of_pairs) { \
    HEAD(SIZE).backward_to_pairs(log_totals, gradient, means, of_pairs);                           \
  }

ATTENTION(16)
ATTENTION(32)
ATTENTION(64)
ATTENTION(128)
