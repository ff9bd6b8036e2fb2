/* How many blocks fit on an SM, and how fast a card's shared memory can be. */
#ifndef WARPBANK_OCCUPANCY_H
#define WARPBANK_OCCUPANCY_H

#include "model.h"

WB_BEGIN_API

/* What one block needs. */
typedef struct wb_block_needs {
  uint32_t threads;
  uint32_t registers;    /* for each thread; 0 leaves registers out of account */
  uint32_t shared_bytes; /* static and dynamic together */
} wb_block_needs;

typedef enum wb_resource {
  WB_RESOURCE_WARPS,
  WB_RESOURCE_BLOCKS,
  WB_RESOURCE_REGISTERS,
  WB_RESOURCE_SHARED,
  WB_RESOURCE_COUNT
} wb_resource;

#define WB_UNLIMITED UINT32_MAX

typedef struct wb_occupancy {
  uint32_t blocks, warps; /* on one SM at a time; 0 if the block cannot launch */
  double fraction;        /* of the warps that an SM can hold */
  /* The blocks that each resource would allow, or WB_UNLIMITED. Those equal to `blocks` limit. */
  uint32_t allowed[WB_RESOURCE_COUNT];
} wb_occupancy;

/* Assumes the largest shared-memory carve-out, and the opt-in for more than 48 KiB a block. */
WB_API wb_status wb_occupancy_of(const wb_arch *arch, const wb_block_needs *needs,
                                 wb_occupancy *occupancy, wb_error *error);
/* "warps", "blocks", "registers" or "shared". */
WB_API const char *wb_resource_name(wb_resource resource);

/* The most bytes that one SM moves in a clock, with accesses of `width` bytes; 0 for the best. */
WB_API double wb_arch_bytes_per_clock(const wb_arch *arch, uint32_t width);
/* The same for a whole card, in bytes a second. */
WB_API double wb_card_bandwidth(const wb_card *card, const wb_arch *arch, uint32_t width);
/* The least time that `cycles` of shared memory take, when `blocks` blocks spread them over the
 * card's SMs; 0 for enough blocks to fill it. */
WB_API double wb_card_seconds(const wb_card *card, uint64_t cycles, uint64_t blocks);

WB_END_API

#endif
