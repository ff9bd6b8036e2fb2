// Batcher's odd-even merge sort of 64-bit keys.
// launch: odd_even_merge grid=1 block=64 args=P,128
typedef unsigned long long Key;

__device__ __forceinline__ void compare(Key *keys, unsigned i, unsigned j) {
  Key a = keys[i], b = keys[j];
  keys[i] = a < b ? a : b;
  keys[j] = a < b ? b : a;
}

__global__ void odd_even_merge(Key *data, unsigned n) {
  __shared__ Key keys[128];
  keys[threadIdx.x] = data[threadIdx.x];
  keys[threadIdx.x + n / 2] = data[threadIdx.x + n / 2];
  for (unsigned size = 2; size <= n; size *= 2) {
    unsigned offset = threadIdx.x & (size / 2 - 1);
    for (unsigned stride = size / 2; stride > 0; stride /= 2) {
      __syncthreads();
      unsigned at = 2 * threadIdx.x - (threadIdx.x & (stride - 1));
      if (stride == size / 2)
        compare(keys, at, at + stride);
      else if (offset >= stride)
        compare(keys, at - stride, at);
    }
  }
  __syncthreads();
  data[threadIdx.x] = keys[threadIdx.x];
  data[threadIdx.x + n / 2] = keys[threadIdx.x + n / 2];
}
