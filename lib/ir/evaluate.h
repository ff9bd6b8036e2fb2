/* What the pure instructions compute: the one definition that folding and the engine share. */
#ifndef WB_IR_EVALUATE_H
#define WB_IR_EVALUATE_H

#include "ir/ir.h"

/* The operations simple enough to vectorise, on `a` and `b` of an unsigned type U with BITS bits
 * and sign bit SIGN. Flipping the sign bit turns signed order into unsigned order. */
/* clang-format off */
#define WB_IR_ARITHMETIC(X, U, BITS, SIGN)                  \
  X(ADD, U, a + b)                                          \
  X(SUB, U, a - b)                                          \
  X(MUL, U, a * b)                                          \
  X(AND, U, a & b)                                          \
  X(OR, U, a | b)                                           \
  X(XOR, U, a ^ b)                                          \
  X(MIN_U, U, a < b ? a : b)                                \
  X(MAX_U, U, a < b ? b : a)                                \
  X(MIN_S, U, (a ^ (SIGN)) < (b ^ (SIGN)) ? a : b)          \
  X(MAX_S, U, (a ^ (SIGN)) < (b ^ (SIGN)) ? b : a)
#define WB_IR_SHIFTS(X, U, BITS, SIGN)                      \
  X(SHL, U, (a << (b & ((BITS) - 1))) & (0 - (U)(b < (BITS))))   \
  X(SHR_U, U, (a >> (b & ((BITS) - 1))) & (0 - (U)(b < (BITS)))) \
  X(SHR_S, U, ((a ^ (0 - (a >> ((BITS) - 1)))) >> (b < (BITS) ? b : (BITS) - 1)) ^ \
              (0 - (a >> ((BITS) - 1))))
#define WB_IR_COMPARISONS(X, U, BITS, SIGN)                 \
  X(EQ, U, a == b)                                          \
  X(NE, U, a != b)                                          \
  X(LT_U, U, a < b)                                         \
  X(LE_U, U, a <= b)                                        \
  X(LT_S, U, (a ^ (SIGN)) < (b ^ (SIGN)))                   \
  X(LE_S, U, (a ^ (SIGN)) <= (b ^ (SIGN)))
/* clang-format on */
#define WB_IR_AT_32_BITS(LIST, X) LIST(X, uint32_t, 32, 0x80000000u)
#define WB_IR_AT_64_BITS(LIST, X) LIST(X, uint64_t, 64, 0x8000000000000000u)

/* Values are zero-extended. `operand_bits` is the width of `a`. Division by zero gives 0. */
uint64_t wb_ir_evaluate(const wb_instruction *instruction, unsigned operand_bits, uint64_t a,
                        uint64_t b, uint64_t c);

/* The bits of a float (32) or a double (64). */
uint64_t wb_ir_float_bits(double number, unsigned bits);

#endif
