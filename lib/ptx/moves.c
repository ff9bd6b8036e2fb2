/* Moves, comparisons, selections and conversions. */
#include "base/bits.h"
#include "ptx/translator.h"

static wb_ptx_type part_type(wb_ptx_translator *t, const wb_ptx_operand *list) {
  if ((list->count != 1 && list->count != 2 && list->count != 4) || t->type.bits < 8 * list->count)
    wb_ptx_reject(t, list, "2 or 4 parts");
  return (wb_ptx_type){'b', (uint8_t)(t->type.bits / list->count)};
}

static bool pack(wb_ptx_translator *t, const wb_ptx_operand *list) {
  wb_ptx_type part = part_type(t, list);
  wb_value whole = 0;
  for (uint32_t i = 0; i < list->count; i++) {
    wb_value piece = wb_ptx_read(t, &list->items[i], part);
    piece = wb_ir_unary(&t->ir, WB_IR_EXTEND_U, wb_ptx_bits(t->type), piece);
    piece = wb_ptx_with(t, WB_IR_SHL, piece, i * part.bits);
    whole = whole ? wb_ptx_op(t, WB_IR_OR, whole, piece) : piece;
  }
  return wb_ptx_out(t, whole);
}

static bool unpack(wb_ptx_translator *t, const wb_ptx_operand *list) {
  wb_ptx_type part = part_type(t, list);
  wb_value whole = wb_ptx_in(t, 1);
  for (uint32_t i = 0; i < list->count; i++)
    wb_ptx_write(t, &list->items[i], part, wb_ptx_with(t, WB_IR_SHR_U, whole, i * part.bits));
  return true;
}

static bool move_parts(wb_ptx_translator *t, uint32_t count, wb_ptx_type type) {
  wb_value parts[4];
  for (uint32_t i = 0; i < count; i++)
    parts[i] = wb_ptx_read_part(t, wb_ptx_operand_at(t, 1), i, type);
  for (uint32_t i = 0; i < count; i++)
    wb_ptx_write_part(t, wb_ptx_operand_at(t, 0), i, type, parts[i]);
  return true;
}

static bool move(wb_ptx_translator *t, unsigned variant) {
  (void)variant;
  const wb_ptx_operand *to = wb_ptx_operand_at(t, 0), *from = wb_ptx_operand_at(t, 1);
  if (!t->type.kind) return false;
  if (t->type.bits > 64) {
    uint32_t count = to->count == 4 || from->count == 4 ? 4 : 2;
    return move_parts(t, count, (wb_ptx_type){'b', (uint8_t)(128 / count)});
  }
  if (wb_ptx_has(t, "v2 v4")) return move_parts(t, wb_ptx_has(t, "v2") ? 2 : 4, t->type);
  if (from->kind == WB_PTX_LIST) return pack(t, from);
  return to->kind == WB_PTX_LIST ? unpack(t, to) : wb_ptx_out(t, wb_ptx_in(t, 1));
}

static wb_value compare_integers(wb_ptx_translator *t, wb_value a, wb_value b, bool is_signed) {
  if (wb_ptx_has(t, "eq ne")) return wb_ptx_op(t, wb_ptx_has(t, "eq") ? WB_IR_EQ : WB_IR_NE, a, b);
  if (!wb_ptx_has(t, "lt le gt ge lo ls hi hs")) wb_ptx_reject(t, NULL, "a comparison");
  is_signed &= wb_ptx_has(t, "lt le gt ge");
  wb_opcode opcode = wb_ptx_has(t, "lt gt lo hi") ? (is_signed ? WB_IR_LT_S : WB_IR_LT_U)
                                                  : (is_signed ? WB_IR_LE_S : WB_IR_LE_U);
  return wb_ptx_has(t, "gt ge hi hs") ? wb_ptx_op(t, opcode, b, a) : wb_ptx_op(t, opcode, a, b);
}

