// Layer normalisation, with a tree of Welford states.
// launch: layer_norm<128> grid=2 block=128 args=P,P,P,768
struct Moments {
  float mean, m2;
  int count;
};

__device__ Moments combine(const Moments &a, const Moments &b) {
  int count = a.count + b.count;
  float delta = b.mean - a.mean, share = (float)b.count / count;
  return {a.mean + delta * share, a.m2 + b.m2 + delta * delta * a.count * share, count};
}

template <int THREADS> __global__ void layer_norm(const float *x, const float *gamma, float *y, int n) {
  __shared__ Moments partial[THREADS];
  __shared__ float mean, scale;
  const int tid = threadIdx.x;
  Moments own = {0, 0, 0};
  for (int i = tid; i < n; i += THREADS) own = combine(own, {x[blockIdx.x * n + i], 0, 1});
  partial[tid] = own;
  __syncthreads();
  for (int stride = THREADS / 2; stride > 0; stride >>= 1) {
    if (tid < stride) partial[tid] = combine(partial[tid], partial[tid + stride]);
    __syncthreads();
  }
  if (tid == 0) {
    mean = partial[0].mean;
    scale = rsqrtf(partial[0].m2 / n + 1e-5f);
  }
  __syncthreads();
  for (int i = tid; i < n; i += THREADS) y[blockIdx.x * n + i] = (x[blockIdx.x * n + i] - mean) * scale * gamma[i];
}
