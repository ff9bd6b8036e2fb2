/* From requests to steady figures: each different request is run again until its spans repeat. */
#include "gpu/device.h"

#include <stdlib.h>
#include <string.h>

/* A row is the longest turn of any generation's banks. */
enum { ROW_BYTES = 256, AGREEING_RUNS = 3, MOST_ROUNDS = 24 };
enum { SPAN_REQUESTS = WB_KERNEL_WARPS * WB_REPEATS };

/* A request, moved down to the first row and with 0 for each idle lane. */
typedef struct shape {
  struct {
    uint32_t kind, mask, address[32];
  } key;
  size_t index;
} shape;

/* A request's spans so far, shortest first. */
typedef struct trial {
  size_t index;
  uint32_t once[MOST_ROUNDS], twice[MOST_ROUNDS];
} trial;

/* Requests of one operation and width, as the kernel takes them. */
typedef struct batch {
  uint32_t count;
  wb_request requests[WB_LAUNCH_REQUESTS];
  wb_spans spans[WB_LAUNCH_REQUESTS];
  trial trials[WB_LAUNCH_REQUESTS];
} batch;

static uint32_t lanes_of(const wb_request *request) {
  uint32_t matrix = wb_matrix_lanes((wb_op)request->op);
  return matrix ? request->mask & matrix : request->mask;
}

static uint32_t lowest_address(const wb_request *request) {
  uint32_t lowest = UINT32_MAX, lanes = lanes_of(request);
  for (uint32_t lane = 0; lane < 32; lane++)
    if (lanes >> lane & 1 && request->address[lane] < lowest) lowest = request->address[lane];
  return lowest;
}

static bool fits_constant_cache(const wb_request *request) {
  uint32_t first = lowest_address(request) / WB_CONSTANT_LINE * WB_CONSTANT_LINE;
  for (uint32_t lane = 0; lane < 32; lane++)
    if (request->mask >> lane & 1 && request->address[lane] - first >= WB_CONSTANT_CACHE)
      return false;
  return true;
}

static const char *obstacle_to(const wb_gpu *gpu, const wb_request *request) {
  wb_op op = (wb_op)request->op;
  if (!(wb_op_widths(&gpu->abilities, op) & request->width)) return "this GPU lacks the operation";
  if (wb_request_check(&gpu->abilities, request, NULL))
    return "an address is not valid on this GPU";
  if (!lanes_of(request)) return "no lane is active";
  if (wb_matrix_lanes(op) & ~request->mask) return "a matrix instruction needs the whole warp";
  if (op == WB_LOAD_CONSTANT && !fits_constant_cache(request))
    return "misses in the constant cache may set its time";
  return wb_kernel_obstacle(op, request->width);
}

static shape shape_of(const wb_request *request, size_t index) {
  shape found = {{(uint32_t)request->op << 8 | request->width, lanes_of(request), {0}}, index};
  uint32_t row = lowest_address(request) / ROW_BYTES * ROW_BYTES;
  for (uint32_t lane = 0; lane < 32; lane++)
    if (found.key.mask >> lane & 1) found.key.address[lane] = request->address[lane] - row;
  return found;
}

static int compare_shapes(const void *first, const void *second) {
  const shape *a = first, *b = second;
  return memcmp(&a->key, &b->key, sizeof a->key);
}

/* All lanes run a matrix instruction, and on sm_75 even the unused addresses must be valid. */
static void add_to_batch(batch *batch, const wb_request *request, size_t index) {
  wb_request *copy = &batch->requests[batch->count];
  *copy = *request;
  for (uint32_t lane = 0, lanes = lanes_of(request); lane < 32; lane++)
    if (!(lanes >> lane & 1)) copy->address[lane] = 0;
  if (wb_matrix_lanes((wb_op)request->op)) copy->mask = UINT32_MAX;
  batch->trials[batch->count++].index = index;
}

/* A quarter of what a comparison allows. */
static double jitter(double cycles) { return 0.01 * cycles + 0.05 * SPAN_REQUESTS; }

