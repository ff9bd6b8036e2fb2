// A 5 x 5 convolution with its mask in constant memory.
// launch: convolve grid=2,2 block=16,16 args=P,P,30,30
#define MASK 5
#define TILE 16
#define SPAN (TILE + MASK - 1)

__constant__ float weights[MASK][MASK];

__global__ void convolve(const float *image, float *result, int width, int height) {
  __shared__ float tile[SPAN][SPAN];
  int left = blockIdx.x * TILE - MASK / 2, top = blockIdx.y * TILE - MASK / 2;
  for (int i = threadIdx.y * TILE + threadIdx.x; i < SPAN * SPAN; i += TILE * TILE) {
    int x = left + i % SPAN, y = top + i / SPAN;
    tile[i / SPAN][i % SPAN] = x >= 0 && x < width && y >= 0 && y < height ? image[y * width + x] : 0.0f;
  }
  __syncthreads();
  int x = blockIdx.x * TILE + threadIdx.x, y = blockIdx.y * TILE + threadIdx.y;
  if (x >= width || y >= height) return;
  float sum = 0.0f;
  for (int i = 0; i < MASK; i++)
    for (int j = 0; j < MASK; j++) sum += weights[i][j] * tile[threadIdx.y + i][threadIdx.x + j];
  result[y * width + x] = sum;
}
