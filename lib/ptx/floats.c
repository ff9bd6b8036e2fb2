/* Arithmetic on floats and doubles, where it rounds to nearest. */
#include "ir/evaluate.h"
#include "ptx/translator.h"

static bool is_exact(const wb_ptx_translator *t) {
  return !wb_ptx_has(t, "rz rm rp approx full NaN xorsign abs") && !t->statement->types[1].kind;
}

static uint64_t sign_bit(const wb_ptx_translator *t) { return (uint64_t)1 << (t->type.bits - 1); }

bool wb_ptx_out_float(wb_ptx_translator *t, wb_value value) {
  if (wb_ptx_has(t, "sat"))
    value = wb_ptx_with(t, WB_IR_FMIN, wb_ptx_with(t, WB_IR_FMAX, value, 0),
                        wb_ir_float_bits(1, t->type.bits));
  return wb_ptx_out(t, value);
}

static bool binary(wb_ptx_translator *t, unsigned opcode) {
  if (!is_exact(t) || t->statement->count > 3) return false;
  wb_value a = wb_ptx_in(t, 1);
  return wb_ptx_out_float(t, wb_ptx_op(t, (wb_opcode)opcode, a, wb_ptx_in(t, 2)));
}

static wb_value as_double(wb_ptx_translator *t, uint32_t index) {
  return wb_ir_unary(&t->ir, WB_IR_FLOAT_RESIZE, 64, wb_ptx_in(t, index));
}

/* A double holds the product of two floats exactly. */
static bool fused(wb_ptx_translator *t, unsigned variant) {
  (void)variant;
  if (!is_exact(t) || t->type.bits != 32) return false;
  wb_value a = as_double(t, 1), product = wb_ptx_op(t, WB_IR_FMUL, a, as_double(t, 2));
  wb_value sum = wb_ptx_op(t, WB_IR_FADD, product, as_double(t, 3));
  return wb_ptx_out_float(t, wb_ir_unary(&t->ir, WB_IR_FLOAT_RESIZE, 32, sum));
}

static bool reciprocal(wb_ptx_translator *t, unsigned variant) {
  (void)variant;
  wb_value one = wb_ir_constant(&t->ir, t->type.bits, wb_ir_float_bits(1, t->type.bits));
  return is_exact(t) && wb_ptx_out(t, wb_ptx_op(t, WB_IR_FDIV, one, wb_ptx_in(t, 1)));
}

static bool change_sign(wb_ptx_translator *t, unsigned opcode) {
  uint64_t mask = opcode == WB_IR_XOR ? sign_bit(t) : sign_bit(t) - 1;
  return wb_ptx_out(t, wb_ptx_with(t, (wb_opcode)opcode, wb_ptx_in(t, 1), mask));
}

static bool copy_sign(wb_ptx_translator *t, unsigned variant) {
  (void)variant;
  wb_value sign = wb_ptx_with(t, WB_IR_AND, wb_ptx_in(t, 1), sign_bit(t));
  wb_value size = wb_ptx_with(t, WB_IR_AND, wb_ptx_in(t, 2), sign_bit(t) - 1);
  return wb_ptx_out(t, wb_ptx_op(t, WB_IR_OR, sign, size));
}

const wb_ptx_rule wb_ptx_float_rules[] = {{"fma", fused, "f", 0},
                                          {"mad", fused, "f", 0},
                                          {"add", binary, "f", WB_IR_FADD},
                                          {"sub", binary, "f", WB_IR_FSUB},
                                          {"mul", binary, "f", WB_IR_FMUL},
                                          {"div", binary, "f", WB_IR_FDIV},
                                          {"min", binary, "f", WB_IR_FMIN},
                                          {"max", binary, "f", WB_IR_FMAX},
                                          {"rcp", reciprocal, "f", 0},
                                          {"neg", change_sign, "f", WB_IR_XOR},
                                          {"abs", change_sign, "f", WB_IR_AND},
                                          {"copysign", copy_sign, "f", 0},
                                          {0}};
