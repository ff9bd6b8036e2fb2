/* Integer arithmetic. */
#include "ptx/translator.h"

enum { PLAIN = 0, ADDS = 1, CARRIES = 2, OF_24_BITS = 4, SUBTRACTS = 8 };

/* Each signed opcode comes just before its unsigned twin. */
static wb_opcode by_sign(const wb_ptx_translator *t, unsigned signed_opcode) {
  return (wb_opcode)(signed_opcode + !wb_ptx_is_signed(t));
}

static wb_value widen(wb_ptx_translator *t, wb_value a) {
  return wb_ir_unary(&t->ir, wb_ptx_is_signed(t) ? WB_IR_EXTEND_S : WB_IR_EXTEND_U, 64, a);
}

static wb_value carry_flag(wb_ptx_translator *t) {
  if (!t->carry) t->carry = wb_ptx_new_local(t, "carry flag", 4);
  return t->carry;
}

/* One step of a sum or difference. `carry`, unless NULL, gains its carry or borrow. */
static wb_value step(wb_ptx_translator *t, wb_opcode opcode, wb_value a, wb_value b,
                     wb_value *carry) {
  wb_value result = wb_ptx_op(t, opcode, a, b);
  if (!carry) return result;
  wb_value wraps =
      opcode == WB_IR_ADD ? wb_ptx_op(t, WB_IR_LT_U, result, a) : wb_ptx_op(t, WB_IR_LT_U, a, b);
  *carry = wb_ptx_op(t, WB_IR_OR, *carry, wraps);
  return result;
}

static wb_value sum(wb_ptx_translator *t, wb_value a, wb_value b, unsigned variant) {
  wb_opcode opcode = variant & SUBTRACTS ? WB_IR_SUB : WB_IR_ADD;
  if (wb_ptx_has(t, "sat")) {
    a = widen(t, a);
    wb_value wide = wb_ptx_op(t, opcode, a, widen(t, b));
    return wb_ptx_with(t, WB_IR_MIN_S, wb_ptx_with(t, WB_IR_MAX_S, wide, (uint64_t)INT32_MIN),
                       INT32_MAX);
  }
  wb_value carry = wb_ptx_number(t, 0), *out = wb_ptx_has(t, "cc") ? &carry : NULL;
  wb_value result = step(t, opcode, a, b, out);
  if (variant & CARRIES) {
    wb_value in = wb_ir_load(&t->ir, 0, carry_flag(t), 4, 0);
    result = step(t, opcode, result, wb_ir_unary(&t->ir, WB_IR_EXTEND_U, wb_ir_bits(&t->ir, a), in),
                  out);
  }
  if (out) wb_ptx_assign(t, carry_flag(t), 4, carry);
  return result;
}

static bool add(wb_ptx_translator *t, unsigned variant) {
  wb_value a = wb_ptx_in(t, 1);
  return wb_ptx_out(t, sum(t, a, wb_ptx_in(t, 2), variant));
}

static wb_value low_24_bits(wb_ptx_translator *t, wb_value a) {
  return widen(t, wb_ptx_with(t, by_sign(t, WB_IR_SHR_S), wb_ptx_with(t, WB_IR_SHL, a, 8), 8));
}

static wb_value product(wb_ptx_translator *t, wb_ptx_type result, unsigned variant) {
  wb_value a = wb_ptx_in(t, 1), b = wb_ptx_in(t, 2);
  bool is_high = wb_ptx_has(t, "hi");
  if (variant & OF_24_BITS || result.bits == 64) {
    a = variant & OF_24_BITS ? low_24_bits(t, a) : widen(t, a);
    b = variant & OF_24_BITS ? low_24_bits(t, b) : widen(t, b);
  }
  if (is_high && t->type.bits > 16 && !(variant & OF_24_BITS))
    return wb_ptx_op(t, by_sign(t, WB_IR_MULHI_S), a, b);
  wb_value whole =
      wb_ptx_with(t, by_sign(t, WB_IR_SHR_S), wb_ptx_op(t, WB_IR_MUL, a, b), is_high ? 16 : 0);
  return result.bits == 64 ? whole : wb_ir_unary(&t->ir, WB_IR_TRUNCATE, 32, whole);
}

