/* The order of the passes. */
#include "ir/builder.h"
#include "ir/compiler/compiler.h"
#include "ir/graph.h"

/* What is still in memory, or still a loop, after this many rounds is left so. */
enum { MOST_ROUNDS = 12 };

static const wb_compiler_rules RULES[] = {
    [WB_ASSEMBLER_TURING] = {.knows_offsets = true, .biases_pointers = true, .joins_loads = true},
    [WB_ASSEMBLER_AMPERE] = {.knows_offsets = true,
                             .biases_pointers = true,
                             .joins_loads = true,
                             .counts_increments = true},
    [WB_ASSEMBLER_HOPPER] = {.biases_pointers = true,
                             .joins_loads = true,
                             .counts_increments = true},
    [WB_ASSEMBLER_BLACKWELL] = {.counts_increments = true}};

static void rebuild(wb_function *function, const wb_loop_plan *plans) {
  wb_ir_rebuild(function, &(wb_rebuild_options){.plans = plans});
  wb_ir_sweep(function);
}

/* Promoting a pointer variable frees what it pointed at, so this goes round. */
static void promote_all(wb_function *function) {
  for (int round = 0; round < MOST_ROUNDS && wb_ir_promote(function); round++)
    rebuild(function, NULL);
}

static void unroll_all(wb_function *function, bool from_ptx) {
  const wb_loop_plan *plans;
  for (int round = 0;
       round < MOST_ROUNDS && (plans = wb_ir_plan_full_unrolling(function, from_ptx)); round++) {
    rebuild(function, plans);
    promote_all(function);
  }
}

static void resolve(wb_function *function) {
  wb_ir_resolve(function);
  rebuild(function, NULL);
}

/* A kernel with no output is a sketch, of which a compiler would leave nothing. */
static bool has_output(const wb_function *function) {
  WB_EACH_INSTRUCTION (value, function) {
    const wb_instruction *x = wb_ir_at(function, value);
    bool writes = (x->opcode == WB_IR_STORE || x->opcode == WB_IR_ATOMIC) && !x->c;
    if ((writes && !wb_ir_is_local(function, x->a)) || x->opcode == WB_IR_ESCAPE ||
        x->opcode == WB_IR_UNMODELLED)
      return true;
  }
  return false;
}

static void drop_needless(wb_function *function, bool is_sketch) {
  /* A second round finds the loads whose addresses the first made equal. */
  for (int round = 0; round < 2 && wb_ir_forward_loads(function); round++)
    wb_ir_rebuild(function, &(wb_rebuild_options){0});
  wb_ir_drop_unused_loads(function, is_sketch);
  if (!is_sketch) wb_ir_drop_overwritten_stores(function);
}

static void imitate_compiler(wb_function *function, const wb_compile_options *options) {
  const wb_compiler_rules *rules = &RULES[options->assembler];
  bool is_sketch = options->is_fragment || !has_output(function);
  /* Stores that join while they are in a loop stay joined once it is unrolled. */
  if (!options->from_ptx) wb_ir_join_branch_accesses(function, &(wb_compiler_rules){0});
  unroll_all(function, options->from_ptx);
  resolve(function);
  drop_needless(function, is_sketch);
  if (!options->from_ptx) {
    if (rules->joins_loads && wb_ir_raise_common_loads(function))
      drop_needless(function, is_sketch);
    if (!is_sketch) wb_ir_drop_unread_arrays(function);
    wb_ir_hoist_invariant_accesses(function);
  }
  const wb_loop_plan *plans = wb_ir_plan_partial_unrolling(function, options->from_ptx);
  wb_ir_rebuild(function, &(wb_rebuild_options){.plans = plans});
  drop_needless(function, is_sketch);
  wb_ir_lay_out(function);
  wb_ir_note_used_bytes(function);
  wb_ir_combine_atomics(function, rules);
  if (!options->from_ptx) {
    if (!is_sketch) wb_ir_sink_loads(function);
    wb_ir_join_branch_accesses(function, rules);
    wb_ir_merge(function, NULL);
  }
  wb_ir_merge(function, rules);
}

void wb_ir_compile(wb_function *function, const wb_compile_options *options) {
  wb_ir_order(function);
  wb_ir_promote(function);
  wb_ir_rebuild(function, &(wb_rebuild_options){0});
  wb_ir_sweep(function);
  promote_all(function);
  resolve(function);
  wb_ir_require_declared(function);
  if (options->assembler != WB_ASSEMBLER_UNCHECKED && function->sites.count > 1)
    imitate_compiler(function, options);
  else
    wb_ir_lay_out(function);
}
