// Softmax of one row a block: shuffles within warps, and shared memory between them.
// launch: softmax grid=3 block=256 smem=4000 args=P,P,1000
#include <float.h>

__global__ void softmax(const float *in, float *out, int columns) {
  extern __shared__ float row[];
  __shared__ float maxima[8], sums[8];
  const int warp = threadIdx.x / 32, lane = threadIdx.x % 32, warps = blockDim.x / 32;
  float top = -FLT_MAX;
  for (int i = threadIdx.x; i < columns; i += blockDim.x) {
    row[i] = in[blockIdx.x * columns + i];
    top = fmaxf(top, row[i]);
  }
  for (int offset = 16; offset > 0; offset /= 2) top = fmaxf(top, __shfl_xor_sync(0xffffffff, top, offset));
  if (lane == 0) maxima[warp] = top;
  __syncthreads();
  for (int w = 0; w < warps; w++) top = fmaxf(top, maxima[w]);
  float sum = 0;
  for (int i = threadIdx.x; i < columns; i += blockDim.x) sum += row[i] = __expf(row[i] - top);
  for (int offset = 16; offset > 0; offset /= 2) sum += __shfl_down_sync(0xffffffff, sum, offset);
  if (lane == 0) sums[warp] = sum;
  __syncthreads();
  sum = 0;
  for (int w = 0; w < 8; w++) sum += sums[w];
  for (int i = threadIdx.x; i < columns; i += blockDim.x) out[blockIdx.x * columns + i] = row[i] / sum;
}
