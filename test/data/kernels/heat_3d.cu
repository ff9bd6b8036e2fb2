// Heat flow in a cube of doubles: a block keeps one plane in shared memory and marches along z.
// launch: heat_3d grid=2,2 block=16,16 args=P,P,30,6
constexpr int TILE = 16;

__global__ void heat_3d(const double *__restrict__ in, double *__restrict__ out, int n, int depth) {
  __shared__ double plane[TILE][TILE];
  const int tx = threadIdx.x, ty = threadIdx.y;
  const int x = blockIdx.x * (TILE - 2) + tx, y = blockIdx.y * (TILE - 2) + ty;
  const bool inside = x < n && y < n;
  const bool interior = tx > 0 && tx < TILE - 1 && ty > 0 && ty < TILE - 1 && x < n - 1 && y < n - 1;
  size_t at = (size_t)y * n + x;
  double below = inside ? in[at] : 0, here = inside ? in[at + n * n] : 0;
  for (int z = 1; z < depth - 1; z++) {
    at += n * n;
    double above = inside ? in[at + n * n] : 0;
    plane[ty][tx] = here;
    __syncthreads();
    if (interior)
      out[at] = 0.4 * here + 0.1 * (plane[ty][tx - 1] + plane[ty][tx + 1] + plane[ty - 1][tx] +
                                    plane[ty + 1][tx] + below + above);
    __syncthreads();
    below = here;
    here = above;
  }
}
