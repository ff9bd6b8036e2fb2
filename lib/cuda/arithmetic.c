/* C's conversions and operators on scalars. */
#include "cuda/translator.h"

static bool is_small_float(const wb_type *type) {
  return type->kind == WB_TYPE_FLOAT && type->size < 4;
}

wb_operand wb_number(wb_translator *t, const wb_type *type, uint64_t number) {
  unsigned bits = wb_bits_of(type);
  if (type->kind == WB_TYPE_INTEGER && type->is_signed)
    number = (uint64_t)wb_signed(number, type->size * 8);
  else
    number &= wb_low_bits(type->size * 8);
  return wb_rvalue(type, wb_ir_constant(&t->ir, bits, number & wb_low_bits(bits)));
}

bool wb_is_number(const wb_translator *t, wb_operand operand, uint64_t *number) {
  if (operand.is_place || operand.list || operand.type->kind != WB_TYPE_INTEGER ||
      !wb_ir_known(&t->ir, operand.value, number))
    return false;
  if (operand.type->is_signed) *number = (uint64_t)wb_signed(*number, wb_bits_of(operand.type));
  return true;
}

const wb_type *wb_promoted(const wb_type *type) {
  type = wb_plain(type);
  if (type->kind != WB_TYPE_INTEGER) return type;
  if (type->record) type = type->base;
  return type->size < 4 ? &wb_int : type;
}

const wb_type *wb_common_type(const wb_type *a, const wb_type *b) {
  a = wb_promoted(a);
  b = wb_promoted(b);
  if (a->kind == WB_TYPE_UNKNOWN || b->kind == WB_TYPE_UNKNOWN)
    return a->kind == WB_TYPE_UNKNOWN ? a : b;
  if (a->kind != b->kind) return a->kind == WB_TYPE_FLOAT ? a : b;
  if (a->size != b->size) return a->size > b->size ? a : b;
  if (a->kind != WB_TYPE_INTEGER || a->size == 4) return a->is_signed ? b : a;
  bool is_signed = a->is_signed && b->is_signed;
  if ((a == &wb_long || a == &wb_unsigned_long) && (b == &wb_long || b == &wb_unsigned_long))
    return is_signed ? &wb_long : &wb_unsigned_long;
  return is_signed ? &wb_long_long : &wb_unsigned_long_long;
}

static wb_value convert_float(wb_translator *t, wb_operand from, const wb_type *to) {
  unsigned bits = wb_bits_of(to);
  if (from.type->kind != WB_TYPE_FLOAT)
    return wb_ir_unary(&t->ir, from.type->is_signed ? WB_IR_FLOAT_FROM_S : WB_IR_FLOAT_FROM_U, bits,
                       from.value);
  if (to->kind == WB_TYPE_FLOAT) return wb_ir_unary(&t->ir, WB_IR_FLOAT_RESIZE, bits, from.value);
  wb_value whole =
      wb_ir_unary(&t->ir, to->is_signed ? WB_IR_FLOAT_TO_S : WB_IR_FLOAT_TO_U, bits, from.value);
  return wb_ir_resize(&t->ir, whole, to->size * 8, to->is_signed, bits);
}

static wb_value convert_bits(wb_translator *t, wb_operand from, const wb_type *to) {
  if (to->size == 8)
    return from.type->size == 8 ? from.value
                                : wb_ir_resize(&t->ir, from.value, 32, from.type->is_signed, 64);
  return wb_ir_resize(&t->ir, from.value, to->size * 8, to->is_signed, 32);
}

static wb_value convert_pointer(wb_translator *t, wb_operand from, const wb_type *to) {
  uint32_t offset = 0;
  const wb_type *whole = from.type->base, *part = to->base;
  if (whole->kind == WB_TYPE_RECORD && part->kind == WB_TYPE_RECORD && whole->record->body)
    wb_holds_part(t, whole->record, part->record, &offset);
  return offset ? wb_ir_with(&t->ir, WB_IR_ADD, from.value, offset) : from.value;
}

static wb_value convert_scalar(wb_translator *t, wb_operand from, const wb_type *to) {
  const wb_type *type = from.type;
  if (type == to) return from.value;
  if (to->kind == WB_TYPE_UNKNOWN) return wb_unknown_value(t, to->unknowns, 64, from.value);
  if (is_small_float(type) || is_small_float(to))
    return wb_opaque(t, to, "half-precision arithmetic", &from.position, from.value).value;
  if (to == &wb_bool) {
    wb_operand zero = wb_number(t, type, 0);
    return wb_arithmetic(t, "!=", from, zero, &from.position).value;
  }
  if (type->kind == WB_TYPE_FLOAT || to->kind == WB_TYPE_FLOAT) return convert_float(t, from, to);
  if (type->kind == WB_TYPE_POINTER && to->kind == WB_TYPE_POINTER)
    return convert_pointer(t, from, to);
  return convert_bits(t, from, to);
}

static bool is_scalar(const wb_type *type) {
  return wb_is_arithmetic(type) || type->kind == WB_TYPE_POINTER || type->kind == WB_TYPE_UNKNOWN;
}

