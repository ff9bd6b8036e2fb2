/* prove against brute force, on random expressions. SEEDS in the environment runs more. */
#include "support/suite.h"

#include <warpbank.h>

#include <stdio.h>
#include <stdlib.h>

typedef struct writer {
  uint64_t seed;
  char text[4096];
  int length;
} writer;

#define PICK(w, array) (array)[random_below(&(w)->seed, sizeof(array) / sizeof *(array))]

/* `@` is an operand, and `#` a positive number. */
static void write_expression(writer *w, int depth) {
  static const char *const leaves[] = {"tid", "tid", "lane",    "k",       "k",
                                       "j",   "#",   "(2*k+1)", "(lane/2)"};
  static const char *const forms[] = {"(@ + @)",         "(@ + @)",
                                      "(@ * @)",         "(@ * #)",
                                      "(@ - @)",         "(@ % #)",
                                      "(@ / #)",         "(@ ^ @)",
                                      "(@ & #)",         "(@ >> 2)",
                                      "(k > # ? @ : @)", "min(@, @)",
                                      "(lane + 32 * @)", "(lane * (2 * @ + 1))"};
  static const int numbers[] = {1, 2, 3, 4, 5, 8, 16, 31, 32, 33, 64, 200, 701};
  for (const char *c = depth && random_below(&w->seed, 6) ? PICK(w, forms) : PICK(w, leaves); *c;
       c++) {
    if (*c == '@')
      write_expression(w, depth - 1);
    else if (*c == '#')
      w->length += sprintf(w->text + w->length, "%d", PICK(w, numbers));
    else
      w->text[w->length++] = *c;
  }
}

static bool fails_at(const wb_pattern *pattern, const wb_options *options, uint32_t limit,
                     int32_t k, int32_t j) {
  wb_tally total;
  return !wb_pattern_cost(pattern, options, (int32_t[]){k, j}, &total, NULL) &&
         total.max_ways_min > limit;
}

START_TEST(no_false_proof_and_no_false_counterexample) {
  static const char *const archs[] = {"sm_90", "sm_90", "sm_90", "sm_35", "sm_20", "sm_13"};
  static const uint32_t widths[] = {4, 4, 4, 4, 1, 2, 8, 16};
  writer w = {.seed = (uint64_t)_i};
  write_expression(&w, 3);
  wb_access access = {.index = w.text,
                      .width = PICK(&w, widths),
                      .op = random_below(&w.seed, 4) ? WB_LOAD : WB_STORE,
                      .condition = random_below(&w.seed, 5) ? NULL : "lane < k + j"};
  wb_options options = {
      .arch = wb_arch_find(PICK(&w, archs)), .block = {48, 1, 1}, .work_limit = 3000000};
  int32_t first = random_below(&w.seed, 3) ? 0 : -300, last = first + 1500,
          last_j = random_below(&w.seed, 2) ? 0 : 5;
  wb_conjecture conjecture = {(wb_symbol_range[]){{"k", true, first, last}, {"j", true, 0, last_j}},
                              2,
                              {.max_ways = 1 + (_i % 3 == 0)}};
  wb_pattern *pattern;
  ck_assert_int_eq(
      wb_pattern_compile(&access, 1, (const char *[]){"k", "j"}, 2, NULL, &pattern, NULL), WB_OK);
  int32_t k = first, j = 0;
  while (k <= last && !fails_at(pattern, &options, conjecture.gate.max_ways, k, j)) {
    k += j == last_j;
    j = j == last_j ? 0 : j + 1;
  }
  wb_proof *proof;
  wb_status status = wb_pattern_prove(pattern, &options, &conjecture, &proof, NULL);
  ck_assert_msg(status == WB_OK || (status == WB_BAD_REQUEST && k > last), "%s is refused", w.text);
  if (!status && proof->verdict == WB_PASS)
    ck_assert_msg(k > last, "%s is proved, but fails at k=%d j=%d", w.text, k, j);
  if (!status && proof->verdict == WB_FAIL) {
    int32_t found_k = (int32_t)proof->counterexample[0].value,
            found_j = (int32_t)proof->counterexample[1].value;
    ck_assert_msg(fails_at(pattern, &options, conjecture.gate.max_ways, found_k, found_j),
                  "%s holds at k=%d", w.text, found_k);
    ck_assert_msg(!proof->smallest || (found_k == k && found_j == j), "%s fails at k=%d, before %d",
                  w.text, k, found_k);
  }
  wb_proof_free(proof);
  wb_pattern_free(pattern);
}
END_TEST

void add_tests(TCase *tests) {
  const char *asked = getenv("SEEDS");
  tcase_add_loop_test(tests, no_false_proof_and_no_false_counterexample, 0,
                      asked ? (int)strtol(asked, NULL, 10) : 400);
}
