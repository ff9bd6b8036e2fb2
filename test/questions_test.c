/* The commands of examples/questions/README.md, and the answers that it gives. */
#include "support/command.h"
#include "support/suite.h"

#include <stdio.h>

static outcome ask(int question, const char *options) {
  outcome run =
      run_shell("eval \"$(grep '^    warpbank' examples/questions/README.md | sed -n %dp) %s\"",
                question, options);
  assert_status(run, 0);
  return run;
}

START_TEST(broadcasts_lower_efficiency_and_cost_nothing) {
  outcome run = ask(1, "");
  assert_contains(run.out, "is 6.1% over loads and stores. Broadcasts lower it");
  assert_contains(run.out, "they cost nothing");
  run = ask(1, "--json");
  assert_json(run.out, "totals.shared_load.wavefronts", "567");
  assert_json(run.out, "totals.shared_load.conflicts", "0");
}
END_TEST

START_TEST(small_blocks_are_not_bound_by_bandwidth) {
  assert_contains(ask(2, "").out, "2350 GB/s");
  outcome run = ask(2, "--json");
  assert_json(run.out, "occupancy", "0.25");
  assert_json(run.out, "bound", "false");
}
END_TEST

START_TEST(conflicts_in_one_tile_are_below_the_noise) {
  static const char *const loads[] = {"32", "1024", "32", "1024", "32", "1024", "32"};
  outcome run = ask(3, "");
  assert_contains(run.out, "shared_load_transactions_per_request 32.00");
  assert_contains(run.out, "992 of them on conflicts");
  assert_contains(run.out, "0.57 microseconds, below the noise");
  run = ask(3, "--json");
  for (int i = 0; i < 7; i++) {
    char path[64];
    snprintf(path, sizeof path, "launches.%d.totals.shared_load.wavefronts", i);
    assert_json(run.out, path, loads[i]);
  }
}
END_TEST

START_TEST(packed_shorts_are_two_way) {
  outcome run = ask(4, "--json");
  assert_json(run.out, "launches.0.totals.shared_load.max_ways", "1");
  assert_json(run.out, "launches.1.totals.shared_load.max_ways", "2");
}
END_TEST

START_TEST(the_constant_read_serializes) {
  assert_contains(ask(5, "").out, "use shared memory or a texture");
  outcome run = ask(5, "--json");
  assert_json(run.out, "totals.shared_load.max_ways", "1");
  assert_json(run.out, "totals.constant_load.max_ways", "16");
}
END_TEST

void add_tests(TCase *tests) {
  tcase_add_test(tests, broadcasts_lower_efficiency_and_cost_nothing);
  tcase_add_test(tests, small_blocks_are_not_bound_by_bandwidth);
  tcase_add_test(tests, conflicts_in_one_tile_are_below_the_noise);
  tcase_add_test(tests, packed_shorts_are_two_way);
  tcase_add_test(tests, the_constant_read_serializes);
}