/* Adds the latest of `count` runs, and returns the shortest length that enough of them agree on, or
 * 0. Other work only lengthens a span, so runs far above the shortest do not count. */
static double steady_length(uint32_t *runs, int count, uint32_t latest) {
  int at = count - 1;
  for (; at > 0 && runs[at - 1] > latest; at--) runs[at] = runs[at - 1];
  runs[at] = latest;
  for (int i = 0; i + AGREEING_RUNS <= count && runs[i] <= 1.5 * runs[0]; i++)
    if (runs[i + AGREEING_RUNS - 1] - runs[i] <= jitter(runs[i])) return runs[i + 1];
  return 0;
}

/* Undisturbed, the long span is twice the short one, less their common overhead. */
static bool fit_together(double once, double twice) {
  return once > 0 && twice >= 1.5 * once && twice <= 2 * once + 4 * jitter(once);
}

/* Takes the round's spans, and keeps in the batch only the requests that need another. */
static void settle(batch *batch, int round, wb_gpu_timing *timings) {
  uint32_t kept = 0;
  for (uint32_t i = 0; i < batch->count; i++) {
    trial *trial = &batch->trials[i];
    double once = steady_length(trial->once, round, batch->spans[i].once);
    double twice = steady_length(trial->twice, round, batch->spans[i].twice);
    if (fit_together(once, twice)) {
      timings[trial->index].cycles = (twice - once) / SPAN_REQUESTS;
    } else if (round == MOST_ROUNDS) {
      timings[trial->index].unsteady = true;
    } else {
      batch->requests[kept] = batch->requests[i];
      batch->trials[kept++] = *trial;
    }
  }
  batch->count = kept;
}

static bool empty_batch(wb_gpu *gpu, batch *batch, wb_gpu_timing *timings) {
  for (int round = 1; batch->count; round++) {
    if (!wb_gpu_launch(gpu, batch->requests, batch->count, batch->spans)) return false;
    settle(batch, round, timings);
  }
  return true;
}

/* The shapes are sorted. The first of each run is timed at its own addresses. */
static void time_shapes(wb_gpu *gpu, const wb_request *requests, const shape *shapes, size_t count,
                        batch *batch, wb_gpu_timing *timings) {
  batch->count = 0;
  for (const shape *at = shapes; at < shapes + count; at++) {
    if (at > shapes && !compare_shapes(at, at - 1)) continue;
    bool full = batch->count == gpu->capacity || (at > shapes && at->key.kind != at[-1].key.kind);
    if (full && !empty_batch(gpu, batch, timings)) return;
    add_to_batch(batch, &requests[at->index], at->index);
  }
  if (!empty_batch(gpu, batch, timings)) return;
  for (size_t i = 1; i < count; i++)
    if (!compare_shapes(&shapes[i], &shapes[i - 1]))
      timings[shapes[i].index] = timings[shapes[i - 1].index];
}

static size_t list_shapes(const wb_gpu *gpu, const wb_request *requests, size_t count,
                          shape *shapes, wb_gpu_timing *timings) {
  size_t listed = 0;
  for (size_t i = 0; i < count; i++) {
    timings[i] = (wb_gpu_timing){.cycles = -1, .obstacle = obstacle_to(gpu, &requests[i])};
    if (!timings[i].obstacle) shapes[listed++] = shape_of(&requests[i], i);
  }
  qsort(shapes, listed, sizeof *shapes, compare_shapes);
  return listed;
}

wb_status wb_gpu_time(wb_gpu *gpu, const wb_request *requests, size_t count, wb_gpu_timing *timings,
                      wb_error *error) {
  if (!count) return WB_OK;
  shape *shapes = wb_gpu_allocate(gpu, count, sizeof *shapes);
  batch *batch = shapes ? wb_gpu_allocate(gpu, 1, sizeof *batch) : NULL;
  if (batch)
    time_shapes(gpu, requests, shapes, list_shapes(gpu, requests, count, shapes, timings), batch,
                timings);
  wb_gpu_release(gpu, batch, 1, sizeof *batch);
  wb_gpu_release(gpu, shapes, count, sizeof *shapes);
  return wb_driver_report(&gpu->driver, error);
}
