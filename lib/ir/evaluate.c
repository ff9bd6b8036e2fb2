#include "ir/evaluate.h"

#include "base/bits.h"

#include <string.h>

static double as_float(uint64_t raw, unsigned bits) {
  uint32_t low = (uint32_t)raw;
  float narrow;
  double wide;
  memcpy(&narrow, &low, sizeof narrow);
  memcpy(&wide, &raw, sizeof wide);
  return bits == 32 ? narrow : wide;
}

uint64_t wb_ir_float_bits(double number, unsigned bits) {
  uint64_t raw;
  memcpy(&raw, &number, sizeof raw);
  if (bits == 64) return raw;
  float narrow = (float)number;
  uint32_t low;
  memcpy(&low, &narrow, sizeof low);
  return low;
}

static uint64_t float_to_integer(double x, unsigned bits, bool is_signed) {
  uint64_t largest = wb_low_bits(bits - is_signed);
  double limit = (double)((largest >> 1) + 1) * 2;
  if (x >= limit) return largest;
  if (x >= 0) return (uint64_t)x;
  if (!is_signed || x != x) return 0;
  return x <= -limit ? largest + 1 : 0 - (uint64_t)-x;
}

/* By hand, so that the library needs no libm. */
static double round_float(unsigned opcode, double x) {
  const double all_whole = 4503599627370496.0; /* 2^52 */
  if (!(x > -all_whole && x < all_whole) || x == 0) return x;
  int64_t whole = (int64_t)x;
  double rest = x - (double)whole, size = rest < 0 ? -rest : rest;
  bool away = opcode == WB_IR_FLOOR ? rest < 0
              : opcode == WB_IR_CEIL
                  ? rest > 0
                  : opcode == WB_IR_ROUND_EVEN && (size > 0.5 || (size == 0.5 && whole % 2));
  if (away) whole += x < 0 ? -1 : 1;
  return whole ? (double)whole : x * 0;
}

/* A float operation done in double and rounded again gives the correctly rounded float. */
static uint64_t evaluate_float(unsigned opcode, unsigned bits, double x, double y) {
  switch (opcode) {
  case WB_IR_FADD: return wb_ir_float_bits(x + y, bits);
  case WB_IR_FSUB: return wb_ir_float_bits(x - y, bits);
  case WB_IR_FMUL: return wb_ir_float_bits(x * y, bits);
  case WB_IR_FDIV: return wb_ir_float_bits(x / y, bits);
  case WB_IR_FMIN: return wb_ir_float_bits(x < y || y != y ? x : y, bits);
  case WB_IR_FMAX: return wb_ir_float_bits(x > y || y != y ? x : y, bits);
  case WB_IR_FEQ: return x == y;
  case WB_IR_FLT: return x < y;
  case WB_IR_FLE: return x <= y;
  case WB_IR_FLOAT_TO_S: return float_to_integer(x, bits, true);
  case WB_IR_FLOAT_TO_U: return float_to_integer(x, bits, false);
  case WB_IR_FLOAT_RESIZE: return wb_ir_float_bits(x, bits);
  default: return wb_ir_float_bits(round_float(opcode, x), bits);
  }
}

static uint64_t high_product(uint64_t a, uint64_t b, unsigned bits, bool is_signed) {
  uint64_t high = a * b >> 32;
  if (bits == 64) {
    uint64_t a0 = (uint32_t)a, a1 = a >> 32, b0 = (uint32_t)b, b1 = b >> 32;
    uint64_t middle = a1 * b0 + (a0 * b0 >> 32);
    high = a1 * b1 + (middle >> 32) + ((a0 * b1 + (uint32_t)middle) >> 32);
  }
  if (is_signed) high -= (a >> (bits - 1) ? b : 0) + (b >> (bits - 1) ? a : 0);
  return high;
}

static uint64_t divide_signed(int64_t a, int64_t b, bool remainder) {
  if (b == 0) return 0;
  if (b == -1) return remainder ? 0 : 0 - (uint64_t)a;
  return (uint64_t)(remainder ? a % b : a / b);
}

static uint64_t reverse(uint64_t a, unsigned bits) {
  uint64_t reversed = 0;
  for (unsigned i = 0; i < bits; i++) reversed = reversed << 1 | (a >> i & 1);
  return reversed;
}

#define CASE(name, U, expression)                                                                  \
  case WB_IR_##name: {                                                                             \
    U a = (U)x, b = (U)y;                                                                          \
    return (U)(expression);                                                                        \
  }
#define SIMPLE_CASES(AT)                                                                           \
  AT(WB_IR_ARITHMETIC, CASE) AT(WB_IR_SHIFTS, CASE) AT(WB_IR_COMPARISONS, CASE)

static uint64_t evaluate_rest(unsigned opcode, unsigned bits, unsigned from, uint64_t a,
                              uint64_t b) {
  switch (opcode) {
  case WB_IR_MULHI_S:
  case WB_IR_MULHI_U: return high_product(a, b, bits, opcode == WB_IR_MULHI_S);
  case WB_IR_DIV_S:
  case WB_IR_REM_S:
    return divide_signed(wb_signed(a, bits), wb_signed(b, bits), opcode == WB_IR_REM_S);
  case WB_IR_DIV_U: return b ? a / b : 0;
  case WB_IR_REM_U: return b ? a % b : 0;
  case WB_IR_TRUNCATE:
  case WB_IR_EXTEND_U: return a;
  case WB_IR_EXTEND_S: return (uint64_t)wb_signed(a, from);
  case WB_IR_POPCOUNT: return wb_popcount(a);
  case WB_IR_LEADING_ZEROS: return from - wb_bit_length(a);
  case WB_IR_REVERSE: return reverse(a, bits);
  case WB_IR_FLOAT_FROM_S:
    return wb_ir_float_bits(bits == 32 ? (float)wb_signed(a, from) : (double)wb_signed(a, from),
                            bits);
  case WB_IR_FLOAT_FROM_U: return wb_ir_float_bits(bits == 32 ? (float)a : (double)a, bits);
  default: return evaluate_float(opcode, bits, as_float(a, from), as_float(b, from));
  }
}

static uint64_t evaluate_32(unsigned opcode, unsigned bits, uint64_t x, uint64_t y) {
  switch (opcode) {
    SIMPLE_CASES(WB_IR_AT_32_BITS)
  default: return evaluate_rest(opcode, bits, 32, x, y);
  }
}

static uint64_t evaluate_64(unsigned opcode, unsigned bits, uint64_t x, uint64_t y) {
  switch (opcode) {
    SIMPLE_CASES(WB_IR_AT_64_BITS)
  default: return evaluate_rest(opcode, bits, 64, x, y);
  }
}

uint64_t wb_ir_evaluate(const wb_instruction *instruction, unsigned operand_bits, uint64_t a,
                        uint64_t b, uint64_t c) {
  unsigned opcode = instruction->opcode, bits = instruction->bits;
  if (opcode == WB_IR_SELECT) return a ? b : c;
  if (opcode == WB_IR_WINDOW) return instruction->immediate << WB_WINDOW_SHIFT | (uint32_t)a;
  return (operand_bits == 32 ? evaluate_32 : evaluate_64)(opcode, bits, a, b) & wb_low_bits(bits);
}
