/* Finding loops, and numbering blocks so that running the lowest first reconverges lanes. */
#include "ir/graph.h"

typedef struct ordering {
  wb_function *function;
  wb_indices postorder;
  uint32_t *finish;    /* by block: 1 + its place in postorder; 0 if unreachable */
  uint32_t *enclosing; /* the innermost header around a block; around a header, the next one out */
  bool *is_header;
  wb_indices *members; /* by header: its own blocks and its child loops' headers, in order */
  uint32_t *number;    /* the new numbers */
  wb_block *sorted;
  uint32_t sorted_count;
} ordering;

static void search(ordering *o) {
  wb_function *function = o->function;
  uint8_t *visits = WB_NEW(function->context, uint8_t, function->blocks.count);
  wb_indices stack = {0};
  WB_PUSH(function->context, stack, WB_ENTRY_BLOCK);
  visits[WB_ENTRY_BLOCK] = 1;
  while (stack.count) {
    uint32_t index = stack.items[stack.count - 1];
    const wb_block *block = wb_ir_block_at(function, index);
    if (visits[index] > block->edge_count) {
      WB_PUSH(function->context, o->postorder, index);
      o->finish[index] = o->postorder.count;
      stack.count--;
      continue;
    }
    uint32_t target = block->edges[block->edge_count - visits[index]++].target;
    if (visits[target]) continue;
    visits[target] = 1;
    WB_PUSH(function->context, stack, target);
  }
}

static const wb_position *position_of(const ordering *o, uint32_t block) {
  return &o->function->labels.items[wb_ir_block_at(o->function, block)->label].position;
}

static void gather_loop(ordering *o, const wb_indices *predecessors, uint32_t header,
                        wb_indices *work) {
  wb_context *context = o->function->context;
  WB_EACH (i, predecessors[header]) {
    uint32_t from = predecessors[header].items[i];
    if (o->finish[from] && o->finish[from] <= o->finish[header]) WB_PUSH(context, *work, from);
  }
  o->is_header[header] = work->count;
  while (work->count) {
    uint32_t block = work->items[--work->count];
    while (o->enclosing[block]) block = o->enclosing[block];
    if (block == header || !o->finish[block]) continue;
    if (o->finish[block] > o->finish[header])
      wb_fail(context, WB_UNSUPPORTED, position_of(o, block),
              "a jump into the middle of a loop is not supported");
    o->enclosing[block] = header;
    WB_EACH (i, predecessors[block]) WB_PUSH(context, *work, predecessors[block].items[i]);
  }
}

static uint32_t place(ordering *o, uint32_t block, uint32_t loop) {
  uint32_t number = o->number[block] = o->sorted_count++;
  o->sorted[number] = *wb_ir_block_at(o->function, block);
  o->sorted[number].loop = loop;
  return number;
}

static void place_members(ordering *o, uint32_t header, int depth) {
  if (depth > WB_MAX_LOOP_DEPTH)
    wb_fail(o->function->context, WB_LIMIT, position_of(o, header),
            "loops nest deeper than the limit of %d", WB_MAX_LOOP_DEPTH);
  WB_EACH (i, o->members[header]) {
    uint32_t block = o->members[header].items[i], number = place(o, block, o->number[header]);
    if (!o->is_header[block]) continue;
    o->sorted[number].outer = o->number[header];
    o->sorted[number].loop = number;
    place_members(o, block, depth + 1);
    o->sorted[number].loop_end = o->sorted_count;
  }
}

static void renumber(ordering *o) {
  wb_function *function = o->function;
  function->blocks.items = o->sorted;
  function->blocks.count = function->blocks.capacity = o->sorted_count;
  for (wb_value value = 1; value < function->instructions.count; value++)
    wb_ir_at(function, value)->block = o->number[wb_ir_at(function, value)->block];
  for (uint32_t index = WB_ENTRY_BLOCK; index < o->sorted_count; index++) {
    wb_block *block = &o->sorted[index];
    wb_ir_set_dominator(function, index, block->dominator);
    for (uint32_t i = 0; i < block->edge_count; i++) {
      uint32_t target = block->edges[i].target = o->number[block->edges[i].target];
      if (target > index)
        o->sorted[target].dominator =
            wb_ir_common_dominator(function, o->sorted[target].dominator, index);
    }
  }
}

void wb_ir_order(wb_function *function) {
  wb_context *context = function->context;
  uint32_t count = function->blocks.count;
  ordering o = {.function = function,
                .finish = WB_NEW(context, uint32_t, count),
                .enclosing = WB_NEW(context, uint32_t, count),
                .is_header = WB_NEW(context, bool, count),
                .members = WB_NEW(context, wb_indices, count),
                .number = WB_NEW(context, uint32_t, count),
                .sorted = WB_NEW(context, wb_block, count),
                .sorted_count = WB_ENTRY_BLOCK};
  search(&o);
  const wb_indices *predecessors = wb_ir_predecessors(function);
  wb_indices work = {0};
  WB_EACH (i, o.postorder) gather_loop(&o, predecessors, o.postorder.items[i], &work);
  for (uint32_t i = o.postorder.count; i--;)
    WB_PUSH(context, o.members[o.enclosing[o.postorder.items[i]]], o.postorder.items[i]);
  place_members(&o, 0, 0);
  renumber(&o);
}
