/* Picks the layout of a 32 by 32 tile that is written by rows and read by columns.
 *
 *   cc autotune.c $(pkg-config --cflags --libs warpbank) -o autotune && ./autotune sm_90 */
#include <inttypes.h>
#include <stdio.h>
#include <warpbank.h>

enum { PAD, MASK, PARAMETER_COUNT };
static const char *const parameters[PARAMETER_COUNT] = {"pad", "mask"};

static const wb_access accesses[] = {
    {.index = "threadIdx.y * (32 + pad) + (threadIdx.x ^ (threadIdx.y & mask))", .op = WB_STORE},
    {.index = "threadIdx.x * (32 + pad) + (threadIdx.y ^ (threadIdx.x & mask))", .op = WB_LOAD},
};

/* Tries the smallest layouts first, so that a tie goes to less memory. */
static wb_status tune(const wb_pattern *pattern, const wb_options *options, wb_error *error) {
  uint64_t best = UINT64_MAX;
  for (int32_t pad = 0; pad <= 8; pad++)
    for (int32_t mask = 0; mask < 32; mask = 2 * mask + 1) {
      const int32_t values[PARAMETER_COUNT] = {[PAD] = pad, [MASK] = mask};
      wb_tally total;
      if (wb_pattern_cost(pattern, options, values, &total, error)) return error->status;
      if (total.wavefronts >= best) continue;
      best = total.wavefronts;
      printf("pad %" PRId32 ", mask %" PRId32 ": %" PRIu64 " wavefronts\n", pad, mask, best);
    }
  return WB_OK;
}

int main(int argc, char **argv) {
  wb_options options = {.arch = wb_arch_find(argc > 1 ? argv[1] : "sm_90"), .block = {32, 32, 1}};
  if (!options.arch) {
    fputs("usage: autotune [GENERATION], such as sm_80\n", stderr);
    return 2;
  }
  wb_pattern *pattern;
  wb_error error;
  wb_status status = wb_pattern_compile(accesses, sizeof accesses / sizeof *accesses, parameters,
                                        PARAMETER_COUNT, NULL, &pattern, &error);
  if (!status) {
    status = tune(pattern, &options, &error);
    wb_pattern_free(pattern);
  }
  if (status) fprintf(stderr, "%s\n", error.message);
  return status != WB_OK;
}
