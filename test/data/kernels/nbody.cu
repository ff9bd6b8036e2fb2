// All-pairs gravity, a tile of three-float positions at a time.
// launch: body_force grid=2 block=64 args=P,P,0.01,128
#define BLOCK 64

__global__ void body_force(const float4 *position, float4 *velocity, float dt, int n) {
  __shared__ float3 others[BLOCK];
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  float4 me = position[i];
  float fx = 0, fy = 0, fz = 0;
  for (int tile = 0; tile < n / BLOCK; tile++) {
    float4 p = position[tile * BLOCK + threadIdx.x];
    others[threadIdx.x] = make_float3(p.x, p.y, p.z);
    __syncthreads();
#pragma unroll 8
    for (int j = 0; j < BLOCK; j++) {
      float dx = others[j].x - me.x, dy = others[j].y - me.y, dz = others[j].z - me.z;
      float inverse = rsqrtf(dx * dx + dy * dy + dz * dz + 1e-9f);
      float cube = inverse * inverse * inverse;
      fx += dx * cube;
      fy += dy * cube;
      fz += dz * cube;
    }
    __syncthreads();
  }
  velocity[i].x += dt * fx;
  velocity[i].y += dt * fy;
  velocity[i].z += dt * fz;
}
