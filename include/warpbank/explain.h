/* One request, pass by pass: as data, as a picture, and on a page with its source. */
#ifndef WARPBANK_EXPLAIN_H
#define WARPBANK_EXPLAIN_H

#include "report.h"

WB_BEGIN_API

enum { WB_MAX_PIECES = 4, WB_MAX_PASSES = 32 * WB_MAX_PIECES };

typedef struct wb_pass {
  uint8_t group; /* its lanes start at group * group_lanes */
  uint8_t part;  /* of an access that is made in parts, one after the other */
  uint8_t turn;  /* from 0 within its group and part: all later ones are conflicts */
} wb_pass;

/* Which lanes go in which pass. A piece is what a lane wants of one bank. The order within a bank
 * is the hardware's secret: here lower lanes go first, and where order matters it is the slowest.
 * The retries of an atomic loop, and Fermi's extra pass, count in `cost` alone. */
typedef struct wb_schedule {
  wb_cost cost;
  uint32_t lanes; /* the active ones whose addresses count */
  uint32_t group_lanes;
  bool paired;    /* the lane-pair rule has doubled the groups */
  uint32_t banks; /* 0 for constant memory */
  uint32_t pieces, parts;
  uint32_t pass_count;
  wb_pass passes[WB_MAX_PASSES];
  uint8_t pass_of[32][WB_MAX_PIECES], bank_of[32][WB_MAX_PIECES]; /* by lane and piece */
} wb_schedule;

/* WB_BAD_REQUEST where wb_cost_one gives it. */
WB_API wb_status wb_request_schedule(const wb_arch *arch, const wb_request *request,
                                     wb_schedule *schedule);

typedef enum wb_picture_format {
  WB_PICTURE_TEXT,   /* for a terminal of 100 columns */
  WB_PICTURE_COLOUR, /* the same with ANSI colours */
  WB_PICTURE_SVG,    /* one <svg> element with no ids, styles or links: a file, or part of a page */
  WB_PICTURE_JSON
} wb_picture_format;

/* Draws lanes against banks, with the cost and a sentence on the rule at work. */
WB_API wb_status wb_explain_request(const wb_arch *arch, const wb_request *request,
                                    wb_picture_format format, const wb_report *report);

/* The same for a result's worst request, saying where it is from and what may be worse. `pick` is
 * NULL, or that of the options that made the result. WB_BAD_INPUT: no request fits it.
 * WB_UNSUPPORTED: there may be one, but its addresses are not known. */
WB_API wb_status wb_explain_result(const wb_result *result, const wb_pick *pick,
                                   wb_picture_format format, const wb_report *report,
                                   wb_error *error);

/* One page that needs no other file: the source annotated, and a picture for each access.
 * `source` is NULL for a pattern; only its `path`, `text` and `length` are used. */
WB_API wb_status wb_report_html(const wb_result *result, const wb_source *source,
                                const wb_report *report);

WB_END_API

#endif
