/* Logic, shifts, and the instructions on fields of bits. */
#include "ptx/translator.h"

static wb_value ones(wb_ptx_translator *t) {
  return wb_ir_constant(&t->ir, wb_ptx_bits(t->type), UINT64_MAX);
}

static wb_value invert(wb_ptx_translator *t, wb_value a) {
  return wb_ptx_op(t, WB_IR_XOR, a, ones(t));
}

static wb_value low_mask(wb_ptx_translator *t, wb_value count) {
  return invert(t, wb_ptx_op(t, WB_IR_SHL, ones(t), count));
}

/* `a` where `mask` has a 1, else `b`. */
static wb_value blend(wb_ptx_translator *t, wb_value mask, wb_value a, wb_value b) {
  a = wb_ptx_op(t, WB_IR_AND, a, mask);
  return wb_ptx_op(t, WB_IR_OR, a, wb_ptx_op(t, WB_IR_AND, b, invert(t, mask)));
}

static wb_value byte_operand(wb_ptx_translator *t, uint32_t index) {
  return wb_ptx_with(t, WB_IR_AND, wb_ptx_in_as(t, index, WB_PTX_U32), 0xff);
}

/* A count of bits under .clamp or .wrap. */
static wb_value count_operand(wb_ptx_translator *t, uint32_t index) {
  wb_value count = wb_ptx_in_as(t, index, WB_PTX_U32);
  return wb_ptx_has(t, "clamp") ? wb_ptx_with(t, WB_IR_MIN_U, count, 32)
                                : wb_ptx_with(t, WB_IR_AND, count, 31);
}

static bool logic(wb_ptx_translator *t, unsigned opcode) {
  wb_value a = wb_ptx_in(t, 1);
  return wb_ptx_out(t, wb_ptx_op(t, (wb_opcode)opcode, a, wb_ptx_in(t, 2)));
}

static bool negate(wb_ptx_translator *t, unsigned is_logical) {
  wb_value a = wb_ptx_in(t, 1);
  return wb_ptx_out(t, is_logical ? wb_ptx_not(t, a) : invert(t, a));
}

static bool shift(wb_ptx_translator *t, unsigned opcode) {
  wb_value a = wb_ptx_in(t, 1);
  return wb_ptx_out(t, wb_ptx_op(t, (wb_opcode)opcode, a, wb_ptx_in_as(t, 2, WB_PTX_U32)));
}

/* Operands 1 and 2 as the low and high halves of 64 bits. */
static wb_value both_words(wb_ptx_translator *t) {
  wb_value low = wb_ir_unary(&t->ir, WB_IR_EXTEND_U, 64, wb_ptx_in(t, 1));
  wb_value high = wb_ir_unary(&t->ir, WB_IR_EXTEND_U, 64, wb_ptx_in(t, 2));
  return wb_ptx_op(t, WB_IR_OR, low, wb_ptx_with(t, WB_IR_SHL, high, 32));
}

static bool funnel_shift(wb_ptx_translator *t, unsigned is_left) {
  wb_value both = both_words(t), count = count_operand(t, 3);
  if (is_left) count = wb_ptx_op(t, WB_IR_SUB, wb_ptx_number(t, 32), count);
  return wb_ptx_out(t, wb_ptx_op(t, WB_IR_SHR_U, both, count));
}

/* The function of the first `count` inputs whose truth table is `table`. */
static wb_value by_table(wb_ptx_translator *t, const wb_value *inputs, unsigned count,
                         unsigned table) {
  if (!count) return table & 1 ? ones(t) : wb_ir_constant(&t->ir, wb_ptx_bits(t->type), 0);
  wb_value if_clear = by_table(t, inputs + 1, count - 1, table);
  wb_value if_set = by_table(t, inputs + 1, count - 1, table >> (1u << (count - 1)));
  return if_set == if_clear ? if_set : blend(t, *inputs, if_set, if_clear);
}

