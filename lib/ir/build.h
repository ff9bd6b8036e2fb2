/* Building IR. Constants fold as they are built, so a front end needs no evaluator of its own.
 *
 * A front end makes no phis: whatever flows from one block to another through a join or out of a
 * loop goes through a local object, and wb_ir_promote turns those into values. */
#ifndef WB_IR_BUILD_H
#define WB_IR_BUILD_H

#include "ir/ir.h"

typedef struct wb_ir_builder {
  wb_function *function;
  /* Where code goes. Set it freely, also back to a block that has not ended. In block 0 code is
   * unreachable: it folds and has a width, as sizeof needs, but never runs. */
  uint32_t block;
  struct wb_ir_tables *tables;
} wb_ir_builder;

/* Starts a function, at its entry block. */
void wb_ir_begin(wb_ir_builder *builder, wb_context *context, const char *name);

uint32_t wb_ir_label(wb_ir_builder *builder, const wb_position *position, const char *name);
/* Adds an object and returns its address. */
wb_value wb_ir_object(wb_ir_builder *builder, const wb_object *object);
/* Adds a parameter and returns its value, extended to 32 bits if narrower. */
wb_value wb_ir_parameter(wb_ir_builder *builder, const wb_parameter *parameter);

wb_value wb_ir_constant(wb_ir_builder *builder, unsigned bits, uint64_t number);
wb_value wb_ir_input(wb_ir_builder *builder, unsigned input);
wb_value wb_ir_binary(wb_ir_builder *builder, wb_opcode opcode, wb_value a, wb_value b);
wb_value wb_ir_unary(wb_ir_builder *builder, wb_opcode opcode, unsigned bits, wb_value a);
wb_value wb_ir_select(wb_ir_builder *builder, wb_value condition, wb_value a, wb_value b);
/* Any instruction: the way to give a division its label, and to make the rarer ones. */
wb_value wb_ir_emit(wb_ir_builder *builder, wb_instruction instruction);
/* `a` op a constant of the right width. */
wb_value wb_ir_with(wb_ir_builder *builder, wb_opcode opcode, wb_value a, uint64_t number);
/* Keeps the low `from` bits (8, 16, 32 or 64) of `a`, and extends them to `bits` (32 or 64). */
wb_value wb_ir_resize(wb_ir_builder *builder, wb_value a, unsigned from, bool is_signed,
                      unsigned bits);
/* `a` and `b`, which may be 0, are what it is made from; chain calls for more. */
wb_value wb_ir_unknown(wb_ir_builder *builder, unsigned bits, wb_doubt doubt, uint32_t label,
                       wb_value a, wb_value b);

unsigned wb_ir_bits(const wb_ir_builder *builder, wb_value value);
/* True if the value is a constant; `number` gets it, zero-extended. */
bool wb_ir_known(const wb_ir_builder *builder, wb_value value, uint64_t *number);
/* The object that `address` points into at a constant offset, or 0. */
uint32_t wb_ir_object_at(const wb_function *function, wb_value address, uint64_t *offset);

/* A request. Emit one for every access through a pointer or array, whatever its space: passes drop
 * those that prove global or local. Returns 0, and emits nothing, where that is evident. */
wb_value wb_ir_access(wb_ir_builder *builder, const wb_ir_site *site, wb_value address);
/* The data of `access` (or of none: 0), in pieces of 1, 2, 4 or 8 bytes. The compiler drops a load
 * request that no LOAD or UNKNOWN in use refers to.
 *
 * A load of a local at a constant offset gives the stored value at once if the store was in this
 * block, or the object is immutable. So straight-line code on constants folds to a constant, which
 * is all that constexpr needs. */
wb_value wb_ir_load(wb_ir_builder *builder, wb_value access, wb_value address, unsigned size,
                    uint32_t label);
void wb_ir_store(wb_ir_builder *builder, wb_value access, wb_value address, unsigned size,
                 wb_value value, uint32_t label);

uint32_t wb_ir_new_block(wb_ir_builder *builder);
/* These end the current block, and leave the builder in block 0. A block left open ends the
 * thread. Blocks that nothing reaches are dropped. */
void wb_ir_jump(wb_ir_builder *builder, uint32_t target);
void wb_ir_branch(wb_ir_builder *builder, wb_value condition, uint32_t if_true, uint32_t if_false,
                  uint32_t label);

#endif
