// Sequence alignment: a tile of scores is filled one anti-diagonal at a time.
// launch: align_tile grid=2 block=16 args=P,P,33,10
#define SIDE 16

__global__ void align_tile(const int *similarity, int *scores, int columns, int penalty) {
  __shared__ int score[SIDE + 1][SIDE + 1];
  __shared__ int gain[SIDE][SIDE];
  const int t = threadIdx.x, corner = blockIdx.x * SIDE;
  for (int row = 0; row < SIDE; row++) gain[row][t] = similarity[(row + 1) * columns + corner + t + 1];
  if (t == 0) score[0][0] = scores[corner];
  score[t + 1][0] = scores[(t + 1) * columns + corner];
  score[0][t + 1] = scores[corner + t + 1];
  __syncthreads();
  for (int diagonal = 0; diagonal < 2 * SIDE - 1; diagonal++) {
    int x = t + 1, y = diagonal - t + 1;
    if (y >= 1 && y <= SIDE)
      score[y][x] = max(score[y - 1][x - 1] + gain[y - 1][x - 1], max(score[y][x - 1], score[y - 1][x]) - penalty);
    __syncthreads();
  }
  for (int row = 0; row < SIDE; row++) scores[(row + 1) * columns + corner + t + 1] = score[row + 1][t + 1];
}
