/* The operations, as data. The table is in a header so that the compiler can fold a known row. */
#ifndef WB_MODEL_OP_H
#define WB_MODEL_OP_H

#include "warpbank/model.h"

typedef struct wb_op_row {
  char name[12];
  uint16_t needs;     /* wb_feature bits */
  uint8_t idle_lanes; /* the last lanes, whose addresses are ignored */
  uint8_t widths, kind;
  uint8_t turns; /* wavefronts for each pass */
  bool merges;   /* lanes on one word share a pass */
  uint8_t measured_widths;
} wb_op_row;

enum { WB_ANY_WIDTH = 31 };

/* clang-format off */
static const wb_op_row wb_op_rows[WB_OP_COUNT] = {
  /* name          needs          idle  widths          kind          turns  merges  measured */
  {"ld",           0,                0, WB_ANY_WIDTH,   WB_SHARED_LOAD,   1, true,  WB_ANY_WIDTH},
  {"st",           0,                0, WB_ANY_WIDTH,   WB_SHARED_STORE,  1, true,  WB_ANY_WIDTH},
  {"ldmatrix.x1",  WB_HAS_LDMATRIX, 24, 16,             WB_SHARED_LOAD,   1, true,  16},
  {"ldmatrix.x2",  WB_HAS_LDMATRIX, 16, 16,             WB_SHARED_LOAD,   1, true,  16},
  {"ldmatrix.x4",  WB_HAS_LDMATRIX,  0, 16,             WB_SHARED_LOAD,   1, true,  16},
  {"stmatrix.x1",  WB_HAS_STMATRIX, 24, 16,             WB_SHARED_STORE,  1, true,  16},
  {"stmatrix.x2",  WB_HAS_STMATRIX, 16, 16,             WB_SHARED_STORE,  1, true,  16},
  {"stmatrix.x4",  WB_HAS_STMATRIX,  0, 16,             WB_SHARED_STORE,  1, true,  16},
  {"atom.add",     0,                0, 4 | 8 | 16,     WB_SHARED_ATOMIC, 1, false, 4 | 8 | 16},
  {"atom.cas",     0,                0, 2 | 4 | 8 | 16, WB_SHARED_ATOMIC, 2, false, 4 | 8 | 16},
  {"atom.inc1",    0,                0, 4,              WB_SHARED_ATOMIC, 1, false, 4},
  {"atom.loop",    0,                0, WB_ANY_WIDTH,   WB_SHARED_ATOMIC, 2, false, 0},
  {"cp.async.ca",  WB_HAS_CP_ASYNC,  0, 4 | 8 | 16,     WB_SHARED_STORE,  1, false, 4 | 8 | 16},
  {"cp.async.cg",  WB_HAS_CP_ASYNC,  0, 16,             WB_SHARED_STORE,  1, false, 0},
  {"ld.const",     0,                0, WB_ANY_WIDTH,   WB_CONSTANT_LOAD, 1, true,  WB_ANY_WIDTH},
};
/* clang-format on */

#endif
