/* Every profiled launch, under default settings, from its source and from its PTX. */
#include "support/suite.h"

#include <warpbank.h>

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_ROWS = 256, MOST_ARGUMENTS = 16 };

typedef struct row {
  const char *directory;
  char file[128], kernel[128], grid[32], block[32], shared[16], arguments[128], counts[256];
} row;

static row rows[MOST_ROWS];
static int row_count;

static char *take(char *field, size_t size, char *line) {
  size_t length = strcspn(line, "\t");
  snprintf(field, size, "%.*s", (int)length, line);
  return line + length + (line[length] != '\0');
}

static void read_rows(const char *table, const char *directory) {
  FILE *file = fopen(table, "r");
  char line[1024];
  if (!file || !fgets(line, sizeof line, file)) abort();
  while (fgets(line, sizeof line, file)) {
    if (row_count == MOST_ROWS) abort();
    row *r = &rows[row_count++];
    char *rest = take(r->kernel, sizeof r->kernel, take(r->file, sizeof r->file, line));
    rest = take(r->block, sizeof r->block, take(r->grid, sizeof r->grid, rest));
    rest = take(r->arguments, sizeof r->arguments, take(r->shared, sizeof r->shared, rest));
    snprintf(r->counts, sizeof r->counts, "%.*s", (int)(strrchr(rest, '\t') - rest), rest);
    r->directory = directory;
  }
  fclose(file);
}

static wb_dim3 shape(char *text) {
  uint32_t size[3] = {0};
  for (int i = 0; i < 3 && *text; i++) size[i] = (uint32_t)strtoul(text + (i > 0), &text, 10);
  return (wb_dim3){size[0], size[1], size[2]};
}

/* The source page misjudges this launch's load wavefronts, so they are held to the hardware's own
 * counters: see test/data/kernels/README.md. */
static bool is_misjudged(const row *r) { return !strcmp(r->file, "kernels/cholesky.cu"); }

START_TEST(partial_masks_follow_the_hardware_counters) {
  wb_result *result;
  ck_assert_int_eq(
      wb_analyze(&(wb_source){.path = "test/data/kernels/cholesky.cu"}, NULL, &result, NULL),
      WB_OK);
  ck_assert_uint_eq(result->totals[WB_SHARED_LOAD].wavefronts, 2138);
  ck_assert_uint_eq(result->totals[WB_SHARED_LOAD].conflicts, 1088);
  ck_assert_uint_eq(result->totals[WB_SHARED_STORE].conflicts, 212);
  wb_result_free(result);
}
END_TEST

static void drop_second_column(char *counts) {
  char *second = strchr(counts, '\t'), *third = strchr(second + 1, '\t');
  memmove(second, third, strlen(third) + 1);
}

static void expect_row(row r, const char *path) {
  wb_argument arguments[MOST_ARGUMENTS];
  char names[MOST_ARGUMENTS][4];
  wb_options options = {.kernel = r.kernel,
                        .grid = shape(r.grid),
                        .block = shape(r.block),
                        .shared_bytes = (uint32_t)strtoul(r.shared, NULL, 10),
                        .arguments = arguments};
  /* The launches were profiled on zeros, and only the histogram's addresses depend on them. */
  const char *pointer = strstr(path, "/histogram.") ? "zeros" : "P";
  for (char *value = strtok(r.arguments, ","); value; value = strtok(NULL, ",")) {
    size_t i = options.argument_count++;
    snprintf(names[i], sizeof names[i], "%zu", i % MOST_ARGUMENTS);
    arguments[i] = (wb_argument){.name = names[i], .value = strcmp(value, "P") ? value : pointer};
  }
  wb_result *result;
  wb_error error;
  wb_status status = wb_analyze(&(wb_source){.path = path}, &options, &result, &error);
  ck_assert_msg(status == WB_OK, "%s: %s", path, error.message);
  char counts[256];
  int length = 0;
  for (const wb_tally *total = result->totals; total < result->totals + WB_CONSTANT_LOAD; total++) {
    ck_assert_msg(total->exact, "%s is not exact", r.kernel);
    length += sprintf(counts + length, "%" PRIu64 "\t%" PRIu64 "\t%" PRIu64 "\t", total->requests,
                      total->wavefronts, total->excessive);
  }
  sprintf(counts + length, "%" PRIu64, result->totals[WB_CONSTANT_LOAD].conflicts);
  if (is_misjudged(&r)) drop_second_column(counts), drop_second_column(r.counts);
  ck_assert_msg(!strcmp(counts, r.counts), "%s of %s:\n%s, but measured\n%s", r.kernel, path,
                counts, r.counts);
  wb_result_free(result);
}

START_TEST(launch_has_its_measured_counts) {
  const row *r = &rows[_i];
  const char *name = strrchr(r->file, '/') ? strrchr(r->file, '/') + 1 : r->file;
  char path[512];
  snprintf(path, sizeof path, "%s/%s", r->directory, r->file);
  bool needs_compiler = !strcmp(name, "library_blocks.cu") || !strcmp(name, "wmma_gemm.cu");
  if (!needs_compiler) expect_row(*r, path);
  if (strstr(name, ".ptx")) return;
  snprintf(path, sizeof path, "test/data/ptx/%.*s.ptx", (int)strcspn(name, "."), name);
  expect_row(*r, path);
}
END_TEST

void add_tests(TCase *tests) {
  read_rows("test/data/kernels.tsv", "examples");
  read_rows("test/data/kernels/measured.tsv", "test/data");
  tcase_add_loop_test(tests, launch_has_its_measured_counts, 0, row_count);
  tcase_add_test(tests, partial_masks_follow_the_hardware_counters);
}
