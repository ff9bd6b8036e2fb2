/* Algebra on pure instructions. Constants move outwards, so that the copies of an unrolled access
 * share one base and differ only in an added constant. */
#include "base/bits.h"
#include "ir/builder.h"
#include "ir/evaluate.h"

enum { DEEPEST_REWRITE = 48 };

static wb_instruction definition(const wb_ir_builder *builder, wb_value value) {
  return *wb_ir_at(builder->function, value);
}

wb_value wb_ir_split_offset(const wb_function *function, wb_value value, uint64_t *offset) {
  const wb_instruction *sum = wb_ir_at(function, value), *b = wb_ir_at(function, sum->b);
  *offset = sum->opcode == WB_IR_CONSTANT ? sum->immediate : 0;
  if (sum->opcode == WB_IR_CONSTANT) return 0;
  if (sum->opcode != WB_IR_ADD || b->opcode != WB_IR_CONSTANT) return value;
  *offset = b->immediate;
  return sum->a;
}

static uint64_t largest(const wb_function *function, wb_value value, int depth) {
  wb_instruction x = *wb_ir_at(function, value);
  uint64_t any = wb_low_bits(x.bits);
  if (x.opcode == WB_IR_CONSTANT) return x.immediate;
  if (wb_ir_is_comparison(x.opcode)) return 1;
  if (x.opcode == WB_IR_LOAD) return wb_low_bits((uint32_t)x.immediate * 8);
  if (x.opcode == WB_IR_INPUT) {
    bool of_grid = wb_is_axis_of(x.immediate, WB_INPUT_BLOCK) ||
                   wb_is_axis_of(x.immediate, WB_INPUT_GRID_SIZE);
    if (x.immediate == WB_INPUT_LANE) return 31;
    return of_grid || x.immediate == WB_INPUT_DYNAMIC_BYTES ? INT32_MAX : UINT16_MAX;
  }
  if (!depth || !wb_ir_is_pure(x.opcode) || !x.a) return any;
  uint64_t a = largest(function, x.a, depth - 1), b = x.b ? largest(function, x.b, depth - 1) : 0;
  switch (x.opcode) {
  case WB_IR_AND: return WB_MIN(a, b);
  case WB_IR_OR:
  case WB_IR_XOR: return wb_low_bits(wb_bit_length(a | b));
  case WB_IR_ADD: return a > any - b ? any : a + b;
  case WB_IR_MUL: return b && a > any / b ? any : a * b;
  case WB_IR_SHR_U: return wb_ir_at(function, x.b)->opcode == WB_IR_CONSTANT && b < 64 ? a >> b : a;
  case WB_IR_REM_U: return b;
  case WB_IR_DIV_U:
  case WB_IR_EXTEND_U: return a;
  default: return any;
  }
}

uint64_t wb_ir_largest(const wb_function *function, wb_value value) {
  return largest(function, value, 4);
}

/* Low bits that are surely 0. */
static uint32_t low_zeros(const wb_function *function, wb_value value, int depth) {
  wb_instruction x = *wb_ir_at(function, value);
  if (x.opcode == WB_IR_CONSTANT) return wb_trailing_zeros(x.immediate);
  if (!depth || x.opcode < WB_IR_ADD || x.opcode > WB_IR_XOR) return 0;
  uint32_t a = low_zeros(function, x.a, depth - 1), b = low_zeros(function, x.b, depth - 1);
  if (x.opcode == WB_IR_MUL) return a + b;
  if (x.opcode == WB_IR_AND) return WB_MAX(a, b);
  return x.opcode <= WB_IR_SUB || x.opcode >= WB_IR_OR ? WB_MIN(a, b) : 0;
}

static bool is_at_most(const wb_ir_builder *builder, wb_value value, uint64_t limit) {
  return wb_ir_largest(builder->function, value) <= limit;
}

static bool is_natural(const wb_ir_builder *builder, wb_value value) {
  return is_at_most(builder, value, wb_low_bits(wb_ir_bits(builder, value) - 1));
}

