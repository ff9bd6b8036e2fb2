/* Reading and costing a trace, beside `wc -w` on the same file. */
#include "bench.h"

enum { COPIES = 50, BATCH = 256 };

static void count_words(void *path) { bench_command("wc -w", *(const char **)path); }

static void cost_trace(void *path) {
  static wb_request requests[BATCH];
  static wb_cost costs[BATCH];
  const wb_arch *arch = wb_arch_find("sm_90");
  FILE *file = fopen(*(const char **)path, "rb");
  wb_trace *trace;
  if (!file || wb_trace_open(file, NULL, NULL, &trace, NULL)) bench_fail("cannot open the trace");
  for (size_t count = 1; count;)
    if (wb_trace_read(trace, requests, NULL, BATCH, &count, NULL) ||
        wb_cost_many(arch, requests, count, costs))
      bench_fail("the trace is bad");
  wb_trace_close(trace);
  fclose(file);
}

int main(void) {
  size_t count;
  const wb_request *requests = bench_measured_requests(&count);
  const char *path = bench_trace_file(requests, count, COPIES);
  double lines = (double)(count * COPIES);
  bench_heading("A line of a trace", "wc -w");
  bench_row("wb_trace_read and wb_cost_many", bench_time(cost_trace, &path) / lines,
            bench_time(count_words, &path) / lines);
  return 0;
}
