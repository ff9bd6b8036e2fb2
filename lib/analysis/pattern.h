/* Making a wb_pattern from any source of IR. */
#ifndef WB_ANALYSIS_PATTERN_H
#define WB_ANALYSIS_PATTERN_H

#include "ir/ir.h"
#include "warpbank/pattern.h"

wb_status wb_pattern_make(wb_function *(*build)(wb_context *, const void *), const void *argument,
                          const wb_allocator *allocator, wb_pattern **pattern, wb_error *error);
/* Fills in `width` and `element`, and checks them. */
void wb_access_defaults(wb_context *context, wb_access *access);

#endif
