#include "ir/compiler/address.h"

#include "base/bits.h"

enum { ALL_ZEROS = 32, DYNAMIC_ZEROS = 4, DYNAMIC_ARRAY = INT32_MAX };

typedef struct forming {
  const wb_function *function;
  wb_form *forms;
  bool placed;
} forming;

uint32_t wb_ir_object_zeros(const wb_function *function, uint32_t index, bool placed) {
  const wb_object *object = &function->objects.items[index];
  if (!index) return ALL_ZEROS;
  if (object->dynamic)
    return WB_MAX(wb_trailing_zeros(object->alignment | 1024), (uint32_t)DYNAMIC_ZEROS);
  return wb_trailing_zeros((placed ? object->offset : object->alignment) | 1024);
}

/* Low bits that are 0 in `value` - `less`. */
static uint32_t zeros_above(const forming *f, wb_value value, uint32_t less) {
  const wb_form *form = &f->forms[value];
  uint32_t zeros = WB_MIN(form->zeros, wb_trailing_zeros(form->offset - less));
  return WB_MIN(zeros, wb_ir_object_zeros(f->function, form->object, f->placed));
}

static uint32_t whole_zeros(const forming *f, wb_value value) { return zeros_above(f, value, 0); }

static wb_form opaque(wb_value value, uint32_t block, uint32_t zeros) {
  uint64_t hash = value * 0x9e3779b97f4a7c15u;
  hash = (hash ^ hash >> 31) * 0xbf58476d1ce4e5b9u;
  return (wb_form){(hash ^ hash >> 29) | 1, 0, 0, block, block, WB_MIN(zeros, (uint32_t)ALL_ZEROS)};
}

static bool is_constant(const wb_form *form) { return !form->base && !form->object; }

static wb_form scaled(wb_form a, uint32_t by) {
  a.base *= (uint64_t)wb_signed(by, 32);
  a.offset *= by;
  a.zeros = WB_MIN(a.zeros + wb_trailing_zeros(by), (uint32_t)ALL_ZEROS);
  return a;
}

static wb_form sum(wb_form a, wb_form b) {
  return (wb_form){a.base + b.base,
                   a.offset + b.offset,
                   a.object + b.object,
                   WB_MIN(a.oldest, b.oldest),
                   WB_MAX(a.newest, b.newest),
                   WB_MIN(a.zeros, b.zeros)};
}

static uint32_t known_zeros(const forming *f, const wb_instruction *x) {
  uint32_t a = whole_zeros(f, x->a), b = whole_zeros(f, x->b);
  const wb_form *count = &f->forms[x->b];
  switch (x->opcode) {
  case WB_IR_AND: return WB_MAX(a, b);
  case WB_IR_MUL: return a + b;
  case WB_IR_SHL: return a;
  case WB_IR_SHR_S:
  case WB_IR_SHR_U: return is_constant(count) && count->offset < a ? a - count->offset : 0;
  case WB_IR_SELECT: return WB_MIN(b, whole_zeros(f, x->c));
  case WB_IR_REM_S:
  case WB_IR_REM_U:
  case WB_IR_ADD:
  case WB_IR_SUB:
  case WB_IR_OR:
  case WB_IR_XOR: return WB_MIN(a, b);
  default: return x->opcode >= WB_IR_MIN_S && x->opcode <= WB_IR_MAX_U ? WB_MIN(a, b) : 0;
  }
}

static wb_form form_of(const forming *f, wb_value value) {
  const wb_instruction *x = wb_ir_at(f->function, value);
  wb_form a = f->forms[x->a], b = f->forms[x->b];
  unsigned opcode = x->opcode;
  if ((opcode >= WB_IR_TRUNCATE && opcode <= WB_IR_EXTEND_U) || opcode == WB_IR_WINDOW) return a;
  if (opcode == WB_IR_ADD && !(a.object && b.object)) return sum(a, b);
  if (opcode == WB_IR_SUB && !b.object) return sum(a, scaled(b, UINT32_MAX));
  if (opcode == WB_IR_MUL && !a.object && is_constant(&b)) return scaled(a, b.offset);
  if (opcode == WB_IR_OR && is_constant(&b) && wb_bit_length(b.offset) <= whole_zeros(f, x->a))
    return sum(a, b);
  wb_form form = opaque(value, x->block, known_zeros(f, x));
  if (!wb_ir_is_pure(opcode)) return form;
  form.oldest = WB_MIN(WB_MIN(a.oldest, b.oldest), f->forms[x->c].oldest);
  form.newest = WB_MAX(WB_MAX(a.newest, b.newest), f->forms[x->c].newest);
  return form;
}

