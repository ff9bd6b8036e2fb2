/* What nvcc's front half and the assembler do to accesses, as docs/merging.md sets out. These
 * passes follow wb_ir_resolve. They change which requests are made, never what a kernel computes.
 */
#ifndef WB_IR_COMPILER_COMPILER_H
#define WB_IR_COMPILER_COMPILER_H

#include "ir/passes.h"

/* Where the targets differ. */
typedef struct wb_compiler_rules {
  bool knows_offsets;     /* an array's offset is a plain constant, not part of a base register */
  bool biases_pointers;   /* a pointer through a loop unrolled by guess is kept 2 elements ahead */
  bool joins_loads;       /* loads on the two sides of a branch may become one */
  bool counts_increments; /* it has ATOMS.POPC.INC */
} wb_compiler_rules;

/* weight.c: about the machine instructions that a block takes, in halves. */
uint32_t wb_ir_block_weight(const wb_function *function, uint32_t block);
/* Whether an instruction becomes a branch to a slow path, as a float division does. */
bool wb_ir_has_slow_path(const wb_function *function, const wb_instruction *instruction);

/* unroll.c: plans for wb_ir_rebuild, or NULL if there is nothing to do. */
const wb_loop_plan *wb_ir_plan_full_unrolling(const wb_function *function, bool from_ptx);
const wb_loop_plan *wb_ir_plan_partial_unrolling(const wb_function *function, bool from_ptx);

/* forward.c: gives a load the value that an earlier load or store had. True if any got one. */
bool wb_ir_forward_loads(wb_function *function);

/* unused.c */
/* With `keep_unread`, only those whose values were forwarded. */
void wb_ir_drop_unused_loads(wb_function *function, bool keep_unread);
void wb_ir_drop_unread_arrays(wb_function *function);
void wb_ir_drop_overwritten_stores(wb_function *function);
/* Sets `used` and `extends` on each plain load. */
void wb_ir_note_used_bytes(wb_function *function);

/* invariant.c: an access that a loop would repeat unchanged is made on its first trip only. */
void wb_ir_hoist_invariant_accesses(wb_function *function);

/* raise.c, sink.c and join.c: moving an access across a branch changes its lanes. */
/* Moves a load above a branch if the thread makes it either way. True if any moved. */
bool wb_ir_raise_common_loads(wb_function *function);
void wb_ir_sink_loads(wb_function *function);
void wb_ir_join_branch_accesses(wb_function *function, const wb_compiler_rules *rules);

/* merge.c: as the front half does if `rules` is NULL, else as the assembler does. */
void wb_ir_merge(wb_function *function, const wb_compiler_rules *rules);

/* atomics.c */
void wb_ir_combine_atomics(wb_function *function, const wb_compiler_rules *rules);

#endif
