// A prefix sum: each thread scans eight neighbours, and the totals go through a double buffer.
// launch: blocked_scan grid=2 block=64 args=P,P
#define THREADS 64
#define ITEMS 8

__global__ void blocked_scan(const int *in, int *out) {
  __shared__ int items[THREADS * ITEMS];
  __shared__ int totals[2][THREADS];
  const int t = threadIdx.x, base = blockIdx.x * THREADS * ITEMS;
  for (int i = 0; i < ITEMS; i++) items[i * THREADS + t] = in[base + i * THREADS + t];
  __syncthreads();
  for (int i = 1; i < ITEMS; i++) items[t * ITEMS + i] += items[t * ITEMS + i - 1];
  int from = 0;
  totals[from][t] = items[t * ITEMS + ITEMS - 1];
  __syncthreads();
  for (int offset = 1; offset < THREADS; offset *= 2) {
    if (t >= offset)
      totals[1 - from][t] = totals[from][t] + totals[from][t - offset];
    else
      totals[1 - from][t] = totals[from][t];
    from = 1 - from;
    __syncthreads();
  }
  if (t > 0)
    for (int i = 0; i < ITEMS; i++) items[t * ITEMS + i] += totals[from][t - 1];
  __syncthreads();
  for (int i = 0; i < ITEMS; i++) out[base + i * THREADS + t] = items[i * THREADS + t];
}
