// Cyclic reduction of one tridiagonal system a block.
// launch: cyclic_reduction grid=2 block=64 smem=2560 args=P,P,P,P,P,128
__global__ void cyclic_reduction(const float *lower, const float *diagonal, const float *upper, const float *right,
                                 float *solution, int n) {
  extern __shared__ float memory[];
  float *a = memory, *b = a + n, *c = b + n, *d = c + n, *x = d + n;
  const int t = threadIdx.x;
  for (int i = t; i < n; i += blockDim.x) {
    a[i] = lower[blockIdx.x * n + i];
    b[i] = diagonal[blockIdx.x * n + i];
    c[i] = upper[blockIdx.x * n + i];
    d[i] = right[blockIdx.x * n + i];
  }
  int stride = 1;
  for (int active = n / 2; active > 1; active /= 2) {
    __syncthreads();
    if (t < active) {
      int i = 2 * stride * (t + 1) - 1, before = i - stride, after = min(i + stride, n - 1);
      float k1 = a[i] / b[before], k2 = c[i] / b[after];
      b[i] -= c[before] * k1 + a[after] * k2;
      d[i] -= d[before] * k1 + d[after] * k2;
      a[i] = -a[before] * k1;
      c[i] = -c[after] * k2;
    }
    stride *= 2;
  }
  __syncthreads();
  if (t == 0) {
    int i = stride - 1, j = n - 1;
    float determinant = b[i] * b[j] - c[i] * a[j];
    x[i] = (b[j] * d[i] - c[i] * d[j]) / determinant;
    x[j] = (b[i] * d[j] - a[j] * d[i]) / determinant;
  }
  for (int active = 2; active < n; active *= 2) {
    stride /= 2;
    __syncthreads();
    if (t < active) {
      int i = 2 * stride * t + stride - 1;
      float known = t == 0 ? 0 : a[i] * x[i - stride];
      x[i] = (d[i] - known - c[i] * x[i + stride]) / b[i];
    }
  }
  __syncthreads();
  for (int i = t; i < n; i += blockDim.x) solution[blockIdx.x * n + i] = x[i];
}
