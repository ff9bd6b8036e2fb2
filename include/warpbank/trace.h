/* Traces: requests as lines of text. docs/traces.md has the format. */
#ifndef WARPBANK_TRACE_H
#define WARPBANK_TRACE_H

#include "model.h"

#include <stdio.h>

WB_BEGIN_API

/* What a line's trailing `# wavefronts conflicts cycles` says. Negative: `-`, or no such comment.
 */
typedef struct wb_trace_figures {
  double wavefronts, conflicts, cycles;
} wb_trace_figures;

typedef struct wb_trace_line {
  uint64_t number; /* from 1 */
  wb_trace_figures figures;
} wb_trace_line;

typedef struct wb_trace wb_trace;

/* Reads from `stream`, which stays the caller's to close, in constant memory. `name` is for
 * errors, and must last as long as the reader. */
WB_API wb_status wb_trace_open(FILE *stream, const char *name, const wb_allocator *allocator,
                               wb_trace **trace, wb_error *error);
/* Reads up to `capacity` requests; a `count` of 0 means the end. `lines` may be NULL. The requests
 * before a bad line are delivered first, and the error comes from the next call. */
WB_API wb_status wb_trace_read(wb_trace *trace, wb_request *requests, wb_trace_line *lines,
                               size_t capacity, size_t *count, wb_error *error);
WB_API void wb_trace_close(wb_trace *trace);

enum { WB_TRACE_LINE_BYTES = 512 };
/* Writes one line, with its newline and a NUL, and returns its length. `figures` may be NULL. */
WB_API size_t wb_trace_format(const wb_request *request, const wb_trace_figures *figures,
                              char line[WB_TRACE_LINE_BYTES]);

WB_END_API

#endif
