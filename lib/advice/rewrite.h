/* The edits that give an array a layout. */
#ifndef WB_ADVICE_REWRITE_H
#define WB_ADVICE_REWRITE_H

#include "advice/edits.h"
#include "advice/uses.h"

/* The function that a patch adds, to map indices. */
typedef struct wb_helper {
  const char *name, *array;
  const wb_layout *layout;
  uint32_t row_length; /* if not 0, it maps a column */
  bool checks_columns; /* it is a template on the row's length, which may change */
  bool is_conditional;
  uint32_t run; /* if not 0, an overload keeps runs of this many elements in sight */
} wb_helper;

/* helper.c: with "\n" for each line's end. */
const char *wb_helper_text(wb_context *context, const wb_helper *helper);

/* rewrite.c: adds the edits, with offsets in the listing's file; or says why there are none. */
const char *wb_rewrite(const wb_uses *uses, const wb_layout_choice *choice, const char *helper_name,
                       wb_edits *edits);

/* condition.c: a test on a template's or kernel's parameter that holds in each launch with
 * conflicts, and fails in some other. False if there is none. */
bool wb_find_condition(const wb_uses *uses, wb_selection *selection);

/* compare.c: whether a launch of the patched source makes just the requests of the original, with
 * those to the subject moved as the choice says. Both are as written. */
bool wb_moves_as_chosen(const wb_subject *subject, const wb_layout_choice *choice,
                        const wb_launch *original, const wb_launch *patched);

#endif
