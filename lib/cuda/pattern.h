/* What the parsed and the node-built forms of a pattern share. */
#ifndef WB_CUDA_PATTERN_H
#define WB_CUDA_PATTERN_H

#include "cuda/translator.h"
#include "warpbank/pattern.h"

/* Starts a one-line kernel whose parameters are in scope. */
void wb_begin_pattern(wb_translator *t, wb_context *context, const char *const *parameters,
                      size_t parameter_count);

/* for (int counter = first; counter <= last; counter++), even if `last` is INT_MAX. */
typedef struct wb_counted_loop {
  wb_operand counter, last;
  uint32_t header, exit;
} wb_counted_loop;

wb_counted_loop wb_open_counted_loop(wb_translator *t, const char *name, wb_operand first,
                                     wb_operand last);
void wb_close_counted_loop(wb_translator *t, const wb_counted_loop *loop);
/* Goes on only in the threads where the condition holds. Returns the block to jump to after. */
uint32_t wb_open_guard(wb_translator *t, wb_operand condition);
void wb_indexed_access(wb_translator *t, const wb_access *access, wb_operand index);

#endif
