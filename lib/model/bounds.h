/* What the engine needs from the model beyond the cost of a known request. */
#ifndef WB_MODEL_BOUNDS_H
#define WB_MODEL_BOUNDS_H

#include "warpbank/model.h"

/* A request of which only part is known. An unknown lane's address is its entry in
 * `request.address` plus some multiple of `step`, modulo 2^32, and lies in [first, end). */
typedef struct wb_vague_request {
  wb_request request; /* the mask holds every lane that may be active */
  uint32_t sure;      /* the lanes that certainly are */
  bool all_or_none;   /* the other lanes are active together or not at all */
  uint32_t unknown;   /* lanes whose address has an unknown part */
  bool same_offset;   /* that part is the same in all of them */
  uint32_t step;      /* a power of two */
  uint32_t first, end;
} wb_vague_request;

/* Bounds that hold for every valid request that fits the description. */
void wb_cost_bounds(const wb_arch *arch, const wb_vague_request *vague, wb_cost *cost);

/* Moving every address by a multiple of this power of two leaves the cost and alignment alone. */
uint32_t wb_cost_period(const wb_arch *arch, wb_op op, uint32_t width);

/* The distinct bytes that a valid request's lanes want. */
uint32_t wb_bytes_wanted(const wb_request *request);

/* The lanes whose addresses an operation uses: all but for ldmatrix and stmatrix .x1 and .x2. */
uint32_t wb_op_lanes(wb_op op);

#endif
