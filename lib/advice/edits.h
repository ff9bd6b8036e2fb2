/* Changes to a text, and the diff that makes them. */
#ifndef WB_ADVICE_EDITS_H
#define WB_ADVICE_EDITS_H

#include "base/text.h"

typedef struct wb_edit {
  uint32_t offset, removed;
  const char *inserted;
  uint32_t order; /* of edits at one offset */
} wb_edit;

typedef WB_LIST(wb_edit) wb_edits;

/* Sorts the edits too. NULL if two overlap. */
const char *wb_apply_edits(wb_context *context, const char *text, wb_edits edits);
/* A unified diff, for edits that have been applied. */
const char *wb_diff_edits(wb_context *context, const char *path, const char *text, wb_edits edits);

#endif
