/* The model against requests measured on an H200. */
#include "support/suite.h"
#include "warpbank.h"

enum { MEASURED = 4649 };

static wb_request requests[MEASURED + 1];
static wb_trace_line lines[MEASURED + 1];
static wb_cost costs[MEASURED];

static void read_measurements(void) {
  FILE *stream = fopen("test/data/requests.trace", "rb");
  wb_trace *trace;
  size_t count;
  ck_assert_ptr_nonnull(stream);
  ck_assert_int_eq(wb_trace_open(stream, "requests.trace", NULL, &trace, NULL), WB_OK);
  ck_assert_int_eq(wb_trace_read(trace, requests, lines, MEASURED + 1, &count, NULL), WB_OK);
  ck_assert_uint_eq(count, MEASURED);
  wb_trace_close(trace);
  fclose(stream);
}

static void check_against_measurements(void) {
  for (size_t i = 0; i < MEASURED; i++) {
    wb_trace_figures seen = lines[i].figures;
    wb_cost cost = costs[i];
    double gap = seen.cycles > cost.cycles ? seen.cycles - cost.cycles : cost.cycles - seen.cycles;
    ck_assert_msg(cost.wavefronts == seen.wavefronts && cost.conflicts == seen.conflicts &&
                      (seen.cycles < 0 || gap <= 0.04 * cost.cycles + 0.2) &&
                      cost.wavefronts_min == cost.wavefronts && cost.evidence == WB_MEASURED,
                  "line %zu: %u %u %u", i + 1, cost.wavefronts, cost.conflicts, cost.cycles);
  }
}

START_TEST(every_path_gives_the_measured_costs) {
  const wb_arch *arch = wb_arch_find("H200");
  read_measurements();
  ck_assert_int_eq(wb_cost_on_path((wb_path)_i, arch, requests, MEASURED, costs), WB_OK);
  check_against_measurements();
  for (size_t i = 0; i < MEASURED; i++) {
    costs[i] = (wb_cost){0};
    wb_cost_on_path((wb_path)_i, arch, &requests[i], 1, &costs[i]);
  }
  check_against_measurements();
}
END_TEST

void add_tests(TCase *tests) {
  tcase_add_loop_test(tests, every_path_gives_the_measured_costs, 0, (int)wb_path_best() + 1);
}
