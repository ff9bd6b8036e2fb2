/* ldmatrix, stmatrix, and the requests that the assembler makes of wmma's loads and stores. */
#include "ptx/translator.h"

enum { ROW_BYTES = 16, TURING = 75, AMPERE = 80 };

/* A fragment in memory: rows in a row-major one, else columns. */
typedef struct fragment {
  uint32_t lines, line_bytes, element_bytes;
  bool is_accumulator;
  bool is_natural; /* the elements that one lane holds together lie along a line */
} fragment;

/* One request, which is repeated to cover the fragment. */
typedef struct tile {
  wb_op op;
  uint32_t width;
  wb_value line, byte; /* each lane's */
  uint32_t lines, line_bytes;
  uint32_t depth; /* it is made on this many consecutive lines */
} tile;

static const struct shape {
  const char *name;
  uint32_t m, n, k;
} SHAPES[] = {{"m16n16k16", 16, 16, 16},
              {"m32n8k16", 32, 8, 16},
              {"m8n32k16", 8, 32, 16},
              {"m16n16k8", 16, 16, 8},
              {"m8n8k4", 8, 8, 4}};

static bool move_matrices(wb_ptx_translator *t, unsigned first_op) {
  bool loads = first_op == WB_LDMATRIX_X1;
  if (!wb_ptx_has(t, "m8n8") || t->type.bits != 16) return false;
  wb_op op = (wb_op)(first_op + (wb_ptx_has(t, "x4") ? 2 : wb_ptx_has(t, "x2")));
  wb_value address = wb_ptx_address(t, loads, wb_ptx_space(t));
  wb_value access = wb_ptx_request(t, op, ROW_BYTES, address);
  if (loads)
    wb_ptx_forget(t, wb_ptx_operand_at(t, 0), access, WB_DOUBT_OPAQUE);
  else
    wb_ptx_store_unknown(t, access, address, ROW_BYTES, wb_ptx_gather(t, 1, 0));
  return true;
}

static bool is_before(const wb_ptx_translator *t, uint32_t capability) {
  return t->module->capability && t->module->capability < capability;
}

static bool describe(const wb_ptx_translator *t, fragment *f) {
  const struct shape *shape = SHAPES;
  while (!wb_ptx_has(t, shape->name))
    if (++shape == SHAPES + WB_COUNT_OF(SHAPES)) return false;
  bool is_a = wb_ptx_has(t, "a"), is_b = wb_ptx_has(t, "b"), by_rows = wb_ptx_has(t, "row");
  uint32_t rows = is_b ? shape->k : shape->m, columns = is_a ? shape->k : shape->n;
  /* A wide accumulator is held transposed, except Turing's of integers. */
  bool is_transposed = shape->n > shape->m && !(is_before(t, AMPERE) && wb_ptx_is_signed(t));
  bool favours_rows = is_a || (!is_b && !is_transposed);
  *f = (fragment){.lines = by_rows ? rows : columns,
                  .line_bytes = (by_rows ? columns : rows) * t->type.bits / 8,
                  .element_bytes = t->type.bits / 8u,
                  .is_accumulator = !is_a && !is_b,
                  .is_natural = by_rows == favours_rows};
  return t->type.kind && t->type.bits <= 64;
}

static wb_value lane_bits(wb_ptx_translator *t, unsigned first, unsigned count, uint32_t scale) {
  wb_value bits = wb_ptx_field(t, wb_ir_input(&t->ir, WB_INPUT_LANE), first, count);
  return wb_ptx_with(t, WB_IR_MUL, bits, scale);
}

/* Four lanes to a line, on eight lines. */
static tile along(wb_ptx_translator *t, wb_op op, uint32_t width) {
  wb_value line = lane_bits(t, 2, 3, 1);
  return (tile){op, width, line, lane_bits(t, 0, 2, width), 8, 4 * width, 1};
}

/* Eight lanes to a line, on four lines that are `depth` apart. */
static tile across(wb_ptx_translator *t, wb_op op, uint32_t width, uint32_t depth) {
  wb_value line = lane_bits(t, 0, 2, depth);
  return (tile){op, width, line, lane_bits(t, 2, 3, width), 4 * depth, 8 * width, depth};
}

