/* Looking at what the CUDA front end makes of a source, through the public API. */
#ifndef TEST_SUPPORT_PROBE_H
#define TEST_SUPPORT_PROBE_H

#include "warpbank.h"

/* Code before a kernel, the kernel's statements, and what should come of them. */
typedef struct probe {
  const char *before, *body, *expected;
} probe;

/* These return text that lasts until the next call. A failure is "<status>: <message>", where the
 * status is "bad", "unsupported" or "limit". */

/* Each site that makes requests, as "text:op<width>*requests/wavefronts", then each note's name. */
const char *probe_sites(const wb_source *source, const wb_options *options);
/* The same for a kernel of one warp, as written, with `int *out`, `int t` and `int s[1024]`. */
const char *probe_accesses(const probe *code);
/* The numbers that the statements pass to SEE(), in lane 3. */
const char *probe_values(const probe *code);

#endif
