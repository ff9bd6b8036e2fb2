// Two stages of asynchronous copies, under a filter that reads its neighbours.
// launch: smooth_batches grid=2 block=128 args=P,P,5
#include <cuda_pipeline.h>

__global__ void smooth_batches(const float *in, float *out, int batches) {
  __shared__ __align__(16) float stage[2][256];
  const int t = threadIdx.x;
  in += blockIdx.x * batches * 256;
  __pipeline_memcpy_async(&stage[0][2 * t], &in[2 * t], 2 * sizeof(float));
  __pipeline_commit();
  for (int batch = 0; batch < batches; batch++) {
    if (batch + 1 < batches)
      __pipeline_memcpy_async(&stage[(batch + 1) % 2][2 * t], &in[(batch + 1) * 256 + 2 * t], 2 * sizeof(float));
    __pipeline_commit();
    __pipeline_wait_prior(1);
    __syncthreads();
    const float *now = stage[batch % 2];
    out[(blockIdx.x * batches + batch) * 128 + t] = now[2 * t] + 2 * now[2 * t + 1] + now[(2 * t + 2) % 256];
    __syncthreads();
  }
}