/* An unordered comparison is the negation of the opposite ordered one. */
static wb_value compare_floats(wb_ptx_translator *t, wb_value a, wb_value b) {
  wb_value truth;
  if (wb_ptx_has(t, "eq neu")) {
    truth = wb_ptx_op(t, WB_IR_FEQ, a, b);
  } else if (wb_ptx_has(t, "ne equ num nan")) {
    wb_opcode opcode = wb_ptx_has(t, "num nan") ? WB_IR_FLE : WB_IR_FLT;
    wb_value below = wb_ptx_op(t, opcode, a, b);
    truth = wb_ptx_op(t, WB_IR_OR, below, wb_ptx_op(t, opcode, b, a));
  } else {
    wb_opcode opcode = wb_ptx_has(t, "lt gt leu geu") ? WB_IR_FLT : WB_IR_FLE;
    truth =
        wb_ptx_has(t, "gt ge ltu leu") ? wb_ptx_op(t, opcode, b, a) : wb_ptx_op(t, opcode, a, b);
  }
  return wb_ptx_has(t, "equ neu ltu leu gtu geu nan") ? wb_ptx_not(t, truth) : truth;
}

static bool is_computed(wb_ptx_type type) {
  return type.kind && type.kind != 'x' && type.bits <= 64;
}

static wb_value compare(wb_ptx_translator *t, wb_ptx_type type) {
  wb_value a = wb_ptx_in_as(t, 1, type), b = wb_ptx_in_as(t, 2, type);
  return type.kind == 'f' ? compare_floats(t, a, b) : compare_integers(t, a, b, type.kind == 's');
}

static wb_value combine(wb_ptx_translator *t, wb_value truth) {
  if (!wb_ptx_has(t, "and or xor")) return truth;
  wb_opcode opcode = wb_ptx_has(t, "and") ? WB_IR_AND : wb_ptx_has(t, "or") ? WB_IR_OR : WB_IR_XOR;
  return wb_ptx_op(t, opcode, truth, wb_ptx_in_as(t, 3, WB_PTX_PREDICATE));
}

static bool set_predicate(wb_ptx_translator *t, unsigned variant) {
  (void)variant;
  wb_value truth = compare(t, t->type);
  bool has_second = wb_ptx_operand_at(t, 0)->kind == WB_PTX_PAIR;
  wb_value opposite = has_second ? combine(t, wb_ptx_not(t, truth)) : 0;
  return wb_ptx_out_both(t, WB_PTX_PREDICATE, combine(t, truth), opposite);
}

static bool set(wb_ptx_translator *t, unsigned variant) {
  (void)variant;
  enum { FLOAT_ONE = 0x3f800000 };
  if (!is_computed(t->statement->types[1])) return false;
  wb_value truth = combine(t, compare(t, t->statement->types[1]));
  return wb_ptx_out(t,
                    wb_ptx_with(t, WB_IR_MUL, truth, t->type.kind == 'f' ? FLOAT_ONE : UINT32_MAX));
}

static bool select_between(wb_ptx_translator *t, unsigned by_sign) {
  wb_ptx_type type = by_sign ? t->statement->types[1] : WB_PTX_PREDICATE;
  if (!is_computed(type)) return false;
  wb_value a = wb_ptx_in(t, 1), b = wb_ptx_in(t, 2), truth = wb_ptx_in_as(t, 3, type);
  if (by_sign)
    truth = wb_ptx_op(t, type.kind == 'f' ? WB_IR_FLE : WB_IR_LE_S,
                      wb_ir_constant(&t->ir, wb_ptx_bits(type), 0), truth);
  return wb_ptx_out(t, wb_ir_select(&t->ir, truth, a, b));
}

/* Clamps to the statement's type. */
static wb_value saturate(wb_ptx_translator *t, wb_value value, bool is_signed) {
  uint64_t highest = wb_low_bits(t->type.bits - wb_ptx_is_signed(t));
  value = wb_ir_unary(&t->ir, is_signed ? WB_IR_EXTEND_S : WB_IR_EXTEND_U, 64, value);
  if (is_signed) value = wb_ptx_with(t, WB_IR_MAX_S, value, wb_ptx_is_signed(t) ? ~highest : 0);
  return wb_ptx_with(t, is_signed ? WB_IR_MIN_S : WB_IR_MIN_U, value,
                     is_signed ? WB_MIN(highest, (uint64_t)INT64_MAX) : highest);
}

