/* The kernels, as plain loops for the compiler to vectorise. lanes.c includes this once for each
 * instruction set, with NAMED and TARGET defined. */

#define KERNEL(name, R, A, B, expression)                                                          \
  static TARGET void NAMED(name)(void *restrict result, const void *restrict first,                \
                                 const void *restrict second, const void *restrict third) {        \
    EACH_LANE (i) {                                                                                \
      A a = ((const A *)first)[i];                                                                 \
      B b = ((const B *)second)[i];                                                                \
      (void)b, (void)third;                                                                        \
      ((R *)result)[i] = (R)(expression);                                                          \
    }                                                                                              \
  }
#define ARITHMETIC(name, U, expression) KERNEL(name##_##U, U, U, U, expression)
#define SHIFT(name, U, expression) KERNEL(name##_##U, U, U, uint32_t, expression)
#define COMPARISON(name, U, expression) KERNEL(name##_##U, uint32_t, U, U, expression)
#define SELECT(U)                                                                                  \
  KERNEL(SELECT_##U, U, uint32_t, U,                                                               \
         (b & (0 - (U)(a != 0))) | (((const U *)third)[i] & (0 - (U)(a == 0))))
#define ENTRY(name, U, expression) [WB_IR_##name][sizeof(U) == 8] = NAMED(name##_##U),
#define AT_BOTH_WIDTHS(LIST, X) WB_IR_AT_32_BITS(LIST, X) WB_IR_AT_64_BITS(LIST, X)

/* clang-format off */
AT_BOTH_WIDTHS(WB_IR_ARITHMETIC, ARITHMETIC)
AT_BOTH_WIDTHS(WB_IR_SHIFTS, SHIFT)
AT_BOTH_WIDTHS(WB_IR_COMPARISONS, COMPARISON)
DIVISIONS(ARITHMETIC)
SELECT(uint32_t)
SELECT(uint64_t)
KERNEL(TRUNCATE_uint64_t, uint32_t, uint64_t, uint32_t, a)
KERNEL(EXTEND_U_uint32_t, uint64_t, uint32_t, uint32_t, a)
KERNEL(EXTEND_S_uint32_t, uint64_t, int32_t, uint32_t, (int64_t)a)

static TARGET uint32_t NAMED(nonzero)(const uint32_t *lanes) {
  /* clang-format on */
  uint32_t mask = 0;
  EACH_LANE (i) mask |= LANE_BIT[i] & (0 - (uint32_t)(lanes[i] != 0));
  return mask;
}

static TARGET void NAMED(blend)(uint32_t *restrict to, const uint32_t *restrict from,
                                uint32_t mask) {
  EACH_LANE (i) to[i] ^= (to[i] ^ from[i]) & (0 - (uint32_t)((mask & LANE_BIT[i]) != 0));
}

static TARGET void NAMED(count)(uint32_t *lanes, uint32_t first, uint32_t step) {
  EACH_LANE (i) lanes[i] = first + i * step;
}

static TARGET void NAMED(carry)(uint32_t *restrict low, uint32_t *restrict high, uint32_t limit,
                                uint32_t base) {
  /* Exact below 64; from a limit of 32 up, the quotient is 0 or 1. */
  uint32_t inverse = limit < 32 ? 65535 / limit + 1 : 0;
  EACH_LANE (i) {
    uint32_t quotient = low[i] * inverse >> 16;
    quotient += low[i] - quotient * limit >= limit;
    low[i] -= quotient * limit;
    high[i] = base + quotient;
  }
}

static TARGET uint32_t NAMED(addresses)(uint32_t *restrict to, const uint32_t *restrict from,
                                        wb_address_rule rule) {
  uint32_t outside = 0;
  EACH_LANE (i) {
    uint32_t value = from[i] + rule.offset;
    to[i] = value * rule.scale;
    outside |= LANE_BIT[i] & (0 - (uint32_t)(value - rule.low > rule.span));
  }
  return outside;
}

/* clang-format off */
static const wb_lane_kernels NAMED(kernels) = {
    {AT_BOTH_WIDTHS(WB_IR_ARITHMETIC, ENTRY) AT_BOTH_WIDTHS(WB_IR_SHIFTS, ENTRY)
     AT_BOTH_WIDTHS(WB_IR_COMPARISONS, ENTRY) DIVISIONS(ENTRY)
     ENTRY(SELECT, uint32_t, ) ENTRY(SELECT, uint64_t, ) ENTRY(TRUNCATE, uint64_t, )
     ENTRY(EXTEND_U, uint32_t, ) ENTRY(EXTEND_S, uint32_t, )},
    NAMED(nonzero), NAMED(blend), NAMED(count), NAMED(carry), NAMED(addresses)};
/* clang-format on */

#undef NAMED
#undef TARGET
