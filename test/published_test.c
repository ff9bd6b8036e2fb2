/* Each figure that others have published, or derived from NVIDIA's guide, through the command. */
#include "support/command.h"
#include "support/suite.h"

#include <stdbool.h>
#include <stdio.h>

enum { ROWS = 19 };

static bool read_row(int row, char line[static 512]) {
  FILE *table = fopen("test/data/published.tsv", "r");
  ck_assert_ptr_nonnull(table);
  int lines = 0;
  while (lines < row + 2 && fgets(line, 512, table)) lines++;
  fclose(table);
  return lines == row + 2;
}

START_TEST(row_holds) {
  char line[512];
  ck_assert(read_row(_i, line));
  const char *options = strtok(line, "\t"), *index = strtok(NULL, "\t");
  char *expected = strtok(NULL, "\t");
  const char *kind = strstr(options, "--op st")         ? "shared_store"
                     : strstr(options, "--op ld.const") ? "constant_load"
                                                        : "shared_load";
  outcome run = run_shell("warpbank analyze --json -e '%s' %s", index, options);
  assert_status(run, 0);
  const char *field = strtok(expected, "=");
  ck_assert_ptr_nonnull(field);
  for (; field; field = strtok(NULL, "=")) {
    char path[64];
    snprintf(path, sizeof path, "totals.%s.%s", kind, field);
    assert_json(run.out, path, strtok(NULL, " "));
  }
}
END_TEST

START_TEST(no_row_is_left_out) {
  char line[512];
  ck_assert(!read_row(ROWS, line));
}
END_TEST

void add_tests(TCase *tests) {
  tcase_add_loop_test(tests, row_holds, 0, ROWS);
  tcase_add_test(tests, no_row_is_left_out);
}
