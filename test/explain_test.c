#include "support/command.h"
#include "support/suite.h"
#include "warpbank.h"

#include <stdio.h>

static const struct {
  const char *arguments, *words;
} RULES[] = {
    {"-e lane", "No two lanes use the same bank"},
    {"-e 0", "the same word, which is broadcast"},
    {"-e 0 --op st", "the same word, which is merged"},
    {"-e 'lane*2'", "lanes 0 and 16 want different words of bank 0 (bytes 0 and 128)"},
    {"-e lane --width 16", "Lanes of 16 bytes are served in groups of 8"},
    {"-e lane/2 --width 8", "Lanes that pair up on their addresses are served as a whole warp"},
    {"-e lane --width 1 --arch sm_13", "a pass broadcasts only one word"},
    {"-e lane --width 1 --op st --arch sm_13", "stores merge only at one address"},
    {"-e 'lane < 4 ? 0 : lane' --arch sm_13", "this is the slowest"},
    {"-e lane --width 8 --arch sm_13", "by half-warps, 4 bytes at a time"},
    {"-e lane --width 16 --arch sm_20", "one more pass"},
    {"-e 'lane*2' --arch sm_35", "words of one 256-byte row"},
    {"-e 'lane*4' --arch sm_35", "different rows of bank 0"},
    {"-e 'lane*4' --arch sm_35:8", "one 8-byte word a pass"},
    {"-e lane --op ld.const", "Constant memory serves one address a pass"},
    {"-e 7 --op ld.const", "constant memory broadcasts"},
    {"-e 0 --op atom.add", "does not merge lanes"},
    {"-e lane --op atom.cas", "2 wavefronts"},
    {"-e lane --op ldmatrix.x2", "Each matrix is a group of 8 lanes"},
    {"-e 0 --width 16 --banks 2 --op st", "lane 0 wants several of bank 0"},
};

START_TEST(the_sentence_names_the_rule) {
  outcome run = run_shell("warpbank explain --json %s", RULES[_i].arguments);
  assert_status(run, 0);
  assert_contains(json_at(run.out, "rule"), RULES[_i].words);
  run = run_shell("warpbank explain %s | awk 'length > 100'", RULES[_i].arguments);
  ck_assert_str_eq(run.out, "");
}
END_TEST

START_TEST(text_tells_broadcasts_groups_and_idle_lanes_apart_without_colour) {
  outcome run = run_shell("warpbank explain -e 'lane < 2 ? 0 : lane * 16' --if 'lane < 4 || "
                          "lane == 16' --arch sm_13 --op st");
  assert_status(run, 0);
  assert_contains(run.out, "\npass  1  1  2  3  -  -");
  assert_contains(run.out, "\nlanes 0-15: 3 passes\n  1| *0  .  .");
  assert_contains(run.out, "\n  3|  3  .  .");
  assert_contains(run.out, "\nlanes 16-31: 1 pass\n  1| 16  .");
  assert_lacks(run.out, "\033");
}
END_TEST

static bool keep(void *user, const char *text, size_t length) {
  return (size_t)snprintf(user, 1 << 16, "%s", text) == length;
}

START_TEST(colour_adds_nothing_but_colour) {
  static char plain[1 << 16], coloured[1 << 16];
  const wb_arch *arch = wb_arch_find("sm_90");
  wb_request request = {.address = {0, 0, 128, 4}, .mask = 15, .width = 4};
  ck_assert(!wb_explain_request(arch, &request, WB_PICTURE_TEXT,
                                &(wb_report){.write = keep, .user = plain}));
  ck_assert(!wb_explain_request(arch, &request, WB_PICTURE_COLOUR,
                                &(wb_report){.write = keep, .user = coloured}));
  assert_contains(coloured, "\033[1;31m  2\033[0m");
  for (char *at; (at = strchr(coloured, '\033'));)
    memmove(at, strchr(at, 'm') + 1, strlen(strchr(at, 'm')));
  ck_assert_str_eq(coloured, plain);
}
END_TEST

START_TEST(the_library_draws_an_empty_request_and_refuses_a_bad_one) {
  static char text[1 << 16];
  const wb_arch *arch = wb_arch_find("sm_90");
  wb_report report = {.write = keep, .user = text};
  wb_request request = {.address = {2}, .width = 4};
  ck_assert_int_eq(wb_explain_request(arch, &request, WB_PICTURE_SVG, &report), WB_OK);
  assert_contains(text, "No lane is active");
  request.mask = 1;
  ck_assert_int_eq(wb_explain_request(arch, &request, WB_PICTURE_SVG, &report), WB_BAD_REQUEST);
}
END_TEST

