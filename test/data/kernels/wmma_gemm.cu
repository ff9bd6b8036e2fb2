// A tensor-core product: four warps share a 32 x 32 tile, and write it out through shared memory.
// launch: wmma_gemm grid=2,2 block=128 args=P,P,P,64
#include <cuda_fp16.h>
#include <mma.h>
using namespace nvcuda;

__global__ void wmma_gemm(const half *A, const half *B, float *C, int n) {
  __shared__ __align__(32) half a[32][32], b[32][40];
  __shared__ __align__(32) float c[32][32];
  const int warp = threadIdx.x / 32, wy = warp / 2 * 16, wx = warp % 2 * 16;
  const int row = threadIdx.x / 4, column = threadIdx.x % 4 * 8;
  wmma::fragment<wmma::matrix_a, 16, 16, 16, half, wmma::row_major> fa;
  wmma::fragment<wmma::matrix_b, 16, 16, 16, half, wmma::row_major> fb;
  wmma::fragment<wmma::accumulator, 16, 16, 16, float> sum;
  wmma::fill_fragment(sum, 0.0f);
  for (int k = 0; k < n; k += 32) {
    *(int4 *)&a[row][column] = *(const int4 *)&A[(blockIdx.y * 32 + row) * n + k + column];
    *(int4 *)&b[row][column] = *(const int4 *)&B[(k + row) * n + blockIdx.x * 32 + column];
    __syncthreads();
    for (int step = 0; step < 32; step += 16) {
      wmma::load_matrix_sync(fa, &a[wy][step], 32);
      wmma::load_matrix_sync(fb, &b[step][wx], 40);
      wmma::mma_sync(sum, fa, fb, sum);
    }
    __syncthreads();
  }
  wmma::store_matrix_sync(&c[wy][wx], sum, 32, wmma::mem_row_major);
  __syncthreads();
  for (int i = threadIdx.x; i < 32 * 32; i += 128)
    C[(blockIdx.y * 32 + i / 32) * n + blockIdx.x * 32 + i % 32] = fmaxf(c[i / 32][i % 32], 0.0f);
}
