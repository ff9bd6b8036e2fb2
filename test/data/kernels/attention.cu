// Attention by tiles with a running softmax: one thread for each query.
// launch: attention grid=2 block=32 args=P,P,P,P,64
constexpr int ROWS = 32, DIM = 16;

__global__ void attention(const float *Q, const float *K, const float *V, float *O, int length) {
  __shared__ float q[ROWS][DIM], k[ROWS][DIM], v[ROWS][DIM], score[ROWS][ROWS + 1];
  const int t = threadIdx.x, query = blockIdx.x * ROWS + t;
  float top = -1e30f, total = 0, acc[DIM] = {};
  for (int d = 0; d < DIM; d++) q[t][d] = Q[query * DIM + d];
  for (int start = 0; start < length; start += ROWS) {
    for (int d = 0; d < DIM; d++) {
      k[t][d] = K[(start + t) * DIM + d];
      v[t][d] = V[(start + t) * DIM + d];
    }
    __syncthreads();
    float new_top = top;
    for (int j = 0; j < ROWS; j++) {
      float dot = 0;
      for (int d = 0; d < DIM; d++) dot += q[t][d] * k[j][d];
      score[t][j] = dot * 0.25f;
      new_top = fmaxf(new_top, score[t][j]);
    }
    float rescale = __expf(top - new_top);
    total *= rescale;
    for (int d = 0; d < DIM; d++) acc[d] *= rescale;
    for (int j = 0; j < ROWS; j++) {
      float p = __expf(score[t][j] - new_top);
      total += p;
      for (int d = 0; d < DIM; d++) acc[d] += p * v[j][d];
    }
    top = new_top;
    __syncthreads();
  }
  for (int d = 0; d < DIM; d++) O[query * DIM + d] = acc[d] / total;
}
