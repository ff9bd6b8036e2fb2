/* `warpbank trace` and `warpbank archs`. */
#include "support/command.h"
#include "support/suite.h"

#include <stdio.h>
#include <stdlib.h>

/* A shell function: `request OP WIDTH STRIDE [FIGURES]` prints a line of a trace. */
#define REQUEST                                                                                    \
  "request() { printf '%%s %%s ffffffff' $1 $2; i=0; while [ $i -lt 32 ]; do "                     \
  "printf ' %%d' $((i * $3)); i=$((i + 1)); done; echo \"${4:+ # $4}\"; }; "

static void assert_line_as_measured(char *measured, const char **printed) {
  double wavefronts = strtod(measured, &measured), conflicts = strtod(measured, &measured);
  double cycles = strtod(measured, NULL); /* 0 for `-` */
  char expected[32], *end;
  size_t length = (size_t)snprintf(expected, sizeof expected, "%.0f %.0f ", wavefronts, conflicts);
  ck_assert_msg(!strncmp(*printed, expected, length), "not %s: %.20s", expected, *printed);
  double predicted = (double)strtoul(*printed + length, &end, 10);
  if (cycles > 0) ck_assert_double_eq_tol(cycles, predicted, 0.04 * predicted + 0.2001);
  ck_assert_int_eq(*end, '\n');
  *printed = end + 1;
}

START_TEST(prints_what_the_gpu_measured) {
  outcome run = run_shell("warpbank trace test/data/requests.trace");
  assert_status(run, 0);
  FILE *trace = fopen("test/data/requests.trace", "r");
  ck_assert_ptr_nonnull(trace);
  int count = 0;
  for (char line[1024]; fgets(line, sizeof line, trace); count++)
    assert_line_as_measured(strchr(line, '#') + 1, &run.out);
  fclose(trace);
  ck_assert_int_eq(count, 4649);
  ck_assert_str_eq(run.out, "");
}
END_TEST

START_TEST(compares_with_the_measurements) {
  outcome run = run_shell("warpbank trace --compare test/data/requests.trace");
  assert_status(run, 0);
  ck_assert_str_eq(run.out, "Passed: 4649 of 4649 requests agree with the model of sm_90.\n");
}
END_TEST

static const struct {
  const char *figures, *arch;
  int status;
} comparisons[] = {
    {"32 31 32", "sm_90", 0}, {"- - 33.48", "sm_90", 0}, {"- - 30.52", "sm_90", 0},
    {"- - 33.5", "sm_90", 1}, {"- - 30.5", "sm_90", 1},  {"31 31 32", "sm_90", 1},
    {"32 30 32", "sm_90", 1}, {"32 31 32", "sm_13", 1},  {"32 30 64", "sm_13", 0},
    {"- - -", "sm_90", 3},    {"", "sm_90", 3},          {"a remark", "sm_90", 3},
};

START_TEST(compare_holds_to_the_tolerance) {
  outcome run = run_shell(REQUEST "request ld 4 128 '%s' | warpbank trace - --compare --arch %s",
                          comparisons[_i].figures, comparisons[_i].arch);
  assert_status(run, comparisons[_i].status);
}
END_TEST

START_TEST(compare_names_each_difference) {
  outcome run = run_shell(REQUEST "{ request ld 4 4 '1 0 1'; request ld 4 8 '- - 1.5'; "
                                  "request st 4 4; } | warpbank trace --compare -");
  ck_assert_str_eq(run.out, "line 2: the model gives 2 1 2, the trace - - 1.5\n"
                            "Failed: 1 of 2 requests agree with the model of sm_90; 1 more had no "
                            "figures.\n");
}
END_TEST