START_TEST(it_draws_the_worst_request_unless_told_which) {
  const char *pattern = "warpbank explain --json --block 64 --for k=0..2 -e lane "
                        "-e 'lane << k + 2 * warp'";
  assert_json(run_shell("%s", pattern).out, "ways", "16");
  assert_json(run_shell("%s --line 1", pattern).out, "ways", "1");
  assert_json(run_shell("%s --warp 0", pattern).out, "ways", "4");
  assert_json(run_shell("%s --iteration 1", pattern).out, "ways", "8");
  assert_json(run_shell("%s --warp 0 --iteration 1", pattern).out, "ways", "2");
}
END_TEST

START_TEST(an_iteration_is_found_in_a_loop_that_the_engine_would_skip) {
  outcome run = run_shell("warpbank explain --json -e 'lane + 32 * k' --for j=0..999999 "
                          "--for k=0..999 --grid 1000000 --iteration 2777");
  assert_json(run.out, "addresses.0", "99456");
}
END_TEST

START_TEST(iterations_count_across_unrolled_copies_and_barriers) {
  const char *source = "__global__ void k(float *out) {\n__shared__ float s[4096];\n"
                       "for (int j = 0; j < 8; j++) {\n__syncthreads();\n#pragma unroll\n"
                       "for (int i = 0; i < 4; i++)\n"
                       "s[threadIdx.x + 64 * (4 * j + i)] = s[4000 - j];\n}\n"
                       "__syncthreads(); *out = s[threadIdx.x * 2]; }";
  outcome run = run_shell("echo '%s' | warpbank explain - --block 64 --grid 3 --json --line 7:1 "
                          "--warp 1 --iteration 14",
                          source);
  assert_status(run, 0);
  assert_json(run.out, "op", "\"st\"");
  assert_json(run.out, "addresses.0", "3712");
}
END_TEST

START_TEST(a_request_that_is_not_there_is_an_error) {
  static const char *const cases[][2] = {{"--warp 1", "no request has that warp"},
                                         {"--iteration 1", "no request has that warp"},
                                         {"--line 2", "line 2 has no shared or constant access"},
                                         {"--line 1:x", "--line needs a whole number"},
                                         {"--if 0", "no request"},
                                         {"--svg --json", "not both"}};
  for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
    outcome run = run_shell("warpbank explain -e lane %s", cases[i][0]);
    assert_status(run, 2);
    assert_contains(run.err, cases[i][1]);
    ck_assert_str_eq(run.out, "");
  }
}
END_TEST

START_TEST(unknown_addresses_are_never_passed_off_as_free) {
  const char *command = "echo '__global__ void k(int *p) { __shared__ int s[1024];\n"
                        "s[threadIdx.x] = 1; __syncthreads();\n*p = s[p[threadIdx.x]]; }' | "
                        "warpbank explain - --block 32 --json";
  outcome run = run_shell("%s", command);
  assert_contains(json_at(run.out, "caveat"), "can be 32-way");
  run = run_shell("%s --line 3", command);
  assert_status(run, 3);
  assert_contains(run.err, "data loaded from `p`");
}
END_TEST

START_TEST(an_expression_stays_text_in_svg) {
  outcome run = run_shell("warpbank explain --svg -e 'lane /*</text><a>&\"\001\377*/ << 1'");
  assert_status(run, 0);
  assert_contains(run.out, "/*&#60;/text&#62;&#60;a&#62;&#38;&#34;");
  ck_assert_ptr_null(strpbrk(run.out, "\001\377"));
}
END_TEST

START_TEST(the_picture_in_the_docs_is_what_the_command_draws) {
  outcome run = run_shell("warpbank explain -e 'threadIdx.x * 4' --svg | cmp - docs/conflict.svg");
  assert_status(run, 0);
}
END_TEST

void add_tests(TCase *tests) {
  tcase_add_loop_test(tests, the_sentence_names_the_rule, 0, sizeof RULES / sizeof *RULES);
  tcase_add_test(tests, text_tells_broadcasts_groups_and_idle_lanes_apart_without_colour);
  tcase_add_test(tests, colour_adds_nothing_but_colour);
  tcase_add_test(tests, the_library_draws_an_empty_request_and_refuses_a_bad_one);
  tcase_add_test(tests, it_draws_the_worst_request_unless_told_which);
  tcase_add_test(tests, an_iteration_is_found_in_a_loop_that_the_engine_would_skip);
  tcase_add_test(tests, iterations_count_across_unrolled_copies_and_barriers);
  tcase_add_test(tests, a_request_that_is_not_there_is_an_error);
  tcase_add_test(tests, unknown_addresses_are_never_passed_off_as_free);
  tcase_add_test(tests, an_expression_stays_text_in_svg);
  tcase_add_test(tests, the_picture_in_the_docs_is_what_the_command_draws);
}
