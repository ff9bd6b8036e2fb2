/* Deciding which accesses are to shared or constant memory, and refusing what would hide one. */
#include "base/names.h"
#include "base/text.h"
#include "ir/origin.h"
#include "ir/passes.h"

#include <string.h>

enum {
  UNDECLARED = 1 << WB_SPACE_GENERIC,
  SHARED = 1 << WB_SPACE_SHARED,
  CONSTANT = 1 << WB_SPACE_CONSTANT,
  MOST_NAMES_LISTED = 20
};

static const char *name_of(const wb_label *label) { return label->name ? label->name : "?"; }

static bool is_new(wb_context *context, wb_names *seen, const char *name) {
  void **slot = wb_names_slot(context, seen, name, strlen(name));
  bool fresh = !*slot;
  *slot = seen;
  return fresh;
}

static void note_unknown_space(wb_function *function, wb_names *seen, const wb_ir_site *site,
                               uint32_t label) {
  const char *name = name_of(&function->labels.items[label]);
  if (!is_new(function->context, seen, name)) return;
  const wb_position *at = &site->position;
  WB_PUSH(
      function->context, function->notes,
      (wb_note){WB_NOTE_UNKNOWN_SPACE,
                name,
                wb_format(function->home,
                          "`%s` is not declared, so it may be shared memory: use --declare", name),
                {at->file ? at->file->name : "", at->line, at->column}});
}

/* False if the access is to neither memory. */
static bool resolve_site(wb_ir_site *site, wb_origin origin) {
  if (site->element || site->space) return true;
  if (origin.spaces == CONSTANT && site->op == WB_LOAD) site->op = WB_LOAD_CONSTANT;
  if (origin.spaces == SHARED) site->space = WB_SPACE_SHARED;
  if (origin.spaces == CONSTANT) site->space = WB_SPACE_CONSTANT;
  site->object = origin.object;
  return !origin.spaces || origin.spaces & (SHARED | CONSTANT);
}

static void refuse_escape(const wb_function *function, const wb_origins *origins,
                          const wb_instruction *escape) {
  wb_origin origin = origins->of_value[escape->a];
  unsigned spaces = origin.spaces;
  if (origin.object) spaces |= origins->stored_in[origins->storage[origin.object]].spaces;
  if (!(spaces & (SHARED | CONSTANT))) return;
  const wb_label *label = &function->labels.items[escape->label];
  wb_fail(function->context, WB_UNSUPPORTED, &label->position,
          "`%s` is given the address of %s memory, and what it does there cannot be seen",
          name_of(label), spaces & SHARED ? "shared" : "constant");
}

void wb_ir_resolve(wb_function *function) {
  wb_origins origins = wb_ir_origins(function);
  wb_names seen = {0};
  WB_EACH (index, function->blocks) {
    wb_indices *code = &wb_ir_block_at(function, index)->code;
    uint32_t kept = 0;
    WB_EACH (i, *code) {
      wb_instruction *x = wb_ir_at(function, code->items[i]);
      if (x->opcode == WB_IR_ESCAPE) refuse_escape(function, &origins, x);
      if (x->opcode == WB_IR_ACCESS) {
        wb_ir_site *site = &function->sites.items[x->immediate];
        wb_origin origin = origins.of_value[x->a];
        if (!site->element && origin.spaces & UNDECLARED)
          note_unknown_space(function, &seen, site, origin.label);
        if (!resolve_site(site, origin)) continue;
      }
      code->items[kept++] = code->items[i];
    }
    code->count = kept;
  }
}

static bool feed(bool *feeds, wb_value value) {
  bool fresh = value && !feeds[value];
  feeds[value] = true;
  return fresh;
}

static bool mark_feeders(const wb_function *function, const wb_block *block, bool *feeds) {
  bool changed = false;
  for (uint32_t e = 0; e < block->edge_count; e++) {
    const wb_indices *phis = &wb_ir_block_at(function, block->edges[e].target)->phis;
    WB_EACH (i, *phis)
      if (feeds[phis->items[i]]) changed |= feed(feeds, block->edges[e].arguments.items[i]);
  }
  for (uint32_t i = block->code.count; i--;) {
    const wb_instruction *x = wb_ir_at(function, block->code.items[i]);
    if (x->opcode != WB_IR_ACCESS && !feeds[block->code.items[i]]) continue;
    changed |= feed(feeds, x->a);
    changed |= feed(feeds, x->b);
    changed |= feed(feeds, x->c);
  }
  return changed;
}

void wb_ir_require_declared(const wb_function *function) {
  wb_context *context = function->context;
  bool *feeds = WB_NEW(context, bool, function->instructions.count);
  for (bool changed = true; changed;) {
    changed = false;
    for (uint32_t index = function->blocks.count; --index;)
      changed |= mark_feeders(function, wb_ir_block_at(function, index), feeds);
  }
  wb_names seen = {0};
  wb_text list = {.context = context};
  const wb_position *first = NULL;
  WB_EACH (value, function->instructions) {
    const wb_instruction *x = wb_ir_at(function, value);
    if (!feeds[value] || x->opcode != WB_IR_UNKNOWN || x->immediate != WB_DOUBT_UNDECLARED)
      continue;
    const wb_label *label = &function->labels.items[x->label];
    if (!is_new(context, &seen, name_of(label)) || seen.count > MOST_NAMES_LISTED) continue;
    wb_text_printf(&list, "%s%s", first ? ", " : "", name_of(label));
    if (!first) first = &label->position;
  }
  if (first)
    wb_fail(context, WB_BAD_INPUT, first,
            "an address depends on %s: %s%s; supply %s with -D, -I or --declare",
            seen.count == 1 ? "an undeclared name" : "undeclared names", list.chars,
            seen.count > MOST_NAMES_LISTED ? " and more" : "", seen.count == 1 ? "it" : "them");
}
