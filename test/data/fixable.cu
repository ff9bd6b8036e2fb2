// Ways of using a shared array that `fix` must follow. Each kernel has conflicts, and none after.
// launch: through_macro grid=1 block=32,32 args=P,P
// launch: through_function grid=1 block=256 args=P,P
// launch: through_row_pointer grid=1 block=32,32 args=P,P
// launch: through_inner_pointer grid=1 block=32 args=P,P
// launch: through_view grid=1 block=128 args=P,P
// launch: through_vector_macro grid=1 block=32 args=P,P
// launch: with_effects grid=1 block=32 args=P,P
// launch: with_atomics grid=1 block=64 args=P,P
// launch: own_rows grid=1 block=64 args=P,P
// launch: own_flat_rows grid=1 block=64 args=P,P
// launch: double_buffer grid=1 block=32,8 args=P,P
// launch: small_tile grid=1 block=16,16 args=P,P
// launch: odd_rows grid=1 block=32 args=P,P
// launch: any_type<float> grid=1 block=32,32 args=P,P
// launch: any_type<double> grid=1 block=32,32 args=P,P
// launch: raw_bytes grid=1 block=32,32 smem=4096 args=P,P
// launch: copy_async grid=1 block=32 args=P,P
// launch: carved grid=1 block=32 smem=8192 args=P,P
#include <cstdint>
#include <cuda_pipeline.h>

#define AT(row, column) grid[row][column]
__global__ void through_macro(const float *in, float *out) {
  __shared__ float grid[32][32];
  AT(threadIdx.y, threadIdx.x) = in[threadIdx.y * 32 + threadIdx.x];
  __syncthreads();
  out[threadIdx.y * 32 + threadIdx.x] = AT(threadIdx.x, threadIdx.y);
}

__device__ void fold(volatile int *sums, unsigned at, unsigned gap) { sums[at] += sums[at + gap]; }

__global__ void through_function(const int *in, int *out) {
  __shared__ int part[256];
  part[threadIdx.x] = in[threadIdx.x];
  for (unsigned gap = 1; gap < 256; gap *= 2) {
    __syncthreads();
    if (2 * gap * threadIdx.x < 256) fold(part, 2 * gap * threadIdx.x, gap);
  }
  if (threadIdx.x == 0) *out = *part;
}

__global__ void through_row_pointer(const float *in, float *out) {
  __shared__ float tile[32][32];
  float *row = tile[threadIdx.y];
  row[threadIdx.x] = in[threadIdx.y * 32 + threadIdx.x];
  __syncthreads();
  out[threadIdx.y * 32 + threadIdx.x] = tile[threadIdx.x][threadIdx.y];
}

__global__ void through_inner_pointer(const int *in, int *out) {
  __shared__ int pool[32 * 32];
  int *mine = pool + threadIdx.x * 32;
#pragma unroll 1
  for (int k = 0; k < 32; k++) mine[k] = in[k * 32 + threadIdx.x];
  __syncthreads();
  for (int k = 0; k < 32; k++) out[k * 32 + threadIdx.x] = pool[k * 32 + threadIdx.x];
}

__global__ void through_view(const float4 *in, float4 *out) {
  __shared__ __align__(16) float staged[1024];
  for (int i = threadIdx.x; i < 256; i += 128) reinterpret_cast<float4 *>(staged)[i] = in[i];
  __syncthreads();
  const float4 *wide = (const float4 *)staged;
  out[threadIdx.x] = wide[2 * threadIdx.x];
  out[threadIdx.x + 128] = wide[2 * threadIdx.x + 1];
}

#define FLOAT4(x) (reinterpret_cast<float4 *>(&(x))[0])
__global__ void through_vector_macro(float *in, float *out) {
  __shared__ __align__(16) float tile[32][32];
  for (int k = 0; k < 32; k += 4) FLOAT4(tile[threadIdx.x][k]) = FLOAT4(in[threadIdx.x * 32 + k]);
  __syncthreads();
  for (int k = 0; k < 32; k++) out[k * 32 + threadIdx.x] = tile[k][threadIdx.x];
}

__global__ void with_effects(const int *in, int *out) {
  __shared__ int tile[32][32];
  int row = 0, column = 0;
  while (row < 32) tile[row++][threadIdx.x] = in[column++ * 32 + threadIdx.x];
  __syncthreads();
  out[threadIdx.x] = tile[threadIdx.x][--column];
}

