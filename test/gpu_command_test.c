/* `warpbank verify`, against the stand-in driver. No figure here is a measurement. */
#include "support/command.h"
#include "support/standin/driver.h"
#include "support/suite.h"

#define run_with_standin(line) run_shell("export LD_LIBRARY_PATH='%s'; %s", STANDIN_DIRECTORY, line)

START_TEST(prints_prediction_beside_measurement) {
  outcome run = run_with_standin("warpbank verify -e 'lane*2' -e 'lane*32' --op st --block 64");
  assert_status(run, 0);
  assert_contains(run.out, "on: stand-in 0");
  assert_contains(run.out, "ld              4          2          2.00      2.00  agree");
  assert_contains(run.out, "st              4          2         32.00     32.00  agree");
  assert_contains(run.out, "Passed: 4 of 4 requests agree with the model of sm_90.");
}
END_TEST

START_TEST(every_example_passes) {
  outcome run = run_with_standin("for file in examples/kernels/*.cu; do "
                                 "warpbank verify $file | tail -n 1 | grep ^Passed || exit; done");
  assert_status(run, 0);
}
END_TEST

START_TEST(the_device_chooses_the_generation) {
  outcome run = run_with_standin("STANDIN_ARCH=sm_86 warpbank verify test/data/ptx/reduce.ptx");
  assert_status(run, 0);
  assert_contains(run.out, "model of sm_86");
  run = run_with_standin("STANDIN_REPORTS=150 warpbank verify -e lane");
  assert_status(run, 2);
  assert_contains(run.err, "sm_150, which warpbank does not know");
  assert_status(run_with_standin("STANDIN_REPORTS=150 warpbank verify -e lane --arch sm_120"), 0);
}
END_TEST

START_TEST(a_wrong_generation_is_caught) {
  outcome run = run_with_standin("warpbank verify -e 'lane*16' --arch sm_13");
  assert_status(run, 1);
  assert_contains(run.out, "1 DIFFER");
  assert_contains(run.out, "# predicted 64, measured 16.00");
}
END_TEST

START_TEST(lists_what_cannot_be_timed) {
  outcome run = run_with_standin("warpbank verify examples/kernels/histogram.cu --json");
  assert_status(run, 0);
  assert_json(run.out, "verdict", "\"pass\"");
  assert_json(run.out, "accesses.0.measured", "1.000");
  assert_json(run.out, "accesses.1.site", "1");
  assert_json(run.out, "accesses.1.unverified", "32");
  assert_json(run.out, "accesses.1.measured", NULL);
  assert_json(run.out, "launches.0.sites.1.op", "\"atom.add\"");
  run = run_with_standin("warpbank verify -e lane --op cp.async.ca");
  assert_status(run, 3);
  assert_contains(run.out, "1 unverified: global memory sets its time");
}
END_TEST

START_TEST(verifies_a_trace) {
  outcome run = run_with_standin("warpbank verify test/data/requests.trace --json");
  assert_status(run, 0);
  assert_json(run.out, "differed", "0");
  assert_json(run.out, "accesses.0.agreed", "108");
  run = run_with_standin("cd $SCRATCH; echo \"\nld 4 1 $(seq -s ' ' 1 32)\" >t; warpbank verify t");
  assert_status(run, 2);
  assert_contains(run.err, "t:2");
  assert_contains(run.err, "lane 0");
}
END_TEST

START_TEST(saves_a_trace_that_compare_reads) {
  outcome run = run_with_standin(
      "set -e; cd $SCRATCH; for name in a b; do "
      "warpbank verify --random 40000 --seed 7 --output $name >log; done; cmp a b; "
      "warpbank verify --random 40000 --seed 8 --output b >log; cmp -s a b && exit 9; "
      "head -n 2 a; ls; warpbank trace --compare a");
  assert_status(run, 0);
  assert_contains(run.out, " on: stand-in 0, ?not a GPU? (sm_90)\n");
  assert_contains(run.out, " # - - ");
  assert_contains(run.out, "\na\nb\nlog\nPassed: 40000 of 40000");
}
END_TEST

START_TEST(a_failure_leaves_the_old_output) {
  outcome run = run_with_standin("cd $SCRATCH; echo old >a; STANDIN_FAIL=40 warpbank verify "
                                 "--random 99 --output a; echo $? * $(cat a)");
  ck_assert_str_eq(run.out, "3 a old\n");
  assert_contains(run.err, "gave CUDA_ERROR_LAUNCH_FAILED (719)");
}
END_TEST

static const struct {
  const char *line;
  int status;
  const char *says;
} refusals[] = {
    {"STANDIN_DEVICES=0 warpbank verify -e lane", 3, "no GPU"},
    {"STANDIN_FAIL=1 STANDIN_RESULT=100 warpbank verify -e lane", 3, "no GPU: cuInit gave CUDA_"},
    {"STANDIN_FAIL=2 STANDIN_RESULT=12345 warpbank verify -e lane", 3, "no name (12345)"},
    {"STANDIN_BUSY=100 warpbank verify -e lane >&2", 3, "the GPU is busy"},
    {"warpbank verify", 2, "--random N"},
    {"warpbank verify -e 'lane +'", 2, "error"},
    {"warpbank verify --random 0", 2, "whole number"},
    {"warpbank verify --random 5 -e lane", 2, "-e applies to a pattern"},
    {"warpbank verify --random 5 a.cu", 2, "not both"},
    {"warpbank verify -e lane --seed 1", 2, "--seed applies to --random"},
    {"warpbank verify a.trace --block 32", 2, "not to a trace"},
    {"warpbank verify absent.trace", 2, "cannot read absent.trace"},
    {"warpbank verify --random 5 --output $SCRATCH/no/a", 2, "cannot write"},
};

START_TEST(says_why_it_stops) {
  outcome run = run_with_standin(refusals[_i].line);
  assert_status(run, refusals[_i].status);
  assert_contains(run.err, refusals[_i].says);
  ck_assert_str_eq(run.out, "");
}
END_TEST

void add_tests(TCase *tests) {
  tcase_add_test(tests, prints_prediction_beside_measurement);
  tcase_add_test(tests, every_example_passes);
  tcase_add_test(tests, the_device_chooses_the_generation);
  tcase_add_test(tests, a_wrong_generation_is_caught);
  tcase_add_test(tests, lists_what_cannot_be_timed);
  tcase_add_test(tests, verifies_a_trace);
  tcase_add_test(tests, saves_a_trace_that_compare_reads);
  tcase_add_test(tests, a_failure_leaves_the_old_output);
  tcase_add_loop_test(tests, says_why_it_stops, 0, sizeof refusals / sizeof *refusals);
}
