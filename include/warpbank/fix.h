/* Layouts that remove conflicts, and patches that apply them. docs/fix.md describes both. */
#ifndef WARPBANK_FIX_H
#define WARPBANK_FIX_H

#include "report.h"

WB_BEGIN_API

/* Where index i goes. */
typedef enum wb_layout_kind {
  WB_LAYOUT_SWIZZLE,         /* i ^ each term: one that CuTe's Swizzle can write */
  WB_LAYOUT_XOR,             /* the same, in general */
  WB_LAYOUT_PADDED_ROWS,     /* i + i / period * spare, where the period is a declared row */
  WB_LAYOUT_PADDED_ELEMENTS, /* the same, where it is one struct */
  WB_LAYOUT_SPARE,           /* the same, for any period */
  WB_LAYOUT_SWAPPED,         /* i % period * rows + i / period, where the period is a row */
  WB_LAYOUT_SPLIT            /* the same, where it is one struct */
} wb_layout_kind;

/* (i >> shift & mask) * factor */
typedef struct wb_xor_term {
  uint32_t shift, mask, factor;
} wb_xor_term;

enum { WB_MOST_XOR_TERMS = 8 };

/* A one-to-one map from an array's indices to those of its storage. */
typedef struct wb_layout {
  wb_layout_kind kind;
  uint32_t unit; /* the bytes that an index counts */
  uint32_t period, spare, rows;
  uint32_t term_count;
  wb_xor_term terms[WB_MOST_XOR_TERMS];
} wb_layout;

/* Where a layout puts the byte that was at `offset` in its array. Both are below 16 MiB. */
WB_API uint32_t wb_layout_place(const wb_layout *layout, uint32_t offset);

/* Sums over an array's accesses in all launches: the worst case, where they are a range. */
typedef struct wb_array_cost {
  uint64_t wavefronts, conflicts;
  uint32_t blocks_per_sm; /* as threads and shared memory allow, in the costliest launch */
} wb_array_cost;

typedef struct wb_layout_choice {
  wb_layout layout;
  wb_array_cost after;
  uint32_t extra_bytes;
  const char *summary;   /* in words */
  const char *code;      /* the new index, as a C expression in i */
  const char *cute;      /* "Swizzle<3,3,3>", or NULL if CuTe has no name for it */
  const char *condition; /* if not NULL, the layout is only for launches where this holds */
  bool analysed;         /* `after` comes from analysing the patched source, not from the map */
  bool applied;          /* the patch uses this one */
  const char *obstacle;  /* why it cannot be patched in, if that was tried; else NULL */
} wb_layout_choice;

/* An array that has conflicts, or may have. */
typedef struct wb_array_fix {
  const char *name, *kernel; /* the kernel of its costliest launch */
  wb_array array;
  wb_array_cost before;
  bool exact;
  const wb_layout_choice *choices; /* by wavefronts, then bytes; each is a gain */
  size_t choice_count;
  const char *remark;     /* what no layout can cure or what is not known, and why; or NULL */
  const char *assumption; /* what the patch needs of the host; or NULL */
} wb_array_fix;

typedef enum wb_fix_outcome {
  WB_FIX_NEEDLESS, /* there is no conflict */
  WB_FIX_FOUND,    /* a patch for CUDA source, else a layout, lowers the wavefronts */
  WB_FIX_ADVICE,   /* a layout would, but the source cannot be patched safely */
  WB_FIX_NONE,     /* no layout that was tried helps */
  WB_FIX_UNKNOWN   /* addresses are unknown, or the analysis left something out */
} wb_fix_outcome;

typedef struct wb_fix {
  wb_fix_outcome outcome;
  const char *arch;
  const wb_array_fix *arrays;
  size_t array_count;
  const char *const *omissions; /* what the analysis left out */
  size_t omission_count;
  /* The whole fixed source, and a unified diff, in the source's own bytes. NULL with no patch. */
  const char *patched, *diff;
} wb_fix;

/* Searches for layouts. `result` must have been made with `keep_requests`. Given the `source` and
 * `options` that made it, CUDA is patched too; otherwise both may be NULL. The fix does not refer
 * to any of them. Free it with wb_fix_free. */
WB_API wb_status wb_fix_find(const wb_result *result, const wb_source *source,
                             const wb_options *options, wb_fix **fix, wb_error *error);
WB_API void wb_fix_free(wb_fix *fix);

/* The choices as text, without the diff; and everything but `patched` as one JSON object. */
WB_API wb_status wb_report_fix(const wb_fix *fix, const wb_report *report);
WB_API wb_status wb_report_fix_json(const wb_fix *fix, const wb_report *report);

WB_END_API

#endif
