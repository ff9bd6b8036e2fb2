/* The distinct bytes that a request wants. Aligned accesses of one width never overlap in part, so
 * it is enough to count distinct addresses. */
#include "model/bounds.h"
#include "model/portable.h"
#include "model/vector.h"

#if WB_X86
#include <immintrin.h>

WB_TARGET_AVX2 static uint32_t sign_bits(__m256i v) {
  return (uint32_t)_mm256_movemask_ps(_mm256_castsi256_ps(v));
}

WB_TARGET_AVX2 static __m256i eight_at(const uint32_t *address) {
  return _mm256_loadu_si256((const __m256i *)address);
}

/* The count if the first lanes are active and their addresses never fall, as in a row, a column or
 * a broadcast, or if the half-warps are alike and each is so. Otherwise 0. */
WB_TARGET_AVX2 static uint32_t count_rising(const uint32_t *address, uint32_t lanes) {
  uint32_t rises = 0, falls = 0, repeats = 0;
  UNROLL for (int i = 0; i < 4; i++) {
    int first = i < 3 ? 8 * i : 23;
    __m256i here = eight_at(address + first), next = eight_at(address + first + 1);
    rises |= sign_bits(_mm256_cmpgt_epi32(next, here)) << first;
    falls |= sign_bits(_mm256_cmpgt_epi32(here, next)) << first;
  }
  if (falls & lanes >> 1) {
    for (int first = 0; first < 16; first += 8)
      repeats |=
          sign_bits(_mm256_cmpeq_epi32(eight_at(address + first), eight_at(address + first + 16)))
          << first;
    if (repeats == 0xffff) lanes &= 0xffff;
  }
  return lanes & (lanes + 1) || falls & lanes >> 1
             ? 0
             : 1 + (uint32_t)__builtin_popcount(rises & lanes >> 1);
}
#endif

/* The passes that the request would take if each address were a cell of a single bank. */
static uint32_t count_any(const wb_request *request, uint32_t lanes) {
  uint32_t shift = wb_trailing_zeros(request->width | 16);
  const wb_rule one_bank = {.lanes = lanes,
                            .last = UINT32_MAX,
                            .width = 1,
                            .banks = 1,
                            .bank_shift = shift,
                            .cell_shift = shift,
                            .words = 1,
                            .group_lanes = 32,
                            .merges = true};
#if WB_X86
  wb_cost cost;
  if (wb_cpu_level() && wb_avx2_cost(&one_bank, request, &cost)) return cost.ways;
#endif
  return wb_group_passes(&one_bank, request->address, lanes).best;
}

uint32_t wb_bytes_wanted(const wb_request *request) {
  uint32_t lanes = request->mask & UINT32_MAX >> wb_op_rows[request->op % WB_OP_COUNT].idle_lanes,
           count = 0;
  if (!(lanes & (lanes - 1))) return lanes ? request->width : 0;
#if WB_X86
  if (wb_cpu_level()) count = count_rising(request->address, lanes);
#endif
  return (count ? count : count_any(request, lanes)) * request->width;
}
