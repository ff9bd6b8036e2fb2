// The Cholesky factor of a small matrix of doubles, one row a thread.
// launch: cholesky<24> grid=2 block=32 args=P
template <int N> __global__ void cholesky(double *matrices) {
  __shared__ double a[N][N];
  double *matrix = matrices + blockIdx.x * N * N;
  const int row = threadIdx.x;
  for (int i = threadIdx.x; i < N * N; i += blockDim.x) a[i / N][i % N] = matrix[i];
  __syncthreads();
  for (int k = 0; k < N; k++) {
    double sum = 0;
    if (row >= k && row < N) {
      sum = a[row][k];
      for (int j = 0; j < k; j++) sum -= a[row][j] * a[k][j];
      if (row == k) a[k][k] = sqrt(sum);
    }
    __syncthreads();
    if (row > k && row < N) a[row][k] = sum / a[k][k];
    __syncthreads();
  }
  for (int i = threadIdx.x; i < N * N; i += blockDim.x) matrix[i] = a[i / N][i % N];
}
