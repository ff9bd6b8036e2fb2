// An 8 x 8 cosine transform, with its basis and quantiser in constant tables.
// launch: dct8x8 grid=2,2 block=8,8 args=P,P,16
__constant__ float basis[64];
__constant__ short quantiser[64];

__global__ void dct8x8(const float *image, float *coefficients, int stride) {
  __shared__ float block[64], rows[64];
  const int tx = threadIdx.x, ty = threadIdx.y;
  const int at = (blockIdx.y * 8 + ty) * stride + blockIdx.x * 8 + tx;
  block[ty * 8 + tx] = image[at];
  __syncthreads();
  float sum = 0;
  for (int i = 0; i < 8; i++) sum += basis[i * 8 + ty] * block[i * 8 + tx];
  rows[ty * 8 + tx] = sum;
  __syncthreads();
  sum = 0;
  for (int i = 0; i < 8; i++) sum += rows[ty * 8 + i] * basis[i * 8 + tx];
  coefficients[at] = rintf(sum / quantiser[ty * 8 + tx]);
}
