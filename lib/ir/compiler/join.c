/* Where the two sides of a branch differ only in an address or a value, it picks that, and one
 * access follows. */
#include "ir/builder.h"
#include "ir/compiler/address.h"
#include "ir/compiler/compiler.h"
#include "ir/graph.h"

/* The one access of a branch's arm that otherwise only works out an address; else 0. */
static wb_value sole_access(const wb_function *function, const wb_block *arm) {
  wb_value access = 0;
  WB_EACH (i, arm->code) {
    const wb_instruction *x = wb_ir_at(function, arm->code.items[i]);
    if (!access && x->opcode == WB_IR_ACCESS && !x->b)
      access = arm->code.items[i];
    else if (access && x->c == access)
      continue;
    else if (!wb_ir_is_pure(x->opcode) ||
             (access && x->opcode >= WB_IR_FADD && x->opcode <= WB_IR_FMAX))
      return 0;
  }
  return arm->edge_count == 1 ? access : 0;
}

static bool can_join(const wb_function *function, const wb_compiler_rules *rules,
                     const wb_form *forms, const wb_value accesses[2]) {
  const wb_instruction *x = wb_ir_at(function, accesses[0]), *y = wb_ir_at(function, accesses[1]);
  const wb_ir_site *a = wb_ir_site_of(function, x), *b = wb_ir_site_of(function, y);
  if (!a || !wb_site_is_plain(a, a->op) || !wb_site_is_plain(b, a->op) || a->width != b->width)
    return false;
  if (a->op == WB_LOAD) return rules->joins_loads;
  wb_bytes first = wb_ir_bytes_of(function, forms, x), second = wb_ir_bytes_of(function, forms, y);
  return a->op == WB_STORE && wb_bytes_are_same(&first, &second);
}

static void join(wb_function *function, uint32_t index, const wb_value accesses[2]) {
  wb_ir_site site = *wb_ir_site_of(function, wb_ir_at(function, accesses[0]));
  if (site.object != wb_ir_site_of(function, wb_ir_at(function, accesses[1]))->object)
    site.object = 0;
  site.rewrite = "joined with the other side of its branch";
  for (int side = 0; side < 2; side++) {
    const wb_instruction *x = wb_ir_at(function, accesses[side]);
    WB_PUSH(function->context, wb_ir_block_at(function, x->block)->edges[0].arguments, x->a);
    wb_ir_remove_access(function, accesses[side], site.rewrite);
  }
  wb_ir_builder builder;
  wb_ir_resume(&builder, function);
  builder.block = index;
  wb_indices *code = &wb_ir_block_at(function, index)->code, rest = *code;
  *code = (wb_indices){0};
  wb_ir_access(&builder, &site, wb_ir_add_phi(function, index, 32));
  WB_EACH (i, rest) WB_PUSH(function->context, *code, rest.items[i]);
}

void wb_ir_join_branch_accesses(wb_function *function, const wb_compiler_rules *rules) {
  const wb_indices *predecessors = wb_ir_predecessors(function);
  const wb_form *forms = wb_ir_forms(function, false);
  /* Backwards, so that no arm holds an access made here, which has no form. */
  for (uint32_t index = function->blocks.count; --index;) {
    const wb_block *block = wb_ir_block_at(function, index);
    wb_value accesses[2] = {0};
    for (uint32_t side = 0; side < 2 && predecessors[index].count == 2 && !block->loop_end;
         side++) {
      const wb_indices *before = &predecessors[predecessors[index].items[side]];
      if (before->count == 1 && before->items[0] == block->dominator)
        accesses[side] =
            sole_access(function, wb_ir_block_at(function, predecessors[index].items[side]));
    }
    if (can_join(function, rules, forms, accesses)) join(function, index, accesses);
  }
}
