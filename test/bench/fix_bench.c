/* The search for a layout, from the expressions' text to the choices. */
#include "bench.h"

#include <stdio.h>

typedef struct tile {
  const char *name;
  wb_access accesses[2];
  wb_options options;
} tile;

static const wb_loop EIGHT = {"k", "0", "7"};

static void find_layouts(void *data) {
  const tile *job = data;
  wb_pattern *pattern;
  wb_result *result;
  wb_fix *fix;
  wb_error error;
  if (wb_pattern_compile(job->accesses, 2, NULL, 0, NULL, &pattern, &error) ||
      wb_pattern_analyze(pattern, &job->options, NULL, &result, &error) ||
      wb_fix_find(result, NULL, NULL, &fix, &error))
    bench_fail(error.message);
  if (fix->outcome != WB_FIX_FOUND || fix->arrays[0].choices[0].after.conflicts)
    bench_fail("the search left conflicts");
  wb_fix_free(fix);
  wb_result_free(result);
  wb_pattern_free(pattern);
}

int main(void) {
  tile tiles[] = {{"128 x 64 halves: 16-byte stores, ldmatrix",
                   {{"(k * 128 + tid) * 8", NULL, WB_STORE, 16, 2, &EIGHT, 1, NULL, 0},
                    {"(warp * 32 + k / 4 * 16 + lane % 16) * 64 + (k % 4 * 2 + lane / 16) * 8",
                     NULL, WB_LDMATRIX_X4, 16, 2, &EIGHT, 1, NULL, 0}},
                   {.block = {.x = 128}, .keep_requests = true}},
                  {"32 x 32 floats: rows and columns",
                   {{.index = "tid", .op = WB_STORE}, {.index = "lane * 32 + warp"}},
                   {.block = {.x = 1024}, .keep_requests = true}}};
  puts("\nA joint search, with compiling and analysing, in microseconds");
  for (size_t i = 0; i < sizeof tiles / sizeof *tiles; i++)
    printf("  %-50s %8.0f\n", tiles[i].name, bench_time(find_layouts, &tiles[i]) / 1000);
  return 0;
}
