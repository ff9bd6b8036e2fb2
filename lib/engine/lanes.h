/* Arithmetic on 32 lanes at once. One source, compiled for each vector width. */
#ifndef WB_ENGINE_LANES_H
#define WB_ENGINE_LANES_H

#include "ir/ir.h"

/* The result overlaps no operand. */
typedef void wb_lane_kernel(void *restrict result, const void *restrict a, const void *restrict b,
                            const void *restrict c);

/* An access's address is (value + offset) * scale; value + offset - low may not exceed span. */
typedef struct wb_address_rule {
  uint32_t offset, scale, low, span;
} wb_address_rule;

typedef struct wb_lane_kernels {
  /* By opcode, and by whether the operands have 64 bits; NULL where there is none. */
  wb_lane_kernel *of[WB_IR_SELECT + 1][2];
  uint32_t (*nonzero)(const uint32_t *lanes);
  void (*blend)(uint32_t *restrict to, const uint32_t *restrict from, uint32_t mask);
  /* Sets lane i to first + i * step. */
  void (*count)(uint32_t *lanes, uint32_t first, uint32_t step);
  /* Takes from each lane of `low`, none past limit + 31, its multiples of `limit`, and sets `high`
   * to `base` plus their number. */
  void (*carry)(uint32_t *restrict low, uint32_t *restrict high, uint32_t limit, uint32_t base);
  /* Returns the lanes that are out of bounds. */
  uint32_t (*addresses)(uint32_t *restrict to, const uint32_t *restrict from, wb_address_rule rule);
} wb_lane_kernels;

const wb_lane_kernels *wb_lane_kernels_for(wb_path path);

#endif