static bool logic_of_three(wb_ptx_translator *t, unsigned variant) {
  (void)variant;
  uint64_t table;
  if (wb_ptx_has(t, "and or") || !wb_ir_known(&t->ir, wb_ptx_in(t, 4), &table)) return false;
  wb_value inputs[3];
  for (uint32_t i = 0; i < 3; i++) inputs[i] = wb_ptx_in(t, i + 1);
  return wb_ptx_out(t, by_table(t, inputs, 3, (unsigned)table));
}

static bool count_bits(wb_ptx_translator *t, unsigned opcode) {
  wb_value count = wb_ir_unary(&t->ir, (wb_opcode)opcode, wb_ptx_bits(t->type), wb_ptx_in(t, 1));
  return wb_ptx_out_as(t, opcode == WB_IR_REVERSE ? t->type : WB_PTX_U32, count);
}

static bool find_highest(wb_ptx_translator *t, unsigned variant) {
  (void)variant;
  unsigned bits = wb_ptx_bits(t->type);
  wb_value a = wb_ptx_in(t, 1);
  if (wb_ptx_is_signed(t)) a = wb_ptx_op(t, WB_IR_XOR, a, wb_ptx_with(t, WB_IR_SHR_S, a, bits));
  wb_value zeros = wb_ir_unary(&t->ir, WB_IR_LEADING_ZEROS, bits, a);
  wb_value found = wb_ptx_has(t, "shiftamt")
                       ? wb_ir_select(&t->ir, a, zeros, ones(t))
                       : wb_ptx_op(t, WB_IR_SUB, wb_ir_constant(&t->ir, bits, bits - 1), zeros);
  return wb_ptx_out_as(t, WB_PTX_U32, found);
}

/* The low `count` bits, extended as the type's sign says. */
static wb_value extend(wb_ptx_translator *t, wb_value a, wb_value count) {
  if (!wb_ptx_is_signed(t)) return wb_ptx_op(t, WB_IR_AND, a, low_mask(t, count));
  unsigned bits = wb_ptx_bits(t->type);
  wb_value kept = wb_ptx_with(t, WB_IR_MIN_U, count, bits);
  wb_value spare = wb_ptx_op(t, WB_IR_SUB, wb_ptx_number(t, bits), kept);
  return wb_ptx_op(t, WB_IR_SHR_S, wb_ptx_op(t, WB_IR_SHL, a, spare), spare);
}

static bool extract_field(wb_ptx_translator *t, unsigned variant) {
  (void)variant;
  wb_value a = wb_ptx_in(t, 1);
  a = wb_ptx_op(t, wb_ptx_is_signed(t) ? WB_IR_SHR_S : WB_IR_SHR_U, a, byte_operand(t, 2));
  return wb_ptx_out(t, extend(t, a, byte_operand(t, 3)));
}

static bool insert_field(wb_ptx_translator *t, unsigned variant) {
  (void)variant;
  wb_value first = byte_operand(t, 3);
  wb_value mask = wb_ptx_op(t, WB_IR_SHL, low_mask(t, byte_operand(t, 4)), first);
  wb_value field = wb_ptx_op(t, WB_IR_SHL, wb_ptx_in(t, 1), first);
  return wb_ptx_out(t, blend(t, mask, field, wb_ptx_in(t, 2)));
}

static bool extend_low_bits(wb_ptx_translator *t, unsigned variant) {
  (void)variant;
  wb_value a = wb_ptx_in(t, 1);
  return wb_ptx_out(t, extend(t, a, count_operand(t, 2)));
}

static bool make_mask(wb_ptx_translator *t, unsigned variant) {
  (void)variant;
  wb_value mask = low_mask(t, count_operand(t, 2));
  return wb_ptx_out(t, wb_ptx_op(t, WB_IR_SHL, mask, count_operand(t, 1)));
}

