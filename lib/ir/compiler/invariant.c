/* A load that every trip of a loop would repeat is made once, before it; and a variable that the
 * loop alone updates is stored once, after it. Both cost what the first trip's would. */
#include "ir/builder.h"
#include "ir/compiler/address.h"
#include "ir/compiler/compiler.h"
#include "ir/loop.h"

enum { MOST_ACCESSES = 256 };

typedef struct hoisting {
  wb_function *function;
  const wb_form *forms;
  uint32_t header;
  wb_indices accesses;
  wb_value first_trip;
} hoisting;

/* False if the loop has a fence, or too much to compare. */
static bool list_accesses(hoisting *h) {
  h->accesses.count = 0;
  for (uint32_t index = h->header; index < wb_ir_block_at(h->function, h->header)->loop_end;
       index++) {
    const wb_indices *code = &wb_ir_block_at(h->function, index)->code;
    WB_EACH (i, *code) {
      const wb_instruction *x = wb_ir_at(h->function, code->items[i]);
      const wb_ir_site *site = wb_ir_site_of(h->function, x);
      if (wb_ir_is_fence(x) || (site && !site->space) || h->accesses.count == MOST_ACCESSES)
        return false;
      if (site && site->space == WB_SPACE_SHARED)
        WB_PUSH(h->function->context, h->accesses, code->items[i]);
    }
  }
  return true;
}

static bool is_needed_once(const hoisting *h, uint32_t position) {
  const wb_instruction *x = wb_ir_at(h->function, h->accesses.items[position]);
  bool loads = wb_site_is_plain(wb_ir_site_of(h->function, x), WB_LOAD), still_held = true;
  wb_bytes bytes = wb_ir_bytes_of(h->function, h->forms, x);
  if (!loads && !wb_site_is_plain(wb_ir_site_of(h->function, x), WB_STORE)) return false;
  if (x->b || bytes.form.newest >= h->header ||
      !wb_ir_runs_every_trip(h->function, h->header, x->block))
    return false;
  WB_EACH (i, h->accesses) {
    const wb_instruction *other = wb_ir_at(h->function, h->accesses.items[i]);
    const wb_ir_site *site = wb_ir_site_of(h->function, other);
    wb_bytes touched = wb_ir_bytes_of(h->function, h->forms, other);
    if (!wb_bytes_may_overlap(&bytes, &touched) || (loads && !wb_site_writes(site))) continue;
    bool same = wb_bytes_are_same(&bytes, &touched) && site->op <= WB_STORE && !site->is_volatile;
    if (!same && (!loads || i < position)) return false;
    still_held =
        same && (still_held || wb_ir_runs_every_trip(h->function, h->header, other->block));
  }
  return still_held;
}

static wb_value first_trip(hoisting *h) {
  if (h->first_trip) return h->first_trip;
  wb_ir_builder builder;
  wb_ir_resume(&builder, h->function);
  const wb_block *head = wb_ir_block_at(h->function, h->header);
  WB_PUSH(h->function->context, wb_ir_block_at(h->function, head->dominator)->edges[0].arguments,
          wb_ir_constant(&builder, 32, 1));
  WB_PUSH(h->function->context, wb_ir_block_at(h->function, head->loop_end - 1)->edges[0].arguments,
          wb_ir_constant(&builder, 32, 0));
  return h->first_trip = wb_ir_add_phi(h->function, h->header, 32);
}

void wb_ir_hoist_invariant_accesses(wb_function *function) {
  hoisting h = {.function = function};
  for (h.header = 1; h.header < function->blocks.count; h.header++) {
    uint32_t end = wb_ir_block_at(function, h.header)->loop_end;
    const wb_block *last = wb_ir_block_at(function, end ? end - 1 : 0);
    if (last->edge_count != 1 || last->edges[0].target != h.header || !list_accesses(&h)) continue;
    if (!h.forms) h.forms = wb_ir_forms(function, false);
    h.first_trip = 0;
    WB_EACH (i, h.accesses) {
      if (!is_needed_once(&h, i)) continue;
      wb_value condition = first_trip(&h);
      wb_instruction *x = wb_ir_at(function, h.accesses.items[i]);
      x->b = condition;
      wb_ir_site_of(function, x)->rewrite = "moved out of its loop";
    }
  }
}
