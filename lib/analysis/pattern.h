/* Making a wb_pattern from any source of IR. */
#ifndef WB_ANALYSIS_PATTERN_H
#define WB_ANALYSIS_PATTERN_H

#include "engine/program.h"
#include "warpbank/pattern.h"

struct wb_pattern {
  const wb_program *program;
};

wb_status wb_pattern_make(wb_function *(*build)(wb_context *, const void *), const void *argument,
                          const wb_allocator *allocator, wb_pattern **pattern, wb_error *error);
/* Fills in `width` and `element`, and checks them. */
void wb_access_defaults(wb_context *context, wb_access *access);

#endif
