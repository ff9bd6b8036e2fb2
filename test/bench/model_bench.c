/* The cost of a request: on each path, in small batches, and for every kind of request. */
#include "bench.h"

#include "base/bits.h"
#include "model/bounds.h"

#include <string.h>

enum { COUNT = 2048 };

static wb_request requests[8192];

/* Addresses below `span`; lanes active at random if `partial`. */
static void make_random(wb_op op, uint32_t width, uint32_t span, bool partial) {
  for (size_t i = 0; i < COUNT; i++) {
    requests[i] = (wb_request){.mask = 0, .op = (uint8_t)op, .width = (uint8_t)width};
    for (uint32_t lane = 0; lane < 32; lane++) {
      requests[i].address[lane] = bench_random_below(span / width) * width;
      requests[i].mask |= (partial ? bench_random_below(2) : 1) << lane;
    }
  }
}

static void time_paths(const char *title, size_t count) {
  static const size_t batches[] = {1, 8, 64};
  const wb_arch *arch = wb_arch_find("sm_90");
  double baseline = bench_baseline(arch, requests, count);
  char name[64];
  bench_heading(title, bench_baseline_name());
  for (wb_path path = WB_PATH_PORTABLE; path <= wb_path_best(); path++) {
    snprintf(name, sizeof name, "wb_cost_many, %s", wb_path_name(path));
    bench_row(name, bench_path(path, arch, requests, count, count), baseline);
  }
  for (size_t i = 0; i < sizeof batches / sizeof *batches; i++) {
    snprintf(name, sizeof name, i ? "wb_cost_many, %s, %zu a call" : "wb_cost_one, %s",
             wb_path_name(wb_path_best()), batches[i]);
    bench_row(name, bench_path(wb_path_best(), arch, requests, count, batches[i]), baseline);
  }
}

static void shuffle(size_t count) {
  for (uint32_t i = 1; i < count; i++) {
    uint32_t other = bench_random_below(i + 1);
    wb_request moved = requests[i];
    requests[i] = requests[other];
    requests[other] = moved;
  }
}

/* Rows, broadcasts, padded and plain columns, as kernels make them. */
static void make_regular(void) {
  static const uint32_t strides[] = {1, 1, 1, 0, 2, 33, 32};
  for (size_t i = 0; i < COUNT; i++) {
    uint32_t width = i % 4 == 3 ? 16 : 4, base = bench_random_below(1024);
    requests[i] =
        (wb_request){.mask = UINT32_MAX, .op = i % 3 ? WB_LOAD : WB_STORE, .width = (uint8_t)width};
    for (uint32_t lane = 0; lane < 32; lane++)
      requests[i].address[lane] = (base + lane * strides[i % 7]) * width;
  }
}

static void count_bytes(void *total) {
  for (size_t i = 0; i < COUNT; i++) *(uint32_t *)total += wb_bytes_wanted(&requests[i]);
}

typedef struct worst_row {
  char name[64];
  double time, baseline;
} worst_row;

static void time_kind(const wb_arch *arch, wb_op op, uint32_t width, worst_row *worst) {
  static const struct {
    uint32_t span;
    bool partial;
  } shapes[] = {{16384, false}, {16384, true}, {256, false}};
  static double baselines[17][3][33]; /* the peer's time depends on the addresses alone */
  for (size_t i = 0; i < sizeof shapes / sizeof *shapes; i++) {
    make_random(op, width, shapes[i].span, shapes[i].partial);
    double *baseline = &baselines[width][i][wb_popcount(wb_op_lanes(op))];
    if (*baseline == 0 || strcmp(bench_baseline_name(), "peer"))
      *baseline = bench_baseline(arch, requests, COUNT);
    double time = bench_path(wb_path_best(), arch, requests, COUNT, COUNT);
    if (worst->time > 0 && *baseline / time > worst->baseline / worst->time) continue;
    *worst = (worst_row){.time = time, .baseline = *baseline};
    snprintf(worst->name, sizeof worst->name, "%s: %s %u, %s lanes in %u bytes", arch->name,
             wb_op_name(op), width, shapes[i].partial ? "some" : "all", shapes[i].span);
  }
}

static void time_generation(const char *name) {
  const wb_arch *arch = wb_arch_find(name);
  worst_row worst = {0};
  for (wb_op op = WB_LOAD; op < WB_OP_COUNT; op++)
    for (uint32_t width = 1; width <= 16; width *= 2)
      if (wb_op_widths(arch, op) & width) time_kind(arch, op, width, &worst);
  bench_row(worst.name, worst.time, worst.baseline);
}

int main(void) {
  static const char *const rules[] = {"sm_13", "sm_20", "sm_35", "sm_35:8", "sm_90"};
  make_random(WB_LOAD, 4, 48 * 1024, false);
  time_paths("4-byte loads at random addresses", COUNT);
  size_t count;
  const wb_request *measured = bench_measured_requests(&count);
  memcpy(requests, measured, count * sizeof *requests);
  time_paths("The mix in requests.trace", count);
  shuffle(count);
  time_paths("The same, shuffled", count);
  make_regular();
  time_paths("Rows, broadcasts and columns", COUNT);
  uint32_t total = 0;
  bench_row("their distinct bytes", bench_time(count_bytes, &total) / COUNT,
            bench_baseline(wb_arch_find("sm_90"), requests, COUNT));
  bench_heading("wb_cost_many, the worst kind of request of each rule", bench_baseline_name());
  for (size_t i = 0; i < sizeof rules / sizeof *rules; i++) time_generation(rules[i]);
  return 0;
}
