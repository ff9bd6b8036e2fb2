/* `analyze` and `check` on files. */
#include "support/command.h"
#include "support/suite.h"

/* Writes $SCRATCH/k.cu around a body, and goes there. */
#define KERNEL(body)                                                                               \
  "cd \"$SCRATCH\"; printf '%%s\\n' '__global__ void k(const int *in, int *out, int n) {' "        \
  "'  __shared__ int s[2048];' '  s[threadIdx.x] = 1; __syncthreads();' '  " body "' '}' >k.cu; "
#define STRIDED KERNEL("out[threadIdx.x] = s[threadIdx.x * STRIDE];")
#define INDIRECT KERNEL("out[threadIdx.x] = s[in[threadIdx.x]];")

START_TEST(reports_each_launch_of_a_file) {
  outcome run = run_shell("warpbank analyze examples/kernels/transpose.cu --json");
  assert_status(run, 0);
  assert_json(run.out, "launches.0.kernel", "\"transpose_plain\"");
  assert_json(run.out, "launches.0.sites.1.line", "15");
  assert_json(run.out, "launches.0.sites.1.array", "\"tile\"");
  assert_json(run.out, "launches.0.totals.shared_load.wavefronts", "4096");
  assert_json(run.out, "launches.1.totals.shared_load.conflicts", "0");
}
END_TEST

START_TEST(check_warns_where_an_editor_can_follow) {
  outcome run = run_shell("warpbank check examples/kernels/transpose.cu");
  assert_status(run, 1);
  ck_assert_ptr_eq(strstr(run.out, "examples/kernels/transpose.cu:15:"), run.out);
  assert_contains(run.out, ": warning: the load of `tile` is 32-way");
  run = run_shell("warpbank check examples/kernels/transpose.cu --kernel transpose_xor");
  assert_status(run, 0);
}
END_TEST

START_TEST(takes_names_from_defines_headers_and_declarations) {
  static const char *const ways[] = {
      "warpbank analyze k.cu -DSTRIDE=4",
      "warpbank analyze - --declare 'const int STRIDE = 4;' <k.cu",
      ("mkdir d; echo '#define STRIDE 4' >d/h.h; "
       "{ echo '#include \"h.h\"'; cat k.cu; } | warpbank analyze - -Id")};
  outcome run = run_shell(STRIDED "%s --block 32 --json", ways[_i]);
  assert_status(run, 0);
  assert_json(run.out, "totals.shared_load.max_ways", "4");
}
END_TEST

START_TEST(data_makes_a_range_exact) {
  outcome run = run_shell(INDIRECT "warpbank check k.cu --block 32");
  assert_status(run, 3);
  assert_contains(run.out, "may be up to 32-way");
  run = run_shell(INDIRECT "warpbank check k.cu --block 32 --arg in=zeros");
  assert_status(run, 0);
  run = run_shell(INDIRECT "{ printf '\\040'; head -c 127 /dev/zero; } >'in data'; "
                           "warpbank check k.cu --block 32 --arg '0=@in data'");
  assert_status(run, 1);
  assert_contains(run.out, "is 2-way");
}
END_TEST

START_TEST(the_command_for_a_partial_launch_runs) {
  outcome run = run_shell(KERNEL(
      "out[threadIdx.x] = s[threadIdx.x * n];") "mv k.cu \"it's a.cu\"; eval \"$("
                                                "warpbank analyze \"it's a.cu\" --block 32 --arch "
                                                "sm_61 | grep '^ *warpbank analyze' | "
                                                "sed 's/VALUE/8/; s/X,Y,Z/1/') --json\"");
  assert_status(run, 0);
  assert_json(run.out, "arch", "\"sm_61\"");
  assert_json(run.out, "launches.0.partial", "false");
  assert_json(run.out, "totals.shared_load.wavefronts", "8");
}
END_TEST

START_TEST(awkward_file_names_stay_text) {
#define AWKWARD STRIDED "name=$(printf -- '-a \"b\"\\\\\\033\\377.cu'); mv k.cu \"./$name\"; "
  outcome run = run_shell(AWKWARD "warpbank analyze --json -DSTRIDE=2 --block 32 -- \"$name\"");
  assert_json(run.out, "launches.0.sites.0.file", "\"-a \\\"b\\\"\\\\\\u001b\\ufffd.cu\"");
  run = run_shell(AWKWARD "warpbank check -DSTRIDE=2 --block 32 -- \"$name\"");
  assert_contains(run.out, "-a \"b\"\\??.cu:4:");
}
END_TEST

START_TEST(an_error_points_into_the_file) {
  outcome run =
      run_shell(KERNEL("/* \xc3\xa9 */ out[0] = s[1 +];") "warpbank analyze k.cu --block 32");
  assert_status(run, 2);
  assert_contains(run.err, "k.cu:4:");
  assert_contains(run.err, "\n    /* \xc3\xa9 */ out[0] = s[1 +];\n                          ^\n");
}
END_TEST

void add_tests(TCase *tests) {
  tcase_add_test(tests, reports_each_launch_of_a_file);
  tcase_add_test(tests, check_warns_where_an_editor_can_follow);
  tcase_add_loop_test(tests, takes_names_from_defines_headers_and_declarations, 0, 3);
  tcase_add_test(tests, data_makes_a_range_exact);
  tcase_add_test(tests, the_command_for_a_partial_launch_runs);
  tcase_add_test(tests, awkward_file_names_stay_text);
  tcase_add_test(tests, an_error_points_into_the_file);
}
