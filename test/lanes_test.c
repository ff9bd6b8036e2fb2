/* Every vector kernel on every path against the scalar definition. */
#include "support/suite.h"

#include "base/bits.h"
#include "engine/lanes.h"
#include "ir/evaluate.h"

typedef union lanes {
  uint32_t narrow[32];
  uint64_t wide[32];
} lanes;

static uint64_t lane_of(const lanes *values, unsigned bits, int lane) {
  return bits == 32 ? values->narrow[lane] : values->wide[lane];
}

/* Mostly numbers at the edges of their range. */
static lanes random_lanes(uint64_t *seed, unsigned bits) {
  lanes values = {.wide = {0}};
  for (int lane = 0; lane < 32; lane++) {
    uint64_t value = random_next(seed) >> random_below(seed, 64);
    if (random_below(seed, 2))
      value = ((uint64_t)random_below(seed, 3) << (bits - 1)) + random_below(seed, 5) - 2;
    if (bits == 32)
      values.narrow[lane] = (uint32_t)value;
    else
      values.wide[lane] = value;
  }
  return values;
}

static void check_kernel(wb_lane_kernel *kernel, uint8_t opcode, unsigned bits, uint64_t *seed) {
  bool narrows = wb_ir_is_comparison(opcode) || opcode == WB_IR_TRUNCATE;
  bool widens = opcode == WB_IR_EXTEND_S || opcode == WB_IR_EXTEND_U;
  wb_instruction x = {.opcode = opcode, .bits = (uint8_t)(narrows ? 32 : widens ? 64 : bits)};
  unsigned a_bits = opcode == WB_IR_SELECT ? 32 : bits,
           b_bits = opcode >= WB_IR_SHL && opcode <= WB_IR_SHR_U ? 32 : bits;
  for (int round = 0; round < 50; round++) {
    lanes a = random_lanes(seed, a_bits), b = random_lanes(seed, b_bits),
          c = random_lanes(seed, bits), got;
    kernel(&got, &a, &b, &c);
    for (int i = 0; i < 32; i++)
      if (lane_of(&got, x.bits, i) != wb_ir_evaluate(&x, a_bits, lane_of(&a, a_bits, i),
                                                     lane_of(&b, b_bits, i), lane_of(&c, bits, i)))
        ck_abort_msg("opcode %d at %u bits", opcode, bits);
  }
}

START_TEST(kernels_equal_the_scalar_definition) {
  const wb_lane_kernels *kernels = wb_lane_kernels_for((wb_path)_i);
  uint64_t seed = 1;
  for (uint8_t opcode = 0; opcode <= (uint8_t)WB_IR_SELECT; opcode++)
    for (unsigned wide = 0; wide < 2; wide++)
      if (kernels->of[opcode][wide])
        check_kernel(kernels->of[opcode][wide], opcode, 32u << wide, &seed);
  ck_assert(kernels->of[WB_IR_REM_S][0] != NULL);
}
END_TEST

START_TEST(carrying_divides) {
  const wb_lane_kernels *kernels = wb_lane_kernels_for((wb_path)_i);
  for (uint32_t limit = 1; limit <= 1024; limit++) {
    uint32_t low[32], high[32];
    kernels->count(low, limit - 1, 1);
    kernels->carry(low, high, limit, 5);
    for (uint32_t i = 0; i < 32; i++)
      if (low[i] != (limit - 1 + i) % limit || high[i] != 5 + (limit - 1 + i) / limit)
        ck_abort_msg("limit %u", limit);
  }
}
END_TEST

void add_tests(TCase *tests) {
  tcase_add_loop_test(tests, kernels_equal_the_scalar_definition, 0, (int)wb_path_best() + 1);
  tcase_add_loop_test(tests, carrying_divides, 0, (int)wb_path_best() + 1);
}
