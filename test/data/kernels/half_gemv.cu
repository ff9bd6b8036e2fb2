// A half-precision matrix times a vector, through a padded tile.
// launch: half_gemv grid=2 block=64 args=P,P,P,64
#include <cuda_fp16.h>

__global__ void half_gemv(const __half *matrix, const __half *vector, float *result, int columns) {
  __shared__ __half tile[64][34];
  __shared__ __half x[32];
  float sum = 0;
  for (int start = 0; start < columns; start += 32) {
    for (int row = threadIdx.x / 32; row < 64; row += 2)
      tile[row][threadIdx.x % 32] = matrix[(blockIdx.x * 64 + row) * columns + start + threadIdx.x % 32];
    if (threadIdx.x < 32) x[threadIdx.x] = vector[start + threadIdx.x];
    __syncthreads();
#pragma unroll
    for (int j = 0; j < 32; j++) sum += __half2float(tile[threadIdx.x][j]) * __half2float(x[j]);
    __syncthreads();
  }
  result[blockIdx.x * 64 + threadIdx.x] = sum;
}
