#include "support/command.h"
#include "support/suite.h"

static size_t occurrences(const char *text, const char *part) {
  size_t count = 0;
  for (; (text = strstr(text, part)); text++) count++;
  return count;
}

static const char KERNEL[] =
    "__global__ void k(int *p) {\\n  __shared__ int s[1024]; // <b>&amp;\\n"
    "  s[threadIdx.x * 2] = 1; __syncthreads();\\n"
    "  p[0] = s[threadIdx.x];\\n  p[99] = s[p[threadIdx.x + 1]];\\n}";

START_TEST(each_access_is_marked_under_its_line_and_drawn_if_it_can_be) {
  outcome run = run_shell("printf '%s' | warpbank analyze - --block 32 --html", KERNEL);
  assert_status(run, 0);
  assert_contains(run.out, "__syncthreads();</div>\n<a class=\"mark conflict\" href=\"#access1\">"
                           "<b>conflict</b>: the store to `s` is 2-way");
  assert_contains(run.out, "<a class=\"mark free\" href=\"#access2\">");
  assert_contains(run.out, "<a class=\"mark undecided\" href=\"#access3\">");
  assert_contains(run.out, "There is no picture");
  ck_assert_uint_eq(occurrences(run.out, "<h3 id=\"access"), 3);
  ck_assert_uint_eq(occurrences(run.out, "<svg "), 2);
  ck_assert_uint_eq(occurrences(run.out, "class=\"line\""), 6);
}
END_TEST

START_TEST(the_page_needs_no_other_file) {
  outcome run = run_shell("warpbank analyze --html -e lane -e 'lane * 2'");
  ck_assert_uint_eq(occurrences(run.out, "<svg "), 2);
  ck_assert_uint_eq(occurrences(run.out, "http"), occurrences(run.out, "xmlns=\"http"));
  assert_lacks(run.out, "src=");
  assert_lacks(run.out, "url(");
  assert_lacks(run.out, "<script");
}
END_TEST

START_TEST(source_and_file_names_stay_text) {
  outcome run = run_shell("cd $SCRATCH; printf '%s' >'<b>.cu'; "
                          "warpbank analyze '<b>.cu' --block 32 --html | sed 's/<b>[a-z]*<.b>//'",
                          KERNEL);
  assert_contains(run.out, "// &#60;b&#62;&#38;amp;");
  assert_contains(run.out, "<h1>&#60;b&#62;.cu on sm_90</h1>");
  assert_lacks(run.out, "<b>");
}
END_TEST

START_TEST(line_ends_and_a_byte_order_mark_change_nothing) {
  outcome run =
      run_shell("cd $SCRATCH; page() { warpbank analyze - --block 32 --html; }; "
                "printf '%s\\n' >k.cu; page <k.cu >clean; test -s clean && "
                "{ printf '\\357\\273\\277'; awk '{ printf \"%%s\\r\\n\", $0 }' k.cu; } | "
                "page | cmp - clean",
                KERNEL);
  assert_status(run, 0);
}
END_TEST

START_TEST(html_excludes_other_forms) {
  outcome run = run_shell("warpbank analyze -e lane --html --json");
  assert_status(run, 2);
  run = run_shell("warpbank analyze -e 'lane * n' --html --sweep n=1..2");
  assert_status(run, 2);
}
END_TEST

void add_tests(TCase *tests) {
  tcase_add_test(tests, each_access_is_marked_under_its_line_and_drawn_if_it_can_be);
  tcase_add_test(tests, the_page_needs_no_other_file);
  tcase_add_test(tests, source_and_file_names_stay_text);
  tcase_add_test(tests, line_ends_and_a_byte_order_mark_change_nothing);
  tcase_add_test(tests, html_excludes_other_forms);
}