wb_operand wb_convert(wb_translator *t, wb_operand operand, const wb_type *type) {
  type = wb_plain(type);
  if (operand.list) {
    wb_operand place = wb_temporary(t, type, &operand.position);
    wb_initialize_from(t, place, operand);
    return wb_read(t, place);
  }
  wb_operand from = wb_read(t, operand);
  if (from.type->kind == WB_TYPE_RECORD && type->kind == WB_TYPE_UNKNOWN) {
    from = wb_rvalue(&wb_int, wb_gather(t, from, 0));
  } else if (from.type->kind == WB_TYPE_RECORD) {
    wb_operand converted = wb_call_conversion(t, from, type);
    if (converted.type) from = wb_read(t, converted);
  }
  if (from.type->kind == WB_TYPE_FUNCTION) {
    if (from.type == type) return from;
    wb_unsupported(t, &operand.position, "keeping a pointer to a function in memory");
  }
  bool mixes = (from.type->kind == WB_TYPE_FLOAT && type->kind == WB_TYPE_POINTER) ||
               (from.type->kind == WB_TYPE_POINTER && type->kind == WB_TYPE_FLOAT);
  if (!is_scalar(from.type) || !is_scalar(type) || mixes)
    wb_reject(t, &operand.position, "`%s` does not convert to `%s`", wb_type_name(t, from.type),
              wb_type_name(t, type));
  from.position = operand.position;
  from.value = convert_scalar(t, from, type);
  from.type = type;
  return from;
}

wb_value wb_as_condition(wb_translator *t, wb_operand operand) {
  return wb_convert(t, operand, &wb_bool).value;
}

static const struct operation {
  char sign[3];
  bool swaps;
  uint8_t if_signed, if_unsigned, if_float;
} operations[] = {
    {"+", false, WB_IR_ADD, WB_IR_ADD, WB_IR_FADD},
    {"*", false, WB_IR_MUL, WB_IR_MUL, WB_IR_FMUL},
    {"-", false, WB_IR_SUB, WB_IR_SUB, WB_IR_FSUB},
    {"/", false, WB_IR_DIV_S, WB_IR_DIV_U, WB_IR_FDIV},
    {"%", false, WB_IR_REM_S, WB_IR_REM_U, WB_IR_NONE},
    {"&", false, WB_IR_AND, WB_IR_AND, WB_IR_NONE},
    {"|", false, WB_IR_OR, WB_IR_OR, WB_IR_NONE},
    {"^", false, WB_IR_XOR, WB_IR_XOR, WB_IR_NONE},
    {"<<", false, WB_IR_SHL, WB_IR_SHL, WB_IR_NONE},
    {">>", false, WB_IR_SHR_S, WB_IR_SHR_U, WB_IR_NONE},
    {"==", false, WB_IR_EQ, WB_IR_EQ, WB_IR_FEQ},
    {"!=", false, WB_IR_NE, WB_IR_NE, WB_IR_FEQ},
    {"<", false, WB_IR_LT_S, WB_IR_LT_U, WB_IR_FLT},
    {"<=", false, WB_IR_LE_S, WB_IR_LE_U, WB_IR_FLE},
    {">", true, WB_IR_LT_S, WB_IR_LT_U, WB_IR_FLT},
    {">=", true, WB_IR_LE_S, WB_IR_LE_U, WB_IR_FLE},
    {"mn", false, WB_IR_MIN_S, WB_IR_MIN_U, WB_IR_FMIN},
    {"mx", false, WB_IR_MAX_S, WB_IR_MAX_U, WB_IR_FMAX},
};

static _Noreturn void reject_operands(wb_translator *t, const char *sign, wb_operand a,
                                      wb_operand b, const wb_position *at) {
  wb_reject(t, at, "`%s` does not apply to `%s` and `%s`", sign, wb_type_name(t, a.type),
            wb_type_name(t, b.type));
}

static wb_value emit(wb_translator *t, wb_opcode opcode, wb_value a, wb_value b,
                     const wb_position *at) {
  if (!wb_ir_is_division(opcode)) return wb_ir_binary(&t->ir, opcode, a, b);
  return wb_ir_emit(&t->ir, (wb_instruction){.opcode = (uint8_t)opcode,
                                             .bits = (uint8_t)wb_ir_bits(&t->ir, a),
                                             .a = a,
                                             .b = b,
                                             .label = wb_label_at(t, at, NULL)});
}

static wb_operand pointer_arithmetic(wb_translator *t, const char *sign, wb_operand a, wb_operand b,
                                     const wb_position *at) {
  bool adds = sign[0] == '+';
  if (adds && a.type->kind != WB_TYPE_POINTER) return pointer_arithmetic(t, sign, b, a, at);
  if (a.type->kind != WB_TYPE_POINTER || b.type->kind == WB_TYPE_FLOAT ||
      (adds ? b.type->kind == WB_TYPE_POINTER : sign[0] != '-'))
    reject_operands(t, sign, a, b, at);
  wb_value size = wb_size_value(t, a.type->base);
  if (b.type->kind == WB_TYPE_POINTER)
    return wb_rvalue(&wb_long, emit(t, WB_IR_DIV_S,
                                    wb_ir_binary(&t->ir, WB_IR_SUB, a.value, b.value), size, at));
  wb_value bytes = wb_ir_binary(&t->ir, WB_IR_MUL, wb_convert(t, b, &wb_long).value, size);
  return wb_rvalue(a.type, wb_ir_binary(&t->ir, adds ? WB_IR_ADD : WB_IR_SUB, a.value, bytes));
}