/* Up to four matrices of eight 16-byte rows, or two on Turing. Their order makes no difference to
 * the cost. */
static tile matrices(wb_ptx_translator *t, const fragment *f) {
  unsigned tall = f->lines >= 16, wide = f->line_bytes >= 2 * ROW_BYTES;
  if (tall && is_before(t, AMPERE)) wide = 0;
  wb_value line = lane_bits(t, 0, 3 + tall, 1), byte = lane_bits(t, 3 + tall, wide, ROW_BYTES);
  return (tile){(wb_op)(WB_LDMATRIX_X1 + tall + wide), ROW_BYTES, line, byte, 8u << tall,
                (uint32_t)ROW_BYTES << wide,           1};
}

static tile tile_of(wb_ptx_translator *t, const fragment *f, wb_op op) {
  uint32_t size = f->element_bytes;
  if (f->is_accumulator)
    return f->is_natural || size == 2 ? along(t, op, 2 * size) : across(t, op, size, 2);
  if (size >= 4) return f->is_natural ? along(t, op, size) : across(t, op, size, 1);
  if (size == 1 && !f->is_natural) return across(t, op, 1, 4);
  /* Only an address known to be shared can use ldmatrix. */
  return wb_ptx_space(t) == WB_SPACE_SHARED ? matrices(t, f) : along(t, op, 4);
}

/* Returns a value made from the requests. `data` is what a store writes. */
static wb_value cover(wb_ptx_translator *t, const fragment *f, const tile *step, wb_value start,
                      wb_value pitch, wb_value data) {
  wb_value loaded = 0,
           own = wb_ptx_op(t, WB_IR_ADD, wb_ptx_op(t, WB_IR_MUL, step->line, pitch), step->byte);
  for (uint32_t line = 0; line < f->lines; line++) {
    if (line % step->lines >= step->depth) continue;
    wb_value offset = wb_ptx_op(t, WB_IR_ADD, own, wb_ptx_with(t, WB_IR_MUL, pitch, line));
    wb_value first =
        wb_ptx_op(t, WB_IR_ADD, start, wb_ir_unary(&t->ir, WB_IR_EXTEND_U, 64, offset));
    for (uint32_t byte = 0; byte < f->line_bytes; byte += step->line_bytes) {
      wb_value address = wb_ptx_with(t, WB_IR_ADD, first, byte);
      wb_value access = wb_ptx_request(t, step->op, step->width, address);
      if (step->op == WB_STORE)
        wb_ptx_store_unknown(t, access, address, step->width, data);
      else
        loaded = wb_ptx_unknown(t, 32, access, loaded);
    }
  }
  return loaded;
}

static bool move_fragment(wb_ptx_translator *t, unsigned op) {
  fragment f;
  wb_space space = wb_ptx_space(t);
  if (!describe(t, &f) || is_before(t, TURING)) { /* Volta has other layouts */
    wb_ptx_opaque(t, space != WB_SPACE_GLOBAL);
    return true;
  }
  wb_value start = wb_ptx_address(t, op == WB_LOAD, space), pitch = wb_ptx_number(t, f.line_bytes);
  if (t->statement->count > 2)
    pitch = wb_ptx_with(t, WB_IR_MUL, wb_ptx_in_as(t, 2, WB_PTX_U32), f.element_bytes);
  tile step = tile_of(t, &f, (wb_op)op);
  wb_value loaded = cover(t, &f, &step, start, pitch, op == WB_STORE ? wb_ptx_gather(t, 1, 0) : 0);
  if (op == WB_LOAD)
    wb_ptx_forget(t, wb_ptx_operand_at(t, 0), wb_ptx_gather(t, 1, loaded), WB_DOUBT_OPAQUE);
  return true;
}

const wb_ptx_rule wb_ptx_matrix_rules[] = {{"ldmatrix", move_matrices, NULL, WB_LDMATRIX_X1},
                                           {"stmatrix", move_matrices, NULL, WB_STMATRIX_X1},
                                           {"wmma.load", move_fragment, NULL, WB_LOAD},
                                           {"wmma.store", move_fragment, NULL, WB_STORE},
                                           {0}};
