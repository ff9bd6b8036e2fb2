/* warpbank_assert.h as it works in Check. */
#include "support/command.h"
#include "support/suite.h"
#include "warpbank_assert.h"

#include <stdlib.h>

static int padded_column(const wb_thread *thread) {
  return thread->x * *(const int *)thread->user + thread->y;
}

static int halving(const wb_thread *thread) {
  int stride = 1 << thread->step, index = 2 * stride * thread->tid;
  return index < 256 ? index : WB_IDLE;
}

static int worse_in_later_blocks(const wb_thread *thread) {
  return thread->lane * (int)(1 + thread->block.y) + thread->z * 64;
}

static int linear(const wb_thread *thread) { return thread->tid; }
static int before_the_start(const wb_thread *thread) { return 4 - thread->lane; }
static int idle(const wb_thread *thread) { return thread->tid < 0 ? 0 : WB_IDLE; }

static const int plain = 32, padded = 33;

START_TEST(passes_on_expressions) {
  WB_ASSERT_CONFLICT_FREE("threadIdx.x * 33");
  WB_ASSERT_CONFLICT_FREE("lane * PITCH + k", .loops = {{"k", "0", "3"}}, .defines = {"PITCH=33"});
  WB_ASSERT_CONFLICT_FREE("2 * lane", .condition = "lane < 16");
  WB_ASSERT_MAX_WAYS(2, .index = "threadIdx.x * 17 + threadIdx.y", .block = {16, 16});
  WB_ASSERT_WAVEFRONTS(512, "threadIdx.x * 32 + threadIdx.y", .arch = "sm_35", .block = {32, 32});
  WB_ASSERT_WAVEFRONTS(4, "lane", .width = 16);
}
END_TEST

START_TEST(passes_on_functions) {
  WB_ASSERT_CONFLICT_FREE(.function = padded_column, .block = {32, 32}, .user = &padded);
  WB_ASSERT_WAVEFRONTS(1024, .function = padded_column, .block = {32, 32}, .user = &plain);
  WB_ASSERT_MAX_WAYS(8, .function = halving, .block = {128}, .steps = 8);
  WB_ASSERT_WAVEFRONTS(4, .function = linear, .op = WB_LDMATRIX_X4);
  WB_ASSERT_WAVEFRONTS(3, .function = linear, .block = {40}, .element = 8);
}
END_TEST

START_TEST(a_function_costs_as_its_expression_does) {
  WB_ASSERT_WAVEFRONTS(47, .function = halving, .block = {128}, .steps = 8);
  WB_ASSERT_WAVEFRONTS(47, "(2 << s) * tid", .block = {128}, .condition = "(2 << s) * tid < 256",
                       .loops = {{"s", "0", "7"}});
}
END_TEST

static const struct {
  wb_subject subject;
  wb_claim claim;
  uint64_t figure;
  const char *message;
} failures[] = {
    {{.index = "2 * lane"},
     WB_AT_MOST_WAYS,
     1,
     "expected at most 1 way on sm_90, but the load is 2-way: it costs 2 wavefronts where 1 would "
     "do; lanes 0 and 16 clash in bank 0: threads 0 and 16, at bytes 0 and 128"},
    {{.function = worse_in_later_blocks, .block = {32, 1, 2}, .grid = {1, 2, 1}},
     WB_AT_MOST_WAYS,
     1,
     "threads (0,0,0) and (16,0,0) of block (0,1)"},
    {{.index = "lane", .width = 8}, WB_EXACTLY_WAVEFRONTS, 1, "is 1-way: it costs 2 wavefronts"},
    {{.index = "lane"}, WB_EXACTLY_WAVEFRONTS, 2, "expected exactly 2 wavefronts"},
    {{.index = "lane", .arch = "sm_20", .width = 16}, WB_EXACTLY_WAVEFRONTS, 4, "the cost open"},
    {{.index = "lane", .condition = "0"}, WB_AT_MOST_WAYS, 1, "no thread makes the access"},
    {{.function = idle}, WB_AT_MOST_WAYS, 32, "no thread makes the access"},
    {{.index = "lane +"}, WB_AT_MOST_WAYS, 32, "^"},
    {{.index = "lane", .arch = "sm_99x"}, WB_AT_MOST_WAYS, 32, "unknown generation"},
    {{.function = before_the_start}, WB_AT_MOST_WAYS, 32, "thread (5,0,0) has index -1"},
    {{.function = linear, .element = 2}, WB_AT_MOST_WAYS, 32, "lane 1"},
    {{.function = linear, .width = 260}, WB_AT_MOST_WAYS, 32, "out of range"},
    {{.function = linear, .block = {65536, 65536, 1}}, WB_AT_MOST_WAYS, 32, "more threads"},
    {{.function = linear, .condition = "lane"}, WB_AT_MOST_WAYS, 32, "go with `index`"},
    {{.index = "lane", .steps = 2}, WB_AT_MOST_WAYS, 32, "go with `function`"},
    {{.arch = "sm_90"}, WB_AT_MOST_WAYS, 32, "either `index` or `function`"},
};

START_TEST(a_failure_says_why) {
  char message[512];
  ck_assert(!wb_claim_holds(&failures[_i].subject, failures[_i].claim, failures[_i].figure, message,
                            sizeof message));
  assert_contains(message, failures[_i].message);
}
END_TEST

START_TEST(failing_test) { WB_ASSERT_CONFLICT_FREE("lane * 32"); }
END_TEST

START_TEST(a_failure_fails_a_check_test) {
  Suite *suite = suite_create("inner");
  TCase *inner = tcase_create("inner");
  tcase_add_test(inner, failing_test);
  suite_add_tcase(suite, inner);
  SRunner *runner = srunner_create(suite);
  srunner_run(runner, "inner", "inner", CK_SILENT);
  TestResult **results = srunner_failures(runner);
  int failed = srunner_ntests_failed(runner);
  bool explained = failed == 1 && strstr(tr_msg(*results), "lanes 0 and 1 clash in bank 0");
  free(results);
  srunner_free(runner);
  ck_assert_int_eq(failed, 1);
  ck_assert(explained);
}
END_TEST

void add_tests(TCase *tests) {
  tcase_add_test(tests, passes_on_expressions);
  tcase_add_test(tests, passes_on_functions);
  tcase_add_test(tests, a_function_costs_as_its_expression_does);
  tcase_add_loop_test(tests, a_failure_says_why, 0, sizeof failures / sizeof *failures);
  tcase_add_test(tests, a_failure_fails_a_check_test);
}
