/* The builder's insides, for its own files and for passes. */
#ifndef WB_IR_BUILDER_H
#define WB_IR_BUILDER_H

#include "ir/build.h"

struct wb_ir_tables {
  wb_value *numbered; /* a hash set of pure instructions, so that each is made once */
  uint32_t numbered_count, numbered_capacity;
  WB_LIST(struct wb_ir_cell *) cells; /* by object: what was last stored at each offset */
  uint32_t epoch;                     /* counts stores that may have hit any local */
  uint32_t simplify_depth;
  bool hoist; /* put each pure instruction outside every loop that it does not depend on */
};

/* Goes on building a function that exists. */
void wb_ir_resume(wb_ir_builder *builder, wb_function *function);
/* The same, once `function->context` has changed: empties the instructions, blocks and sites, and
 * moves the other lists there. */
void wb_ir_restart(wb_ir_builder *builder, wb_function *function);
/* Adds an instruction just as it is. */
wb_value wb_ir_append(wb_ir_builder *builder, wb_instruction instruction);
wb_value wb_ir_add_phi(wb_function *function, uint32_t block, unsigned bits);

/* A simpler value equal to a pure instruction, or 0. May put its operands in standard order. */
wb_value wb_ir_simplify(wb_ir_builder *builder, wb_instruction *x);
/* An upper bound on the value as an unsigned number. */
uint64_t wb_ir_largest(const wb_function *function, wb_value value);
/* Splits `value` into base + constant. The base is 0 for a constant. */
wb_value wb_ir_split_offset(const wb_function *function, wb_value value, uint64_t *offset);

/* Whether an address is evidently in a local object. */
bool wb_ir_is_local(const wb_function *function, wb_value address);

/* `size` bytes of `value` from byte `first`, zero-extended. */
wb_value wb_ir_extract(wb_ir_builder *builder, wb_value value, unsigned first, unsigned size);
/* `whole`, which may be 0 for none, with zero-extended `part` put in at byte `first`. */
wb_value wb_ir_insert(wb_ir_builder *builder, unsigned bits, wb_value whole, wb_value part,
                      unsigned first);

static inline unsigned wb_ir_bits_for(uint64_t size) { return size > 4 ? 64 : 32; }

#endif