/* Phis start out with all their bits zero, and lose them to their arguments. */
static bool form_block(const forming *f, uint32_t index) {
  const wb_block *block = wb_ir_block_at(f->function, index);
  bool again = false;
  WB_EACH (i, block->code) f->forms[block->code.items[i]] = form_of(f, block->code.items[i]);
  for (uint32_t e = 0; e < block->edge_count; e++) {
    const wb_edge *edge = &block->edges[e];
    WB_EACH (i, edge->arguments) {
      wb_form *phi = &f->forms[wb_ir_block_at(f->function, edge->target)->phis.items[i]];
      /* Unrolling rewrites a counter as its first value plus a number of steps. */
      if (edge->target > index && wb_ir_block_at(f->function, edge->target)->unrolled_by_guess)
        phi->offset = f->forms[edge->arguments.items[i]].offset;
      uint32_t zeros = zeros_above(f, edge->arguments.items[i], phi->offset);
      again |= zeros < phi->zeros && edge->target <= index;
      phi->zeros = WB_MIN(phi->zeros, zeros);
      phi->oldest = WB_MIN(phi->oldest, f->forms[edge->arguments.items[i]].oldest);
    }
  }
  return again;
}

const wb_form *wb_ir_forms(const wb_function *function, bool placed) {
  forming f = {function,
               wb_allocate_raw(function->context, function->instructions.count, sizeof(wb_form)),
               placed};
  WB_EACH (value, function->instructions) {
    const wb_instruction *x = wb_ir_at(function, value);
    wb_form fixed = {.oldest = UINT32_MAX, .zeros = ALL_ZEROS};
    *(x->opcode == WB_IR_OBJECT ? &fixed.object : &fixed.offset) = (uint32_t)x->immediate;
    bool is_fixed = !value || x->opcode == WB_IR_CONSTANT || x->opcode == WB_IR_OBJECT;
    f.forms[value] =
        is_fixed ? fixed : opaque(value, x->block, x->opcode == WB_IR_PHI ? ALL_ZEROS : 0);
  }
  for (bool again = true; again;) {
    again = false;
    WB_EACH (index, function->blocks) again |= form_block(&f, index);
  }
  return f.forms;
}

wb_bytes wb_ir_bytes_of(const wb_function *function, const wb_form *forms,
                        const wb_instruction *x) {
  const wb_ir_site *site =
      &function->sites.items[(x->opcode == WB_IR_ACCESS ? x : wb_ir_at(function, x->c))->immediate];
  uint32_t object = site->object;
  return (wb_bytes){forms[x->a], x->opcode == WB_IR_ACCESS ? site->width : (uint32_t)x->immediate,
                    function->objects.items[object].dynamic ? DYNAMIC_ARRAY : object};
}

static bool share_a_base(const wb_bytes *a, const wb_bytes *b) {
  return a->form.base == b->form.base && a->form.object == b->form.object;
}

bool wb_bytes_are_same(const wb_bytes *a, const wb_bytes *b) {
  return share_a_base(a, b) && a->form.offset == b->form.offset && a->size == b->size;
}

bool wb_bytes_may_overlap(const wb_bytes *a, const wb_bytes *b) {
  if (a->array && b->array && a->array != b->array) return false;
  if (a->form.object != b->form.object) return true;
  /* Two bases differ by some multiple of their alignment. */
  uint32_t zeros = share_a_base(a, b) ? ALL_ZEROS : WB_MIN(a->form.zeros, b->form.zeros);
  uint64_t period = (uint64_t)1 << zeros, ahead = (b->form.offset - a->form.offset) & (period - 1);
  return ahead < a->size || period - ahead < b->size;
}

void wb_ir_remove_access(wb_function *function, wb_value access, const char *why) {
  wb_instruction *x = wb_ir_at(function, access);
  wb_ir_site site = *wb_ir_site_of(function, x);
  site.rewrite = why;
  /* Unrolled copies come in runs, and the report needs one. */
  wb_ir_site last = function->removed.count ? function->removed.items[function->removed.count - 1]
                                            : (wb_ir_site){0};
  bool repeat = last.op == site.op && last.position.line == site.position.line &&
                last.position.column == site.position.column &&
                last.position.file == site.position.file;
  if (site.space && why && !repeat) WB_PUSH(function->context, function->removed, site);
  *x = (wb_instruction){.opcode = WB_IR_NONE, .bits = 32, .block = x->block};
}
