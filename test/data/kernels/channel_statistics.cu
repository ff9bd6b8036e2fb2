// Sums, peaks and counts of interleaved channels, gathered with shared atomics.
// launch: channel_statistics grid=2 block=128 args=P,P,1000
#define CHANNELS 6

__global__ void channel_statistics(const int *samples, int *statistics, int n) {
  __shared__ int sum[CHANNELS], peak[CHANNELS], count[CHANNELS], energy;
  if (threadIdx.x < CHANNELS) sum[threadIdx.x] = peak[threadIdx.x] = count[threadIdx.x] = 0;
  if (threadIdx.x == 0) energy = 0;
  __syncthreads();
  int squares = 0;
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x) {
    int channel = i % CHANNELS, sample = samples[i];
    atomicAdd(&sum[channel], sample);
    atomicMax(&peak[channel], sample);
    atomicAdd(&count[channel], 1);
    squares += sample * sample;
  }
  atomicAdd(&energy, squares);
  __syncthreads();
  if (threadIdx.x < CHANNELS) {
    atomicAdd(&statistics[threadIdx.x], sum[threadIdx.x]);
    atomicMax(&statistics[CHANNELS + threadIdx.x], peak[threadIdx.x]);
    atomicAdd(&statistics[2 * CHANNELS + threadIdx.x], count[threadIdx.x]);
  }
  if (threadIdx.x == 0) atomicAdd(&statistics[3 * CHANNELS], energy);
}
