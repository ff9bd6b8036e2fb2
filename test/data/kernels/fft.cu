// A 256-point radix-2 transform in place, after a bit-reversed load.
// launch: fft256 grid=2 block=128 args=P
__device__ inline float2 cmul(float2 a, float2 b) {
  return make_float2(a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x);
}

__global__ void fft256(float2 *signal) {
  const int N = 256;
  __shared__ float2 x[N];
  signal += blockIdx.x * N;
  for (int i = threadIdx.x; i < N; i += blockDim.x) x[__brev(i) >> 24] = signal[i];
  __syncthreads();
  for (int half_size = 1; half_size < N; half_size *= 2) {
    int k = threadIdx.x % half_size, i = threadIdx.x / half_size * 2 * half_size + k;
    float2 w;
    __sincosf(-3.14159265f * k / half_size, &w.y, &w.x);
    float2 even = x[i], odd = cmul(w, x[i + half_size]);
    x[i] = make_float2(even.x + odd.x, even.y + odd.y);
    x[i + half_size] = make_float2(even.x - odd.x, even.y - odd.y);
    __syncthreads();
  }
  for (int i = threadIdx.x; i < N; i += blockDim.x) signal[i] = x[i];
}