static bool multiply(wb_ptx_translator *t, unsigned variant) {
  wb_ptx_type result = t->type;
  if (wb_ptx_has(t, "wide") && result.bits < 64) result.bits *= 2;
  wb_value value = product(t, result, variant);
  if (variant & ADDS) value = sum(t, value, wb_ptx_in_as(t, 3, result), variant);
  return wb_ptx_out_as(t, result, value);
}

static bool divide(wb_ptx_translator *t, unsigned signed_opcode) {
  wb_instruction x = {.opcode = (uint8_t)by_sign(t, signed_opcode),
                      .bits = (uint8_t)wb_ptx_bits(t->type),
                      .label = wb_ptx_label(t)};
  x.a = wb_ptx_in(t, 1);
  x.b = wb_ptx_in(t, 2);
  return wb_ptx_out(t, wb_ir_emit(&t->ir, x));
}

static bool extreme(wb_ptx_translator *t, unsigned signed_opcode) {
  wb_value a = wb_ptx_in(t, 1), value = wb_ptx_op(t, by_sign(t, signed_opcode), a, wb_ptx_in(t, 2));
  return wb_ptx_out(t, wb_ptx_has(t, "relu") ? wb_ptx_with(t, WB_IR_MAX_S, value, 0) : value);
}

static bool negate(wb_ptx_translator *t, unsigned if_negative) {
  wb_value a = wb_ptx_in(t, 1);
  wb_value negated = wb_ptx_op(t, WB_IR_SUB, wb_ir_constant(&t->ir, wb_ptx_bits(t->type), 0), a);
  return wb_ptx_out(t, if_negative ? wb_ptx_op(t, WB_IR_MAX_S, a, negated) : negated);
}

static bool add_distance(wb_ptx_translator *t, unsigned variant) {
  (void)variant;
  wb_value a = wb_ptx_in(t, 1), b = wb_ptx_in(t, 2), c = wb_ptx_in(t, 3);
  wb_value high = wb_ptx_op(t, by_sign(t, WB_IR_MAX_S), a, b);
  wb_value distance = wb_ptx_op(t, WB_IR_SUB, high, wb_ptx_op(t, by_sign(t, WB_IR_MIN_S), a, b));
  return wb_ptx_out(t, wb_ptx_op(t, WB_IR_ADD, distance, c));
}

static wb_value element(wb_ptx_translator *t, wb_value a, unsigned index, unsigned bits,
                        wb_ptx_type type) {
  return wb_ir_resize(&t->ir, wb_ptx_with(t, WB_IR_SHR_U, a, index * bits), bits, type.kind == 's',
                      32);
}

static bool dot_product(wb_ptx_translator *t, unsigned count) {
  wb_value a = wb_ptx_in(t, 1), b = wb_ptx_in(t, 2), total = wb_ptx_in(t, 3);
  for (unsigned i = 0; i < count; i++) {
    wb_value left = element(t, a, i, 32 / count, t->type);
    wb_value right = element(t, b, wb_ptx_has(t, "hi") ? i + 2 : i, 8, t->statement->types[1]);
    total = wb_ptx_op(t, WB_IR_ADD, total, wb_ptx_op(t, WB_IR_MUL, left, right));
  }
  return wb_ptx_out(t, total);
}

const wb_ptx_rule wb_ptx_integer_rules[] = {{"add", add, "us", PLAIN},
                                            {"sub", add, "us", SUBTRACTS},
                                            {"addc", add, "us", CARRIES},
                                            {"subc", add, "us", SUBTRACTS | CARRIES},
                                            {"mul", multiply, "us", PLAIN},
                                            {"mad", multiply, "us", ADDS},
                                            {"madc", multiply, "us", ADDS | CARRIES},
                                            {"mul24", multiply, "us32", OF_24_BITS},
                                            {"mad24", multiply, "us32", OF_24_BITS | ADDS},
                                            {"min", extreme, "us", WB_IR_MIN_S},
                                            {"max", extreme, "us", WB_IR_MAX_S},
                                            {"neg", negate, "s", false},
                                            {"abs", negate, "s", true},
                                            {"sad", add_distance, "us", 0},
                                            {"dp4a", dot_product, "us32", 4},
                                            {"dp2a", dot_product, "us32", 2},
                                            {0}};

/* A division can fail, so it must not run where its predicate is false. */
const wb_ptx_rule wb_ptx_division_rules[] = {
    {"div", divide, "us", WB_IR_DIV_S}, {"rem", divide, "us", WB_IR_REM_S}, {0}};
