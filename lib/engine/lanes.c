#include "engine/lanes.h"

#include "base/cpu.h"
#include "ir/evaluate.h"

#define FOUR_BITS(i) 1u << (i), 2u << (i), 4u << (i), 8u << (i)
static const uint32_t LANE_BIT[32] = {FOUR_BITS(0),  FOUR_BITS(4),  FOUR_BITS(8),  FOUR_BITS(12),
                                      FOUR_BITS(16), FOUR_BITS(20), FOUR_BITS(24), FOUR_BITS(28)};

/* Vector units divide only floats, and convert only signed integers. A double's quotient is exact
 * enough for 32 bits, and one below 2^31 needs only that conversion: a divisor under 2 is made 2.
 */
#define AS_DOUBLE(x) ((double)(int32_t)((x) ^ 0x80000000u) + 2147483648.0)
#define ALL_IF(condition) (0 - (uint32_t)(condition))
#define QUOTIENT(a, b)                                                                             \
  (((uint32_t)(int32_t)(AS_DOUBLE(a) / AS_DOUBLE((b) | (ALL_IF((b) < 2) & 2))) &                   \
    ALL_IF((b) > 1)) |                                                                             \
   ((a)&ALL_IF((b) == 1)))
#define SIGNED_LIKE(x, sign) (((x) ^ ALL_IF((sign) >> 31)) + ((sign) >> 31))
#define SIGNED_QUOTIENT(a, b) SIGNED_LIKE(QUOTIENT(SIGNED_LIKE(a, a), SIGNED_LIKE(b, b)), (a) ^ (b))
#define DIVISIONS(X)                                                                               \
  X(DIV_U, uint32_t, QUOTIENT(a, b))                                                               \
  X(DIV_S, uint32_t, SIGNED_QUOTIENT(a, b))                                                        \
  X(REM_U, uint32_t, (a - QUOTIENT(a, b) * b) & ALL_IF(b != 0))                                    \
  X(REM_S, uint32_t, (a - SIGNED_QUOTIENT(a, b) * b) & ALL_IF(b != 0))

/* gcc leaves the four or eight vectors of a warp as a loop unless told. */
#if defined(__GNUC__) && !defined(__clang__)
#define EACH_LANE(i) _Pragma("GCC unroll 8") for (uint32_t i = 0; (i) < 32; (i)++)
#else
#define EACH_LANE(i) for (uint32_t i = 0; (i) < 32; (i)++)
#endif

#define NAMED(name) portable_##name
#define TARGET
#include "engine/lanes_body.h"

#if WB_X86
#define NAMED(name) avx2_##name
#define TARGET WB_TARGET_AVX2
#include "engine/lanes_body.h"

#define NAMED(name) avx512_##name
#define TARGET WB_TARGET_AVX512
#include "engine/lanes_body.h"
#endif

const wb_lane_kernels *wb_lane_kernels_for(wb_path path) {
#if WB_X86
  if (path != WB_PATH_PORTABLE) return path == WB_PATH_AVX2 ? &avx2_kernels : &avx512_kernels;
#endif
  (void)path;
  return &portable_kernels;
}