static wb_value round_to_whole(wb_ptx_translator *t, wb_value a) {
  if (!wb_ptx_has(t, "rni rzi rmi rpi")) return a;
  wb_opcode opcode = wb_ptx_has(t, "rni")   ? WB_IR_ROUND_EVEN
                     : wb_ptx_has(t, "rzi") ? WB_IR_ROUND_ZERO
                     : wb_ptx_has(t, "rmi") ? WB_IR_FLOOR
                                            : WB_IR_CEIL;
  return wb_ir_unary(&t->ir, opcode, wb_ir_bits(&t->ir, a), a);
}

static wb_value from_float(wb_ptx_translator *t, wb_value a) {
  unsigned bits = wb_ptx_bits(t->type);
  a = round_to_whole(t, a);
  if (t->type.kind == 'f')
    return bits == wb_ir_bits(&t->ir, a) ? a : wb_ir_unary(&t->ir, WB_IR_FLOAT_RESIZE, bits, a);
  a = wb_ir_unary(&t->ir, wb_ptx_is_signed(t) ? WB_IR_FLOAT_TO_S : WB_IR_FLOAT_TO_U, bits, a);
  return t->type.bits < 32 ? saturate(t, a, wb_ptx_is_signed(t)) : a;
}

static bool convert(wb_ptx_translator *t, unsigned variant) {
  (void)variant;
  wb_ptx_type from = t->statement->types[1];
  if (!is_computed(from) || wb_ptx_has(t, "pack rz rm rp")) return false;
  bool is_signed = from.kind == 's', saturates = wb_ptx_has(t, "sat");
  unsigned bits = wb_ptx_bits(t->type);
  wb_value a = wb_ptx_in_as(t, 1, from);
  if (from.kind == 'f')
    a = from_float(t, a);
  else if (t->type.kind == 'f')
    a = wb_ir_unary(&t->ir, is_signed ? WB_IR_FLOAT_FROM_S : WB_IR_FLOAT_FROM_U, bits, a);
  else
    a = saturates ? saturate(t, a, is_signed)
                  : wb_ir_resize(&t->ir, a, wb_ptx_bits(from), is_signed, bits);
  return t->type.kind == 'f' ? wb_ptx_out_float(t, a) : wb_ptx_out(t, a);
}

static bool convert_address(wb_ptx_translator *t, unsigned variant) {
  (void)variant;
  wb_space space = wb_ptx_space(t);
  wb_value a = wb_ptx_in(t, 1);
  if (!wb_ptx_has(t, "to")) return wb_ptx_out(t, wb_ptx_generic(t, a, space));
  bool is_short = space == WB_SPACE_SHARED || space == WB_SPACE_CONSTANT;
  return wb_ptx_out(t, is_short ? wb_ir_unary(&t->ir, WB_IR_TRUNCATE, 32, a) : a);
}

static bool test_space(wb_ptx_translator *t, unsigned variant) {
  (void)variant;
  if (wb_ptx_has(t, "param")) return false;
  wb_value address = wb_ptx_in_as(t, 1, (wb_ptx_type){'u', 64});
  return wb_ptx_out_as(t, WB_PTX_PREDICATE, wb_ptx_is_in(t, address, wb_ptx_space(t)));
}

const wb_ptx_rule wb_ptx_move_rules[] = {{"mov", move, NULL, 0},
                                         {"setp", set_predicate, "busf", 0},
                                         {"set", set, "usf32", 0},
                                         {"selp", select_between, "busf", false},
                                         {"slct", select_between, "busf", true},
                                         {"cvt", convert, "usf", 0},
                                         {"cvta", convert_address, "u", 0},
                                         {"isspacep", test_space, NULL, 0},
                                         {0}};
