/* The model against requests measured on real GPUs. */
#include "support/command.h"
#include "support/suite.h"
#include "warpbank.h"

enum { MOST = 5000 };

static wb_request requests[MOST];
static wb_trace_line lines[MOST];
static wb_cost costs[MOST];

static void read_measurements(const char *path, size_t expected) {
  FILE *stream = fopen(path, "rb");
  wb_trace *trace;
  size_t count;
  ck_assert_ptr_nonnull(stream);
  ck_assert_int_eq(wb_trace_open(stream, path, NULL, &trace, NULL), WB_OK);
  ck_assert_int_eq(wb_trace_read(trace, requests, lines, MOST, &count, NULL), WB_OK);
  ck_assert_uint_eq(count, expected);
  wb_trace_close(trace);
  fclose(stream);
}

static void check_exactly(const wb_cost *cost, size_t i) {
  wb_trace_figures seen = lines[i].figures;
  ck_assert_msg(cost->wavefronts == seen.wavefronts && cost->conflicts == seen.conflicts &&
                    (seen.cycles < 0 || wb_cycles_agree(cost, seen.cycles)) &&
                    cost->wavefronts_min == cost->wavefronts && cost->evidence == WB_MEASURED,
                "request %zu: %u %u %u", i + 1, cost->wavefronts, cost->conflicts, cost->cycles);
}

static void check_loop(const wb_cost *cost, size_t i) {
  double seen = lines[i].figures.wavefronts;
  ck_assert_msg(seen >= cost->wavefronts_min && seen <= cost->wavefronts &&
                    (requests[i].width != 4 || cost->wavefronts_min == cost->wavefronts),
                "request %zu: %u to %u", i + 1, cost->wavefronts_min, cost->wavefronts);
}

/* The counters are blind to cp.async.cg, but it is never quicker than its passes. */
static void check_bypass(const wb_cost *cost, size_t i) {
  ck_assert_double_ge(lines[i].figures.cycles, 0.96 * cost->cycles - 0.2);
}

static void check_file(int path, const char *file, size_t count,
                       void (*check)(const wb_cost *, size_t)) {
  const wb_arch *arch = wb_arch_find("sm_90");
  read_measurements(file, count);
  ck_assert_int_eq(wb_cost_on_path((wb_path)path, arch, requests, count, costs), WB_OK);
  for (size_t i = 0; i < count; i++) {
    wb_cost alone = {0};
    wb_cost_on_path((wb_path)path, arch, &requests[i], 1, &alone);
    check(&costs[i], i);
    check(&alone, i);
  }
}

START_TEST(every_path_gives_the_measured_costs) {
  check_file(_i, "test/data/requests.trace", 4649, check_exactly);
  check_file(_i, "test/data/wide.trace", 125, check_exactly);
  check_file(_i, "test/data/loops.trace", 624, check_loop);
  check_file(_i, "test/data/bypass.trace", 72, check_bypass);
}
END_TEST

START_TEST(each_generation_agrees_with_its_timings) {
  outcome run = run_shell("for file in test/data/sm_*.trace; do warpbank trace --compare $file "
                          "--arch $(basename $file .trace) || exit; done");
  assert_status(run, 0);
}
END_TEST

void add_tests(TCase *tests) {
  tcase_add_loop_test(tests, every_path_gives_the_measured_costs, 0, (int)wb_path_best() + 1);
  tcase_add_test(tests, each_generation_agrees_with_its_timings);
}
