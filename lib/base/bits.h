/* Bit counting and lane masks. */
#ifndef WB_BASE_BITS_H
#define WB_BASE_BITS_H

#include <stdint.h>

static inline uint32_t wb_popcount(uint64_t x) {
  x -= x >> 1 & 0x5555555555555555u;
  x = (x & 0x3333333333333333u) + (x >> 2 & 0x3333333333333333u);
  return (uint32_t)(((x + (x >> 4)) & 0x0f0f0f0f0f0f0f0fu) * 0x0101010101010101u >> 56);
}

/* 64 for zero. */
static inline uint32_t wb_trailing_zeros(uint64_t x) {
#ifdef __GNUC__
  return x ? (uint32_t)__builtin_ctzll(x) : 64;
#else
  return wb_popcount((x & (0 - x)) - 1);
#endif
}

/* The bits needed to write x: 0 for zero. */
static inline uint32_t wb_bit_length(uint64_t x) {
  for (unsigned shift = 1; shift < 64; shift *= 2) x |= x >> shift;
  return wb_popcount(x);
}

/* A mask of the low `count` bits, from 0 to 64. */
static inline uint64_t wb_low_bits(uint32_t count) {
  return count >= 64 ? UINT64_MAX : ((uint64_t)1 << count) - 1;
}

/* The low `bits` bits of x, from 1 to 64, as a signed number. */
static inline int64_t wb_signed(uint64_t x, uint32_t bits) {
  uint64_t below_sign = wb_low_bits(bits - 1);
  return x & (below_sign + 1) ? -(int64_t)(~x & below_sign) - 1 : (int64_t)(x & below_sign);
}

static inline uint64_t wb_round_up(uint64_t x, uint64_t unit) {
  return (x + unit - 1) / unit * unit;
}

static inline int wb_compare(uint64_t a, uint64_t b) { return (a > b) - (a < b); }

#define WB_MIN(a, b) ((a) < (b) ? (a) : (b))
#define WB_MAX(a, b) ((a) > (b) ? (a) : (b))

#define WB_EACH_LANE(lane, mask)                                                                   \
  for (uint32_t lane##_rest = (mask), lane;                                                        \
       lane##_rest && ((lane) = wb_trailing_zeros(lane##_rest), 1);                                \
       lane##_rest &= lane##_rest - 1)

#endif
