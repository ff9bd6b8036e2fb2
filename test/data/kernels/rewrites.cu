// One kernel for each thing that the compiler does to an access and that depends on the launch.
// launch: guessed_rows grid=1 block=64 args=P,P,23
// launch: guessed_nested grid=1 block=64 args=P,P,23
// launch: guessed_ragged grid=1 block=64 args=P,P,23
// launch: invariant_load grid=1 block=64 args=P,P,23
// launch: invariant_update grid=1 block=64 args=P,P,23
// launch: sunk_load grid=1 block=64 args=P,P,23
// launch: chosen_load grid=1 block=64 args=P,P,23
// launch: guarded_tile grid=1 block=64 args=P,P,23
// launch: one_word_add grid=1 block=64 args=P,P,23
// launch: one_word_ticket grid=1 block=64 args=P,P,23
// launch: one_word_prefix grid=1 block=64 args=P,P,23
// launch: one_word_max grid=1 block=64 args=P,P,23
#define BEGIN(T)                 \
  __shared__ T s[1024];          \
  const int t = threadIdx.x;     \
  T r = 0;                       \
  s[t * n % 1024] = in[t];       \
  __syncthreads()

__global__ void guessed_rows(const float *in, float *out, int n) {
  BEGIN(float);
  for (int i = 0; i < n; i++) r += s[t / 32 * 32 + i] * s[i * 32 + t % 32];
  out[t] = r;
}

__global__ void guessed_nested(const float *in, float *out, int n) {
  BEGIN(float);
  for (int k = 0; k < n; k++) {
    for (int i = 0; i < k; i++) r += s[i];
    __syncthreads();
  }
  out[t] = r;
}

__global__ void guessed_ragged(const float *in, float *out, int n) {
  BEGIN(float);
  for (int i = t; i < n * 11; i += 64) r += s[i];
  out[t] = r;
}

__global__ void invariant_load(const float *in, float *out, int n) {
  BEGIN(float);
  for (int i = 0; i < n; i++) out[i * 64 + t + 64] = s[2 * t] * in[i];
  out[t] = r;
}

__global__ void invariant_update(const float *in, float *out, int n) {
  BEGIN(float);
  for (int i = 0; i < n; i++) s[2 * t] += in[i];
  __syncthreads();
  r = s[t];
  out[t] = r;
}

__global__ void sunk_load(const float *in, float *out, int n) {
  BEGIN(float);
  float v = s[t * 2];
  if (t < n) out[t + 64] = v;
  out[t] = r;
}

__global__ void chosen_load(const float *in, float *out, int n) {
  BEGIN(float);
  r = t < n ? s[t] : s[2 * t];
  out[t] = r;
}

__global__ void guarded_tile(const float *in, float *out, int n) {
  BEGIN(float);
  for (int i = 0; i < n; i += 8) {
    if (t + i < n) s[t] = in[t + i];
    else s[t] = 0;
    __syncthreads();
    r += s[63 - t];
    __syncthreads();
  }
  out[t] = r;
}

__global__ void one_word_add(const int *in, int *out, int n) {
  BEGIN(int);
  atomicAdd(&s[0], t * n);
  __syncthreads();
  r = s[t];
  out[t] = r;
}

__global__ void one_word_ticket(const int *in, int *out, int n) {
  BEGIN(int);
  if (t % 3) r = atomicAdd(&s[1], 1);
  out[t] = r;
}

__global__ void one_word_prefix(const int *in, int *out, int n) {
  BEGIN(int);
  if (t < n + 32) r = atomicAdd(&s[2], t);
  out[t] = r;
}

__global__ void one_word_max(const int *in, int *out, int n) {
  BEGIN(int);
  atomicMax(&s[0], t * n);
  r = atomicMax(&s[1], t * n);
  atomicExch(&s[2], t);
  out[t] = r;
}
