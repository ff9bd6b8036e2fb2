/* A compiler keeps what a thread has loaded or stored in a register until something may overwrite
 * it, and loads it no second time. */
#include "base/bits.h"
#include "ir/builder.h"
#include "ir/compiler/address.h"
#include "ir/compiler/compiler.h"
#include "ir/graph.h"

enum { MOST_HELD = 256 };

typedef struct held {
  wb_bytes bytes;
  wb_value value;
  bool constant; /* memory that nothing overwrites */
} held;

typedef WB_LIST(held) holdings;

typedef struct forwarding {
  wb_function *function;
  wb_ir_builder builder;
  const wb_form *forms;
  const wb_indices *predecessors;
  holdings *at_end; /* by block */
  holdings now;
  bool changed;
} forwarding;

static const held *find(const holdings *list, const held *wanted) {
  for (uint32_t i = list->count; i--;)
    if (wb_bytes_are_same(&list->items[i].bytes, &wanted->bytes) &&
        list->items[i].constant == wanted->constant)
      return &list->items[i];
  return NULL;
}

static void forget_overwritten(forwarding *f, const wb_instruction *x) {
  const wb_ir_site *site = wb_ir_site_of(f->function, x);
  if (!wb_ir_is_fence(x) && !wb_site_writes(site)) return;
  wb_bytes written = site ? wb_ir_bytes_of(f->function, f->forms, x) : (wb_bytes){0};
  uint32_t kept = 0;
  WB_EACH (i, f->now)
    if (f->now.items[i].constant ||
        (site && site->space && !wb_bytes_may_overlap(&f->now.items[i].bytes, &written)))
      f->now.items[kept++] = f->now.items[i];
  f->now.count = kept;
}

static void hold(forwarding *f, held fresh) {
  if (f->now.count == MOST_HELD) {
    f->now.count /= 2;
    WB_EACH (i, f->now) f->now.items[i] = f->now.items[i + MOST_HELD / 2];
  }
  WB_PUSH(f->function->context, f->now, fresh);
}

static void visit(forwarding *f, wb_value value) {
  wb_instruction x = *wb_ir_at(f->function, value);
  forget_overwritten(f, &x);
  wb_ir_site *site = wb_ir_site_of(f->function, wb_ir_at(f->function, x.c));
  bool constant = site && site->op == WB_LOAD_CONSTANT && !site->is_volatile;
  bool loads = x.opcode == WB_IR_LOAD && (constant || wb_site_is_plain(site, WB_LOAD));
  if (!loads && !(x.opcode == WB_IR_STORE && x.b && wb_site_is_plain(site, WB_STORE))) return;
  held fresh = {wb_ir_bytes_of(f->function, f->forms, &x), loads ? value : x.b, constant};
  const held *earlier = loads ? find(&f->now, &fresh) : NULL;
  if (!earlier) {
    if (wb_ir_bits(&f->builder, fresh.value) == wb_ir_bits_for(x.immediate)) hold(f, fresh);
    return;
  }
  wb_value mask = wb_ir_constant(&f->builder, x.bits, wb_low_bits((uint32_t)x.immediate * 8));
  *wb_ir_at(f->function, value) = (wb_instruction){
      .opcode = WB_IR_AND, .bits = x.bits, .a = earlier->value, .b = mask, .block = x.block};
  site->rewrite = "dropped where the value is already in a register";
  f->changed = true;
}

static wb_edge *edge_to(const forwarding *f, uint32_t from, uint32_t to) {
  wb_block *block = wb_ir_block_at(f->function, from);
  return &block->edges[block->edges[0].target != to];
}

/* The value that every way into the block holds, through a phi if need be; else 0. */
static wb_value held_on_entry(forwarding *f, uint32_t block, const held *first) {
  const wb_indices *from = &f->predecessors[block];
  /* A base made in a loop names another address once the loop has gone round. */
  if (!wb_ir_loop_holds(f->function, wb_ir_block_at(f->function, first->bytes.form.newest)->loop,
                        block))
    return 0;
  bool needs_phi = !wb_ir_loop_holds(
      f->function, wb_ir_block_at(f->function, wb_ir_at(f->function, first->value)->block)->loop,
      block);
  for (uint32_t i = 1; i < from->count && from->items[i] < block; i++) {
    const held *other = find(&f->at_end[from->items[i]], first);
    if (!other) return 0;
    needs_phi |= other->value != first->value;
  }
  if (!needs_phi || wb_ir_block_at(f->function, block)->loop_end)
    return needs_phi ? 0 : first->value;
  WB_EACH (i, *from)
    WB_PUSH(f->function->context, edge_to(f, from->items[i], block)->arguments,
            find(&f->at_end[from->items[i]], first)->value);
  return wb_ir_add_phi(f->function, block, wb_ir_bits(&f->builder, first->value));
}

static void enter(forwarding *f, uint32_t block) {
  f->now = (holdings){0};
  if (!f->predecessors[block].count) return;
  const holdings *first = &f->at_end[f->predecessors[block].items[0]];
  WB_EACH (i, *first) {
    held kept = first->items[i];
    kept.value = held_on_entry(f, block, &kept);
    if (kept.value) hold(f, kept);
  }
  for (uint32_t index = block; f->now.count && index < wb_ir_block_at(f->function, block)->loop_end;
       index++) {
    const wb_indices *code = &wb_ir_block_at(f->function, index)->code;
    WB_EACH (i, *code) forget_overwritten(f, wb_ir_at(f->function, code->items[i]));
  }
}

bool wb_ir_forward_loads(wb_function *function) {
  forwarding f = {.function = function,
                  .forms = wb_ir_forms(function, false),
                  .predecessors = wb_ir_predecessors(function),
                  .at_end = WB_NEW(function->context, holdings, function->blocks.count)};
  wb_ir_resume(&f.builder, function);
  WB_EACH (index, function->blocks) {
    const wb_indices *code = &wb_ir_block_at(function, index)->code;
    enter(&f, index);
    WB_EACH (i, *code) visit(&f, code->items[i]);
    f.at_end[index] = f.now;
  }
  return f.changed;
}