static wb_value fold(wb_ir_builder *builder, const wb_instruction *x) {
  uint64_t a, b = 0, c = 0;
  if (!wb_ir_known(builder, x->a, &a) || (x->b && !wb_ir_known(builder, x->b, &b)) ||
      (x->c && !wb_ir_known(builder, x->c, &c)))
    return 0;
  /* These two must stay: one to be reported, one to say which space is meant. */
  if ((wb_ir_is_division(x->opcode) && !b) || x->opcode == WB_IR_WINDOW) return 0;
  return wb_ir_constant(builder, x->bits, wb_ir_evaluate(x, wb_ir_bits(builder, x->a), a, b, c));
}

static wb_value simplify_sum(wb_ir_builder *builder, const wb_instruction *x) {
  uint64_t left, right;
  wb_value a = wb_ir_split_offset(builder->function, x->a, &left);
  wb_value b = wb_ir_split_offset(builder->function, x->b, &right);
  bool subtract = x->opcode == WB_IR_SUB;
  uint64_t offset = subtract ? left - right : left + right;
  if (subtract && a == b) return wb_ir_constant(builder, x->bits, offset);
  if (!b)
    return !subtract && a == x->a ? (right ? 0 : a) : wb_ir_with(builder, WB_IR_ADD, a, offset);
  if (!right && (!left || !a)) return 0;
  if (!a) return wb_ir_binary(builder, WB_IR_SUB, wb_ir_constant(builder, x->bits, offset), b);
  return wb_ir_with(builder, WB_IR_ADD, wb_ir_binary(builder, (wb_opcode)x->opcode, a, b), offset);
}

static wb_value simplify_product(wb_ir_builder *builder, const wb_instruction *x, uint64_t k) {
  wb_instruction a = definition(builder, x->a);
  uint64_t inner;
  if (k <= 1) return k ? x->a : x->b;
  if (!wb_ir_known(builder, a.b, &inner)) return 0;
  if (a.opcode == WB_IR_MUL) return wb_ir_with(builder, WB_IR_MUL, a.a, inner * k);
  if (a.opcode != WB_IR_ADD) return 0;
  return wb_ir_with(builder, WB_IR_ADD, wb_ir_with(builder, WB_IR_MUL, a.a, k), inner * k);
}

static wb_value simplify_division(wb_ir_builder *builder, const wb_instruction *x, uint64_t k) {
  bool remainder = x->opcode == WB_IR_REM_S || x->opcode == WB_IR_REM_U;
  bool is_signed = x->opcode == WB_IR_DIV_S || x->opcode == WB_IR_REM_S;
  if (k == 1) return remainder ? wb_ir_constant(builder, x->bits, 0) : x->a;
  if (is_signed && (wb_signed(k, x->bits) <= 0 || !is_natural(builder, x->a))) return 0;
  if (wb_popcount(k) != 1)
    return is_signed ? wb_ir_with(builder, remainder ? WB_IR_REM_U : WB_IR_DIV_U, x->a, k) : 0;
  return remainder ? wb_ir_with(builder, WB_IR_AND, x->a, k - 1)
                   : wb_ir_with(builder, WB_IR_SHR_U, x->a, wb_trailing_zeros(k));
}

static wb_value simplify_mask(wb_ir_builder *builder, const wb_instruction *x, uint64_t k) {
  wb_instruction a = definition(builder, x->a);
  uint64_t inner;
  if (wb_bit_length(k) <= low_zeros(builder->function, x->a, 5))
    return wb_ir_constant(builder, x->bits, 0);
  if (k == wb_low_bits(x->bits) || (!(k & (k + 1)) && is_at_most(builder, x->a, k))) return x->a;
  if (a.opcode == WB_IR_AND && wb_ir_known(builder, a.b, &inner))
    return wb_ir_with(builder, WB_IR_AND, a.a, inner & k);
  return 0;
}

