/* Which memory each value may point into. */
#ifndef WB_IR_ORIGIN_H
#define WB_IR_ORIGIN_H

#include "ir/ir.h"

/* In a sum of two values, the firmer is taken for the pointer and the other for the offset. */
typedef enum wb_firmness {
  WB_ORIGIN_NONE,
  WB_ORIGIN_UNDECLARED, /* made from an undeclared name */
  WB_ORIGIN_POSSIBLE,   /* 64 bits from outside the kernel: if a pointer, then a global one */
  WB_ORIGIN_POINTER
} wb_firmness;

typedef struct wb_origin {
  uint8_t firmness;
  uint8_t spaces;  /* a bit for each wb_space; WB_SPACE_GENERIC's stands for "undeclared" */
  uint32_t object; /* 0 if it may be one of several */
  uint32_t label;  /* of the undeclared name */
} wb_origin;

typedef struct wb_origins {
  wb_origin *of_value;
  wb_origin *stored_in; /* by object; entry 0 holds what is stored where the object is unknown */
  uint32_t *storage;    /* by object: extern __shared__ arrays all share the first one's */
} wb_origins;

wb_origins wb_ir_origins(const wb_function *function);

static inline bool wb_origin_may_be(wb_origin origin, wb_space space) {
  return !origin.spaces || origin.spaces >> space & 1;
}

#endif
