/* Where the two sides of a branch differ only in an address or a value, it picks that, and one
 * access follows. */
#include "ir/builder.h"
#include "ir/compiler/address.h"
#include "ir/compiler/compiler.h"
#include "ir/graph.h"

/* The end of one way into a block. */
typedef struct side {
  wb_value access; /* the last, if nothing but its own data and plain arithmetic follows */
  bool loads_first, computes_after, has_loaded;
} side;

static side look_at(const wb_function *function, uint32_t index) {
  const wb_block *arm = wb_ir_block_at(function, index);
  side found = {0};
  for (uint32_t i = 0; arm->edge_count == 1 && i < arm->code.count; i++) {
    const wb_instruction *x = wb_ir_at(function, arm->code.items[i]);
    if (x->opcode == WB_IR_ACCESS && !x->b) {
      found = (side){arm->code.items[i], found.loads_first || found.has_loaded, false, false};
    } else if (wb_ir_is_pure(x->opcode)) {
      found.computes_after |= x->opcode >= WB_IR_FADD && x->opcode <= WB_IR_FMAX;
    } else if (!found.access || x->c != found.access) {
      found = (side){0, true, false, false};
    } else {
      found.has_loaded = x->opcode == WB_IR_LOAD;
    }
  }
  return found;
}

/* The compiler must see one pointer on both sides: it does if that was worked out before the
 * branch, or could be outside a loop, or if the sides are alike. */
static bool stores_join(const wb_function *function, const wb_form *forms, const side sides[2]) {
  const wb_instruction *x = wb_ir_at(function, sides[0].access),
                       *y = wb_ir_at(function, sides[1].access);
  wb_bytes first = wb_ir_bytes_of(function, forms, x), second = wb_ir_bytes_of(function, forms, y);
  return wb_bytes_are_same(&first, &second) &&
         (x->a == y->a || wb_ir_block_at(function, x->block)->loop ||
          sides[0].loads_first == sides[1].loads_first);
}

static bool loads_join(const wb_function *function, const side sides[2]) {
  uint32_t x = wb_ir_at(function, sides[0].access)->block,
           y = wb_ir_at(function, sides[1].access)->block;
  const wb_block *above = wb_ir_block_at(function, wb_ir_block_at(function, x)->dominator);
  return above->edge_count == 2 && above->edges[0].target + above->edges[1].target == x + y &&
         !(sides[0].loads_first || sides[1].loads_first || sides[0].computes_after ||
           sides[1].computes_after);
}

static bool can_join(const wb_function *function, const wb_compiler_rules *rules,
                     const wb_form *forms, const side sides[2]) {
  const wb_ir_site *a = wb_ir_site_of(function, wb_ir_at(function, sides[0].access));
  const wb_ir_site *b = wb_ir_site_of(function, wb_ir_at(function, sides[1].access));
  if (!a || !wb_site_is_plain(a, a->op) || !wb_site_is_plain(b, a->op) || a->width != b->width)
    return false;
  if (a->op == WB_LOAD) return rules->joins_loads && loads_join(function, sides);
  return a->op == WB_STORE && stores_join(function, forms, sides);
}

static void join(wb_function *function, uint32_t index, const wb_value accesses[2]) {
  wb_ir_site site = *wb_ir_site_of(function, wb_ir_at(function, accesses[0]));
  if (site.object != wb_ir_site_of(function, wb_ir_at(function, accesses[1]))->object)
    site.object = 0;
  site.rewrite = "joined with the other side of its branch";
  for (int i = 0; i < 2; i++) {
    const wb_instruction *x = wb_ir_at(function, accesses[i]);
    WB_PUSH(function->context, wb_ir_block_at(function, x->block)->edges[0].arguments, x->a);
    wb_ir_remove_access(function, accesses[i], site.rewrite);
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
    const wb_indices *from = &predecessors[index];
    uint32_t loop = wb_ir_block_at(function, index)->loop;
    if (from->count != 2 || wb_ir_block_at(function, from->items[0])->loop != loop ||
        wb_ir_block_at(function, from->items[1])->loop != loop)
      continue;
    const side sides[2] = {look_at(function, from->items[0]), look_at(function, from->items[1])};
    if (can_join(function, rules, forms, sides))
      join(function, index, (wb_value[]){sides[0].access, sides[1].access});
  }
}
