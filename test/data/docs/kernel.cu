// Stands for the reader's own kernel, where the docs name one.
// launch: transpose grid=1 block=32,8 args=P,P,32
__global__ void transpose(float *out, const float *in, int n) {
  __shared__ float tile[32][32];
  for (int y = threadIdx.y; y < 32; y += blockDim.y) tile[y][threadIdx.x] = in[y * n + threadIdx.x];
  __syncthreads();
  for (int y = threadIdx.y; y < 32; y += blockDim.y) out[y * n + threadIdx.x] = tile[threadIdx.x][y];
}
