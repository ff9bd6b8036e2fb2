/* The assembler's two savings on atomics: counting lanes in place of adding 1 for each, and having
 * one lane act for all where the address is provably the same in each. */
#include "ir/compiler/address.h"
#include "ir/compiler/compiler.h"

typedef struct value_facts {
  bool varies; /* may differ between the lanes of a warp */
  bool used;
} value_facts;

static bool varies_of_itself(const wb_function *function, const wb_instruction *x) {
  if (x->opcode == WB_IR_INPUT)
    return x->immediate < WB_INPUT_BLOCK ||
           (x->immediate >= WB_INPUT_LANE && x->immediate <= WB_INPUT_RANK);
  /* Lanes that join may have come different ways; those that go round a loop go together. */
  if (x->opcode == WB_IR_PHI) return !wb_ir_block_at(function, x->block)->loop_end;
  if (x->opcode == WB_IR_OBJECT)
    return function->objects.items[x->immediate].space == WB_SPACE_LOCAL;
  return !wb_ir_is_pure(x->opcode) && x->opcode != WB_IR_LOAD && x->opcode != WB_IR_BALLOT;
}

static bool pass_on(value_facts *facts, wb_value from, wb_value to) {
  bool changes = facts[from].varies && !facts[to].varies;
  facts[from].used = true;
  facts[to].varies |= changes;
  return changes;
}

static bool spread(const wb_function *function, const wb_block *block, value_facts *facts) {
  bool again = false;
  WB_EACH (i, block->code) {
    const wb_instruction *x = wb_ir_at(function, block->code.items[i]);
    pass_on(facts, x->a, block->code.items[i]);
    pass_on(facts, x->b, block->code.items[i]);
    if (x->opcode != WB_IR_LOAD) pass_on(facts, x->c, block->code.items[i]);
  }
  facts[block->condition].used = true;
  for (uint32_t e = 0; e < block->edge_count; e++)
    WB_EACH (i, block->edges[e].arguments)
      again |= pass_on(facts, block->edges[e].arguments.items[i],
                       wb_ir_block_at(function, block->edges[e].target)->phis.items[i]);
  return again;
}

static const value_facts *find_facts(const wb_function *function) {
  value_facts *facts = WB_NEW(function->context, value_facts, function->instructions.count);
  WB_EACH (value, function->instructions)
    facts[value].varies = varies_of_itself(function, wb_ir_at(function, value));
  for (bool again = true; again;) {
    again = false;
    WB_EACH (index, function->blocks)
      again |= spread(function, wb_ir_block_at(function, index), facts);
  }
  return facts;
}

static void combine(const wb_function *function, const wb_compiler_rules *rules,
                    const value_facts *facts, wb_value value, wb_ir_site *site) {
  const wb_instruction *x = wb_ir_at(function, value), *added = wb_ir_at(function, x->b);
  bool used = facts[value].used;
  if (rules->counts_increments && !used && added->opcode == WB_IR_CONSTANT &&
      added->immediate == 1) {
    site->op = WB_ATOMIC_INC1;
    site->rewrite = "made a count of the lanes on each word";
  } else if (!facts[x->a].varies && (x->b || (site->reduces && !used))) {
    site->serving = used && facts[x->b].varies ? WB_ONE_LANE_IF_FULL : WB_ONE_LANE;
    site->rewrite = "combined into one lane's atomic";
  }
}

void wb_ir_combine_atomics(wb_function *function, const wb_compiler_rules *rules) {
  const value_facts *facts = NULL;
  WB_EACH_INSTRUCTION (value, function) {
    const wb_instruction *x = wb_ir_at(function, value);
    wb_ir_site *site = wb_ir_site_of(function, wb_ir_at(function, x->c));
    if (x->opcode != WB_IR_ATOMIC || !site || site->op != WB_ATOMIC || site->width != 4 ||
        !site->space)
      continue;
    if (!facts) facts = find_facts(function);
    combine(function, rules, facts, value, site);
  }
}