__global__ void with_atomics(const int *in, int *out) {
  __shared__ int bins[32 * 8];
  for (int i = threadIdx.x; i < 256; i += 64) bins[i] = 0;
  __syncthreads();
  atomicAdd(&bins[threadIdx.x % 32 * 8], in[threadIdx.x]);
  atomicXor(bins + threadIdx.x % 32 * 8 + 1, in[threadIdx.x + 64]);
  __syncthreads();
  for (int i = threadIdx.x; i < 256; i += 64) out[i] = bins[i];
}

__global__ void own_rows(const int *in, int *out) {
  __shared__ int rows[64][16];
  for (int k = 0; k < 16; k++) rows[threadIdx.x][k] = in[k * 64 + threadIdx.x];
  __syncthreads();
  for (int k = 0; k < 16; k++) out[k * 64 + threadIdx.x] = rows[63 - threadIdx.x][k];
}

__global__ void own_flat_rows(const int *in, int *out) {
  __shared__ int rows[64 * 8];
  for (int k = 0; k < 8; k++) rows[threadIdx.x * 8 + k] = in[k * 64 + threadIdx.x];
  __syncthreads();
  for (int k = 0; k < 8; k++) out[k * 64 + threadIdx.x] = rows[(63 - threadIdx.x) * 8 + k];
}

__global__ void double_buffer(const float *in, float *out) {
  __shared__ float stage[2][32][32];
  for (int b = 0; b < 2; b++) {
    for (int r = threadIdx.y; r < 32; r += 8) stage[b][r][threadIdx.x] = in[b * 1024 + r * 32 + threadIdx.x];
    __syncthreads();
    for (int r = threadIdx.y; r < 32; r += 8) out[b * 1024 + r * 32 + threadIdx.x] = stage[b][threadIdx.x][r];
  }
}

__global__ void small_tile(const float *in, float *out) {
  __shared__ float a[16][16], b[16][16];
  a[threadIdx.y][threadIdx.x] = in[threadIdx.y * 16 + threadIdx.x];
  b[threadIdx.x][threadIdx.y] = in[256 + threadIdx.y * 16 + threadIdx.x];
  __syncthreads();
  out[threadIdx.y * 16 + threadIdx.x] = a[threadIdx.x][threadIdx.y] - b[15 - threadIdx.x][threadIdx.y];
}

__global__ void odd_rows(const int *in, int *out) {
  __shared__ int rows[32][6];
#pragma unroll 1
  for (int k = 0; k < 6; k++) rows[threadIdx.x][k] = in[k * 32 + threadIdx.x];
  __syncthreads();
#pragma unroll 1
  for (int k = 0; k < 6; k++) out[k * 32 + threadIdx.x] = rows[31 - threadIdx.x][k];
}

template <typename T> __global__ void any_type(const T *in, T *out) {
  __shared__ T tile[32][32];
  tile[threadIdx.y][threadIdx.x] = in[threadIdx.y * 32 + threadIdx.x];
  __syncthreads();
  out[threadIdx.y * 32 + threadIdx.x] = tile[threadIdx.x][threadIdx.y];
}

__global__ void raw_bytes(const float *in, float *out) {
  extern __shared__ char memory[];
  float *cells = reinterpret_cast<float *>(memory);
  cells[threadIdx.y * 32 + threadIdx.x] = in[threadIdx.y * 32 + threadIdx.x];
  __syncthreads();
  out[threadIdx.y * 32 + threadIdx.x] = cells[threadIdx.x * 32 + threadIdx.y];
}

__device__ inline uint32_t shared_address(const void *p) { return (uint32_t)__cvta_generic_to_shared(p); }

__global__ void copy_async(const uint4 *in, uint4 *out) {
  __shared__ uint4 tile[32][8];
  for (int k = 0; k < 8; k++) __pipeline_memcpy_async(&tile[k * 4 + threadIdx.x / 8][threadIdx.x % 8], &in[k * 32 + threadIdx.x], 16);
  __pipeline_commit();
  __pipeline_wait_prior(0);
  __syncthreads();
  for (int k = 0; k < 8; k++) {
    uint4 v;
    asm volatile("ld.shared.v4.u32 {%0, %1, %2, %3}, [%4];" : "=r"(v.x), "=r"(v.y), "=r"(v.z), "=r"(v.w) : "r"(shared_address(&tile[threadIdx.x][k])));
    out[k * 32 + threadIdx.x] = v;
  }
}

__global__ void carved(const int *in, int *out) {
  extern __shared__ char arena[];
  int *left = (int *)arena, *right = left + 1024;
  left[threadIdx.x * 32] = in[threadIdx.x];
  right[threadIdx.x * 32] = in[threadIdx.x + 32];
  __syncthreads();
  out[threadIdx.x] = left[(31 - threadIdx.x) * 32] - right[(threadIdx.x ^ 1) * 32];
}