static wb_value simplify_with_constant(wb_ir_builder *builder, const wb_instruction *x,
                                       uint64_t k) {
  switch (x->opcode) {
  case WB_IR_MUL: return simplify_product(builder, x, k);
  case WB_IR_SHL: return wb_ir_with(builder, WB_IR_MUL, x->a, k < x->bits ? (uint64_t)1 << k : 0);
  case WB_IR_SHR_S:
    if (k && is_natural(builder, x->a)) return wb_ir_with(builder, WB_IR_SHR_U, x->a, k);
    return k ? 0 : x->a;
  case WB_IR_SHR_U:
  case WB_IR_OR:
  case WB_IR_XOR: return k ? 0 : x->a;
  case WB_IR_AND: return simplify_mask(builder, x, k);
  case WB_IR_NE:
    return !k && wb_ir_bits(builder, x->a) == 32 && is_at_most(builder, x->a, 1) ? x->a : 0;
  default: return wb_ir_is_division(x->opcode) ? simplify_division(builder, x, k) : 0;
  }
}

/* Pushed inwards, so that a shared address becomes the 32-bit arithmetic that it is on the GPU. */
static wb_value simplify_truncation(wb_ir_builder *builder, const wb_instruction *x) {
  wb_instruction a = definition(builder, x->a);
  switch (a.opcode) {
  case WB_IR_EXTEND_S:
  case WB_IR_EXTEND_U:
  case WB_IR_WINDOW: return wb_ir_unary(builder, WB_IR_TRUNCATE, 32, a.a);
  case WB_IR_ADD:
  case WB_IR_SUB:
  case WB_IR_MUL:
  case WB_IR_AND:
  case WB_IR_OR:
  case WB_IR_XOR: {
    wb_value left = wb_ir_unary(builder, WB_IR_TRUNCATE, 32, a.a);
    return wb_ir_binary(builder, (wb_opcode)a.opcode, left,
                        wb_ir_unary(builder, WB_IR_TRUNCATE, 32, a.b));
  }
  default: return 0;
  }
}

static wb_value simplify_same_operands(wb_ir_builder *builder, const wb_instruction *x) {
  switch (x->opcode) {
  case WB_IR_AND:
  case WB_IR_OR: return x->a;
  case WB_IR_XOR:
  case WB_IR_NE:
  case WB_IR_LT_S:
  case WB_IR_LT_U: return wb_ir_constant(builder, x->bits, 0);
  case WB_IR_EQ:
  case WB_IR_LE_S:
  case WB_IR_LE_U: return wb_ir_constant(builder, x->bits, 1);
  default: return 0;
  }
}

static void order_operands(const wb_ir_builder *builder, wb_instruction *x) {
  bool commutes = x->opcode == WB_IR_ADD || x->opcode == WB_IR_MUL || x->opcode == WB_IR_EQ ||
                  x->opcode == WB_IR_NE || (x->opcode >= WB_IR_AND && x->opcode <= WB_IR_XOR);
  wb_value a = x->a;
  if (commutes && definition(builder, a).opcode == WB_IR_CONSTANT) {
    x->a = x->b;
    x->b = a;
  }
}

static wb_value rewrite(wb_ir_builder *builder, const wb_instruction *x) {
  uint64_t k;
  if (x->opcode == WB_IR_ADD || x->opcode == WB_IR_SUB) return simplify_sum(builder, x);
  /* Each level may branch in two, so shared operands get less depth. */
  if (x->opcode == WB_IR_TRUNCATE)
    return builder->tables->simplify_depth < 12 ? simplify_truncation(builder, x) : 0;
  if (wb_ir_known(builder, x->b, &k)) return simplify_with_constant(builder, x, k);
  return x->a == x->b ? simplify_same_operands(builder, x) : 0;
}

wb_value wb_ir_simplify(wb_ir_builder *builder, wb_instruction *x) {
  uint64_t truth;
  if (x->opcode == WB_IR_SELECT) {
    if (wb_ir_known(builder, x->a, &truth)) return truth ? x->b : x->c;
    return x->b == x->c ? x->b : 0;
  }
  if (x->opcode >= WB_IR_TRUNCATE && x->opcode <= WB_IR_EXTEND_U &&
      wb_ir_bits(builder, x->a) == x->bits)
    return x->a;
  wb_value simpler = fold(builder, x);
  if (simpler || builder->tables->simplify_depth == DEEPEST_REWRITE) return simpler;
  order_operands(builder, x);
  builder->tables->simplify_depth++;
  simpler = rewrite(builder, x);
  builder->tables->simplify_depth--;
  return simpler;
}