START_TEST(reads_a_trace_as_people_save_it) {
  outcome run =
      run_shell(REQUEST "printf '\\357\\273\\277# caf\\303\\251\\r\\n\\r\\n%%s\\r\\n%%s' "
                        "\"$(request ld 4 8)\" \"$(request st 16 16)\" | warpbank trace -");
  assert_status(run, 0);
  ck_assert_str_eq(run.out, "2 1 2\n4 0 4\n");
}
END_TEST

START_TEST(names_the_line_and_lane_of_a_bad_request) {
  outcome run = run_shell(REQUEST "{ yes \"$(request ld 4 4)\" | head -n 700; request ld 4 6; "
                                  "request ld 4 4; } | warpbank trace -");
  assert_status(run, 2);
  assert_contains(run.err, "<stdin>:701: error: ");
  assert_contains(run.err, "lane 1");
  ck_assert_uint_eq(strlen(run.out), 700 * strlen("1 0 1\n"));
}
END_TEST

START_TEST(refuses_what_is_not_a_trace) {
  outcome run = run_shell("echo 'ld 4 ffffffff 0 4' | warpbank trace -");
  assert_status(run, 2);
  assert_contains(run.err, "<stdin>:1:");
  run = run_shell("warpbank trace test");
  assert_status(run, 2);
  assert_contains(run.err, "cannot read test");
}
END_TEST

START_TEST(writes_json) {
  outcome run = run_shell(REQUEST "{ request ld 4 8 '2 1 2'; echo; request st 4 128 '1 0 1'; "
                                  "request ld 4 4; } | warpbank trace - --json --compare");
  assert_status(run, 1);
  assert_json(run.out, "schema", "1");
  assert_json(run.out, "evidence", "\"measured\"");
  assert_json(run.out, "costs.1.line", "3");
  assert_json(run.out, "costs.1.wavefronts", "32");
  assert_json(run.out, "costs.1.agrees", "false");
  assert_json(run.out, "differences", "1");
  assert_json(run.out, "totals.shared_load.wavefronts", "3");
  assert_json(run.out, "totals.shared_store.max_ways", "32");
  assert_json(run.out, "totals.constant_load.exact", "true");
  assert_json(run_shell("warpbank trace - --json").out, "costs", "[]");
}
END_TEST

START_TEST(a_closed_pipe_is_an_error) {
  outcome run = run_shell(REQUEST "yes \"$(request ld 4 4)\" | "
                                  "{ warpbank trace -; echo \"status $?\" >&2; } | head -n 1");
  assert_contains(run.err, "cannot write the output");
  assert_contains(run.err, "status 2");
}
END_TEST

START_TEST(lists_generations_and_cards) {
  outcome run = run_shell("warpbank archs");
  assert_status(run, 0);
  assert_contains(run.out, "\nsm_10       16 ");
  assert_contains(run.out, "\nsm_121 ");
  assert_contains(run.out, "GTX 1080");
  run = run_shell("warpbank archs --json");
  assert_json(run.out, "archs.0.name", "\"sm_10\"");
  assert_json(run.out, "archs.0.banks", "16");
  run = run_shell("warpbank archs --json --arch K20c --bank-bytes 8");
  assert_json(run.out, "archs.0.bank_bytes", "8");
  assert_json(run.out, "archs.1", NULL);
}
END_TEST

void add_tests(TCase *tests) {
  tcase_add_test(tests, prints_what_the_gpu_measured);
  tcase_add_test(tests, compares_with_the_measurements);
  tcase_add_loop_test(tests, compare_holds_to_the_tolerance, 0,
                      sizeof comparisons / sizeof *comparisons);
  tcase_add_test(tests, compare_names_each_difference);
  tcase_add_test(tests, reads_a_trace_as_people_save_it);
  tcase_add_test(tests, names_the_line_and_lane_of_a_bad_request);
  tcase_add_test(tests, refuses_what_is_not_a_trace);
  tcase_add_test(tests, writes_json);
  tcase_add_test(tests, a_closed_pipe_is_an_error);
  tcase_add_test(tests, lists_generations_and_cards);
}
