/* A Check suite that guards a tile's layout, with no GPU.
 *
 *   cc tile_test.c $(pkg-config --cflags --libs warpbank check) -o tile_test && ./tile_test */
#include <check.h>
#include <warpbank_assert.h>

/* In a real project, this comes from the header that the kernel includes. */
static int tile_index(int row, int column) { return row * 32 + (column ^ row); }

static int along_a_row(const wb_thread *thread) { return tile_index(thread->y, thread->x); }
static int down_a_column(const wb_thread *thread) { return tile_index(thread->x, thread->y); }

START_TEST(the_tile_transposes_without_conflicts) {
  WB_ASSERT_CONFLICT_FREE(.function = along_a_row, .block = {32, 32}, .op = WB_STORE);
  WB_ASSERT_CONFLICT_FREE(.function = down_a_column, .block = {32, 32});
}
END_TEST

START_TEST(a_plain_tile_would_not) { WB_ASSERT_WAVEFRONTS(32, "lane * 32"); }
END_TEST

int main(void) {
  TCase *tests = tcase_create("tile");
  tcase_add_test(tests, the_tile_transposes_without_conflicts);
  tcase_add_test(tests, a_plain_tile_would_not);
  Suite *suite = suite_create("layouts");
  suite_add_tcase(suite, tests);
  SRunner *runner = srunner_create(suite);
  srunner_run_all(runner, CK_ENV);
  int failed = srunner_ntests_failed(runner);
  srunner_free(runner);
  return failed != 0;
}