/* prmt's named modes, as the four selectors that the last two bits choose among. */
static const struct {
  const char *name;
  uint64_t selectors;
} PERMUTATIONS[] = {{"f4e", 0x6543543243213210}, {"b4e", 0x0123701267015670},
                    {"rc8", 0x3333222211110000}, {"ecl", 0x3333322232113210},
                    {"ecr", 0x3210221011100000}, {"rc16", 0x3232101032321010}};

static wb_value selector_of(wb_ptx_translator *t) {
  wb_value selector = wb_ptx_in_as(t, 3, WB_PTX_U32);
  for (size_t i = 0; i < WB_COUNT_OF(PERMUTATIONS); i++) {
    if (!wb_ptx_has(t, PERMUTATIONS[i].name)) continue;
    wb_value all = wb_ir_constant(&t->ir, 64, PERMUTATIONS[i].selectors);
    wb_value first = wb_ptx_with(t, WB_IR_MUL, wb_ptx_field(t, selector, 0, 2), 16);
    return wb_ir_unary(&t->ir, WB_IR_TRUNCATE, 32, wb_ptx_op(t, WB_IR_SHR_U, all, first));
  }
  return selector;
}

/* Choosing the word first keeps a byte of a known word known. */
static wb_value chosen_byte(wb_ptx_translator *t, wb_value a, wb_value b, wb_value nibble) {
  wb_value word = wb_ir_select(&t->ir, wb_ptx_field(t, nibble, 2, 1), b, a);
  word =
      wb_ptx_op(t, WB_IR_SHR_U, word, wb_ptx_with(t, WB_IR_MUL, wb_ptx_field(t, nibble, 0, 2), 8));
  wb_value byte = wb_ptx_field(t, word, 0, 8);
  wb_value sign = wb_ptx_with(t, WB_IR_MUL, wb_ptx_field(t, word, 7, 1), 0xff);
  return wb_ir_select(&t->ir, wb_ptx_field(t, nibble, 3, 1), sign, byte);
}

static bool permute(wb_ptx_translator *t, unsigned variant) {
  (void)variant;
  wb_value a = wb_ptx_in_as(t, 1, WB_PTX_U32), b = wb_ptx_in_as(t, 2, WB_PTX_U32);
  wb_value selector = selector_of(t), result = wb_ptx_number(t, 0);
  for (unsigned i = 0; i < 4; i++) {
    wb_value byte = chosen_byte(t, a, b, wb_ptx_field(t, selector, 4 * i, 4));
    result = wb_ptx_op(t, WB_IR_OR, result, wb_ptx_with(t, WB_IR_SHL, byte, 8 * i));
  }
  return wb_ptx_out(t, result);
}

const wb_ptx_rule wb_ptx_bit_rules[] = {{"and", logic, "busp", WB_IR_AND},
                                        {"or", logic, "busp", WB_IR_OR},
                                        {"xor", logic, "busp", WB_IR_XOR},
                                        {"not", negate, "bus", false},
                                        {"not", negate, "p", true},
                                        {"cnot", negate, "b", true},
                                        {"shl", shift, "bus", WB_IR_SHL},
                                        {"shr", shift, "bu", WB_IR_SHR_U},
                                        {"shr", shift, "s", WB_IR_SHR_S},
                                        {"shf.l", funnel_shift, "b32", true},
                                        {"shf.r", funnel_shift, "b32", false},
                                        {"lop3", logic_of_three, "b32", 0},
                                        {"popc", count_bits, "b", WB_IR_POPCOUNT},
                                        {"clz", count_bits, "b", WB_IR_LEADING_ZEROS},
                                        {"brev", count_bits, "b", WB_IR_REVERSE},
                                        {"bfind", find_highest, "us", 0},
                                        {"bfe", extract_field, "us", 0},
                                        {"bfi", insert_field, "b", 0},
                                        {"szext", extend_low_bits, "us32", 0},
                                        {"bmsk", make_mask, "b32", 0},
                                        {"prmt", permute, "b32", 0},
                                        {0}};
