/* Random requests, shaped to reach every part of a rule: strides, crowds on a word or a bank, lanes
 * in pairs, and ragged masks. */
#include "gpu/device.h"

/* SplitMix64. */
static uint32_t draw(uint64_t *seed) {
  uint64_t x = *seed += 0x9e3779b97f4a7c15;
  x = (x ^ x >> 30) * 0xbf58476d1ce4e5b9;
  x = (x ^ x >> 27) * 0x94d049bb133111eb;
  return (uint32_t)((x ^ x >> 31) >> 32);
}

static uint32_t below(uint64_t *seed, uint32_t limit) {
  return (uint32_t)((uint64_t)draw(seed) * limit >> 32);
}

static uint32_t smaller(uint32_t a, uint32_t b) { return a < b ? a : b; }

/* Half are loads and stores, which every generation has. */
static void draw_kind(const wb_gpu *gpu, const wb_arch *arch, uint64_t *seed, wb_request *request) {
  wb_op op;
  uint32_t width;
  do {
    op = (wb_op)below(seed, below(seed, 5) ? WB_OP_COUNT : WB_STORE + 1);
    width = 1u << below(seed, WB_WIDTHS);
  } while (!(width & wb_op_widths(arch, op) & wb_op_widths(&gpu->abilities, op)) ||
           wb_kernel_obstacle(op, width));
  *request = (wb_request){.op = (uint8_t)op, .width = (uint8_t)width};
}

static uint32_t draw_mask(uint64_t *seed) {
  uint32_t bits = draw(seed), more = draw(seed), mask;
  switch (below(seed, 8)) {
  case 0: mask = bits; break;
  case 1: mask = bits & more; break;
  case 2: mask = UINT32_MAX >> bits % 32 << more % 32; break;
  case 3: mask = bits % 16 * 0x11111111; break;
  default: mask = UINT32_MAX;
  }
  return mask ? mask : 1u << more % 32;
}

/* Element indexes, which the caller wraps into the memory. */
static void draw_indexes(uint64_t *seed, uint32_t index[32]) {
  uint32_t stride = below(seed, 2) ? 1u << below(seed, 8) : below(seed, 67);
  uint32_t spread = 1 + below(seed, 2u << below(seed, 16)), columns = 1u << below(seed, 6);
  uint32_t form = below(seed, 5);
  for (uint32_t lane = 0; lane < 32; lane++) {
    uint32_t row = lane / columns, column = lane % columns;
    switch (form) {
    case 0: index[lane] = lane * stride; break;
    case 1: index[lane] = row * stride + column * (spread % 3); break;
    case 2: index[lane] = column * stride + (row ^ column % spread); break;
    case 3: index[lane] = below(seed, columns) * stride; break;
    default: index[lane] = below(seed, spread);
    }
  }
}

/* Now and then one lane is left out of the pairs, which is enough to undo them. */
static void pair_lanes(uint64_t *seed, uint32_t index[32]) {
  uint32_t distance = 1 + below(seed, 4), odd_one = below(seed, 128);
  for (uint32_t lane = 0; lane < 32; lane++)
    if (lane > (lane ^ distance) && lane != odd_one) index[lane] = index[lane ^ distance];
}

static void place(const wb_gpu *gpu, const wb_arch *arch, uint64_t *seed, wb_request *request) {
  bool constant = request->op == WB_LOAD_CONSTANT;
  uint32_t memory =
      constant ? smaller(arch->constant_bytes, gpu->abilities.constant_bytes)
               : smaller(arch->shared_bytes_per_block, gpu->abilities.shared_bytes_per_block);
  uint32_t window = constant ? smaller(memory, WB_CONSTANT_CACHE) : memory;
  uint32_t first = below(seed, memory / window) * window, elements = window / request->width;
  uint32_t start = below(seed, elements);
  if (below(seed, 2)) start -= start % 128;
  for (uint32_t lane = 0; lane < 32; lane++)
    request->address[lane] = first + (start + request->address[lane]) % elements * request->width;
}

void wb_gpu_random_request(const wb_gpu *gpu, const wb_arch *arch, uint64_t *seed,
                           wb_request *request) {
  draw_kind(gpu, arch, seed, request);
  request->mask = wb_matrix_lanes((wb_op)request->op) ? UINT32_MAX : draw_mask(seed);
  draw_indexes(seed, request->address);
  if (!below(seed, 4)) pair_lanes(seed, request->address);
  place(gpu, arch, seed, request);
}
