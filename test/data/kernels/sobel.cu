// Edges of an RGB image of bytes: grey values go into a tile, and eight neighbours come out.
// launch: sobel grid=2,2 block=32,8 args=P,P,60,12
#define W 32
#define H 8

__global__ void sobel(const uchar3 *image, unsigned char *edges, int width, int height) {
  __shared__ unsigned char grey[H][W];
  int tx = threadIdx.x, ty = threadIdx.y;
  int x = blockIdx.x * (W - 2) + tx - 1, y = blockIdx.y * (H - 2) + ty - 1;
  uchar3 pixel = image[min(max(y, 0), height - 1) * width + min(max(x, 0), width - 1)];
  grey[ty][tx] = (77 * pixel.x + 150 * pixel.y + 29 * pixel.z) >> 8;
  __syncthreads();
  if (tx == 0 || ty == 0 || tx == W - 1 || ty == H - 1 || x >= width || y >= height) return;
  int gx = grey[ty - 1][tx + 1] + 2 * grey[ty][tx + 1] + grey[ty + 1][tx + 1] - grey[ty - 1][tx - 1] -
           2 * grey[ty][tx - 1] - grey[ty + 1][tx - 1];
  int gy = grey[ty + 1][tx - 1] + 2 * grey[ty + 1][tx] + grey[ty + 1][tx + 1] - grey[ty - 1][tx - 1] -
           2 * grey[ty - 1][tx] - grey[ty - 1][tx + 1];
  edges[y * width + x] = min(abs(gx) + abs(gy), 255);
}
