// A sparse product with 16 lanes to a row of fixed length, summed through volatile shared memory.
// launch: spmv_vector grid=3 block=128 args=P,P,P,P,21,40
__global__ void spmv_vector(const int *columns, const float *values, const float *x, float *y, int rows,
                            int row_length) {
  __shared__ volatile float partial[128 + 8];
  const int lane = threadIdx.x & 15, row = (blockIdx.x * blockDim.x + threadIdx.x) / 16;
  float sum = 0;
  if (row < rows)
    for (int j = lane; j < row_length; j += 16) sum += values[row * row_length + j] * x[columns[row * row_length + j]];
  partial[threadIdx.x] = sum;
  for (int offset = 8; offset > 0; offset /= 2) {
    __syncwarp();
    if (lane < offset) partial[threadIdx.x] += partial[threadIdx.x + offset];
  }
  if (lane == 0 && row < rows) y[row] = partial[threadIdx.x];
}
