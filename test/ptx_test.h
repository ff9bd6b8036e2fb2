/* Analysing PTX that a test writes. */
#ifndef TEST_PTX_TEST_H
#define TEST_PTX_TEST_H

#include "support/command.h"
#include "support/suite.h"
#include "warpbank.h"

#include <stdio.h>

#define PTX_HEAD ".version 8.3\n.target sm_90\n.address_size 64\n"
/* The body goes on from line 5. */
#define PTX_KERNEL                                                                                 \
  ".entry k(.param .u64 out) { .reg .b16 %h<4>; .reg .b32 %r<9>, %lane; .reg .b64 %d<5>; "         \
  ".reg .pred %p<4>; .reg .f32 %f<4>; .reg .f64 %g<3>; mov.u32 %lane, %laneid;\n"

static inline wb_status try_ptx(const char *text, wb_options options, wb_result **result,
                                wb_error *error) {
  if (!options.block.x) options.block.x = 32;
  return wb_analyze(&(wb_source){.path = "t.ptx", .text = text}, &options, result, error);
}

static inline wb_result *analyze_ptx(const char *text, wb_options options) {
  wb_result *result;
  wb_error error;
  ck_assert_msg(!try_ptx(text, options, &result, &error), "%u:%u: %s in\n%.2000s", error.line,
                error.column, error.message, text);
  return result;
}

/* The text lasts until the next call. */
static inline const char *ptx_with(const char *before, const char *body, const char *end) {
  static char text[1 << 13];
  snprintf(text, sizeof text, "%s%s%s%s%s}\n", PTX_HEAD, before, PTX_KERNEL, body, end);
  return text;
}

#endif
