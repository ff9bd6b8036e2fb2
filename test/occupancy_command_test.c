/* `warpbank occupancy`. */
#include "support/command.h"
#include "support/suite.h"

#define K20C_QUESTION "warpbank occupancy --arch K20c --block 32 --smem 2048 --seen 210"

START_TEST(a_k20c_at_210_gigabytes_a_second_is_not_bound) {
  outcome run = run_shell(K20C_QUESTION);
  assert_status(run, 0);
  assert_contains(run.out, "Bound by shared bandwidth? No");
  assert_contains(run.out, "Occupancy 25%: 16 of 64 warps on each SM, limited by blocks per SM.");
  assert_contains(run.out, "K20c: 2350 GB/s");
  assert_contains(run.out, "4-byte accesses it is 50% of that: 1175 GB/s");
}
END_TEST

static const char *const fields[][3] = {
    {K20C_QUESTION, "occupancy", "0.25"},
    {K20C_QUESTION, "bound", "false"},
    {K20C_QUESTION, "blocks_allowed.registers", "null"},
    {K20C_QUESTION " --seen 1000", "bound", "true"},
    {K20C_QUESTION " --seen 1000 --width 8", "bound", "false"},
    {"warpbank occupancy --arch sm_35 --sms 13 --clock 706", "ceiling_gb_per_s", "2349.6"},
    {"warpbank occupancy --block 32,8 --regs 64", "blocks", "4"},
    {"warpbank occupancy --block 65536,65536", "blocks", "0"},
    {"warpbank occupancy --arch sm_10", "limits.warps_per_sm", "24"},
};

START_TEST(json_has_the_figures) {
  outcome run = run_shell("%s --json", fields[_i][0]);
  assert_status(run, 0);
  assert_json(run.out, fields[_i][1], fields[_i][2]);
}
END_TEST

static const char *const mistakes[][2] = {
    {"--seen 210", "needs a card"}, {"--arch T4 --seen fast", "GB/s"}, {"--sms 13", "--clock"},
    {"--smem 64", "--block"},       {"--width 3", "1, 2, 4, 8 or 16"},
};

START_TEST(half_a_question_is_refused) {
  outcome run = run_shell("warpbank occupancy %s", mistakes[_i][0]);
  assert_status(run, 2);
  assert_contains(run.err, mistakes[_i][1]);
}
END_TEST

void add_tests(TCase *tests) {
  tcase_add_test(tests, a_k20c_at_210_gigabytes_a_second_is_not_bound);
  tcase_add_loop_test(tests, json_has_the_figures, 0, sizeof fields / sizeof *fields);
  tcase_add_loop_test(tests, half_a_question_is_refused, 0, sizeof mistakes / sizeof *mistakes);
}