/* As a scalar. A struct goes through its conversion operator, if it has one. */
static wb_operand scalar_operand(wb_translator *t, wb_operand operand) {
  wb_operand read = wb_read(t, operand);
  wb_operand converted =
      read.type->kind == WB_TYPE_RECORD ? wb_call_conversion(t, read, &wb_int) : (wb_operand){0};
  return converted.type ? wb_read(t, converted) : read;
}

/* An unknown type is held as a long, with no need to mark what goes into it. */
static wb_value operand_as(wb_translator *t, wb_operand operand, const wb_type *type) {
  return wb_convert(t, operand, type->kind == WB_TYPE_UNKNOWN ? &wb_long : type).value;
}

static wb_operand with_unknown_struct(wb_translator *t, wb_operand a, wb_operand b) {
  const wb_type *type = a.type->kind == WB_TYPE_UNKNOWN ? a.type : b.type;
  return wb_rvalue(type,
                   wb_unknown_value(t, type->unknowns, 64, wb_gather(t, a, wb_gather(t, b, 0))));
}

wb_operand wb_arithmetic(wb_translator *t, const char *sign, wb_operand a, wb_operand b,
                         const wb_position *at) {
  const struct operation *operation = operations;
  while (operation->sign[0] != sign[0] || operation->sign[1] != sign[1]) operation++;
  a = scalar_operand(t, a);
  b = scalar_operand(t, b);
  if (!is_scalar(a.type) || !is_scalar(b.type)) {
    bool has_struct = a.type->kind == WB_TYPE_RECORD || b.type->kind == WB_TYPE_RECORD;
    if (a.type->kind != WB_TYPE_UNKNOWN && b.type->kind != WB_TYPE_UNKNOWN) {
      if (has_struct && t->unit->missing_headers) return wb_missing_operator(t, sign, a, b, at);
      reject_operands(t, sign, a, b, at);
    }
    return with_unknown_struct(t, a, b);
  }
  bool compares = wb_ir_is_comparison(operation->if_signed);
  bool shifts = operation->if_signed == WB_IR_SHL || operation->if_signed == WB_IR_SHR_S;
  bool has_pointer = a.type->kind == WB_TYPE_POINTER || b.type->kind == WB_TYPE_POINTER;
  if (has_pointer && !compares) return pointer_arithmetic(t, sign, a, b, at);
  const wb_type *type = has_pointer ? &wb_unsigned_long
                        : shifts    ? wb_promoted(a.type)
                                    : wb_common_type(a.type, b.type);
  wb_opcode opcode = type->kind == WB_TYPE_FLOAT ? operation->if_float
                     : type->is_signed           ? operation->if_signed
                                                 : operation->if_unsigned;
  if (!opcode || (shifts && b.type->kind == WB_TYPE_FLOAT)) reject_operands(t, sign, a, b, at);
  if (is_small_float(type))
    return wb_opaque(t, compares ? &wb_bool : type, "half-precision arithmetic", at,
                     wb_gather(t, a, b.value));
  wb_value x = operand_as(t, a, type), y = operand_as(t, b, shifts ? &wb_unsigned : type);
  wb_value value = operation->swaps ? emit(t, opcode, y, x, at) : emit(t, opcode, x, y, at);
  if (opcode == WB_IR_FEQ && sign[0] == '!') value = wb_ir_with(&t->ir, WB_IR_XOR, value, 1);
  return wb_rvalue(compares ? &wb_bool : type, value);
}

wb_operand wb_unary_arithmetic(wb_translator *t, char sign, wb_operand operand) {
  if (sign == '!')
    return wb_rvalue(&wb_bool, wb_ir_with(&t->ir, WB_IR_XOR, wb_as_condition(t, operand), 1));
  wb_operand read = scalar_operand(t, operand);
  const wb_type *type = wb_promoted(read.type);
  if (!is_scalar(type) || (sign != '+' && type->kind == WB_TYPE_POINTER) ||
      (sign == '~' && type->kind == WB_TYPE_FLOAT))
    wb_reject(t, &operand.position, "`%c` does not apply to `%s`", sign, wb_type_name(t, type));
  wb_value value = wb_convert(t, read, type).value;
  uint64_t ones = wb_low_bits(type->size * 8);
  if (sign == '+') return wb_rvalue(type, value);
  if (sign == '~' || type->kind == WB_TYPE_FLOAT)
    return wb_rvalue(type, wb_ir_with(&t->ir, WB_IR_XOR, value, sign == '~' ? ones : ones / 2 + 1));
  return wb_rvalue(type, wb_ir_binary(&t->ir, WB_IR_SUB, wb_number(t, type, 0).value, value));
}
