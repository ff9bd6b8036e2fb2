/* How large code comes out, which decides what is unrolled and what is predicated. */
#include "ir/builder.h"
#include "ir/compiler/compiler.h"

#include <string.h>

typedef struct library_function {
  const char *prefix;
  uint32_t weight;
  bool slow_path;
} library_function;

/* The first match counts. */
static const library_function LIBRARY[] = {
    {"sqrt.approx", 2, false}, {"sin.", 2, false}, {"cos.", 2, false}, {"tanh.", 2, false},
    {"rcp.rn", 16, true},      {"sqrt", 16, true}, {"sin", 120, true}, {"cos", 120, true},
    {"tanh", 30, false},       {"tan", 120, true}, {"exp", 16, false}, {"log", 44, false},
    {"pow", 160, false},       {"erf", 40, false}, {"atan", 50, true}, {"fmod", 80, true}};

static library_function look_up(const wb_function *function, const wb_instruction *x) {
  const char *name = function->labels.items[x->label].name;
  for (size_t i = 0; name && i < WB_COUNT_OF(LIBRARY); i++)
    if (*name == *LIBRARY[i].prefix && !strncmp(name, LIBRARY[i].prefix, strlen(LIBRARY[i].prefix)))
      return LIBRARY[i];
  return (library_function){"", 2, false};
}

bool wb_ir_has_slow_path(const wb_function *function, const wb_instruction *x) {
  const wb_instruction *divisor = wb_ir_at(function, x->b);
  bool by_constant = divisor->opcode == WB_IR_CONSTANT;
  if (x->opcode == WB_IR_UNKNOWN)
    return x->immediate == WB_DOUBT_OPAQUE && look_up(function, x).slow_path;
  if (wb_ir_is_division(x->opcode)) return x->bits == 64 && !by_constant;
  if (x->opcode != WB_IR_FDIV) return false;
  uint64_t fraction = divisor->immediate << (x->bits == 32 ? 41 : 12);
  return !by_constant || fraction;
}

static uint32_t weight(const wb_function *function, const wb_instruction *x) {
  switch (x->opcode) {
  case WB_IR_UNKNOWN:
    return x->immediate == WB_DOUBT_UNINITIALISED ? 0 : look_up(function, x).weight;
  case WB_IR_LOAD:
  case WB_IR_STORE: return x->c || wb_ir_is_local(function, x->a) ? 0 : 4;
  /* A product and a sum fuse; an added constant or a change of width folds into an address. */
  case WB_IR_FADD:
  case WB_IR_FSUB:
  case WB_IR_FMUL: return 1;
  case WB_IR_ADD: return wb_ir_at(function, x->b)->opcode != WB_IR_CONSTANT && x->bits == 32;
  case WB_IR_MUL: return x->bits == 32;
  case WB_IR_NONE:
  case WB_IR_TRUNCATE:
  case WB_IR_EXTEND_S:
  case WB_IR_EXTEND_U:
  case WB_IR_WINDOW: return 0;
  default: return x->opcode == WB_IR_FDIV || wb_ir_is_division(x->opcode) ? 8 : 2;
  }
}

uint32_t wb_ir_block_weight(const wb_function *function, uint32_t block) {
  const wb_indices *code = &wb_ir_block_at(function, block)->code;
  uint32_t total = 0;
  WB_EACH (i, *code) total += weight(function, wb_ir_at(function, code->items[i]));
  return total;
}
