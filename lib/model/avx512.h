/* A request's keys in one AVX-512 register. */
#ifndef WB_MODEL_AVX512_H
#define WB_MODEL_AVX512_H

#include "model/vector.h"

#include <immintrin.h>

#define KERNEL WB_TARGET_AVX512 __attribute__((always_inline)) static inline

/* The active addresses and cells seen so far, for one test of them all. */
typedef struct address_summary {
  __m512i bits, highest_cell;
} address_summary;

/* The keys in lane order, not yet rotated. */
KERNEL __m512i load_keys(const wb_rule *rule, const wb_request *request, uint32_t lanes,
                         address_summary *seen) {
  __m512i shift = _mm512_set1_epi32((int)rule->cell_shift);
  __m512i low = _mm512_maskz_loadu_epi32((__mmask16)lanes, request->address);
  __m512i high = _mm512_maskz_loadu_epi32((__mmask16)(lanes >> 16), request->address + 16);
  __m512i cells =
      _mm512_packus_epi32(_mm512_srlv_epi32(low, shift), _mm512_srlv_epi32(high, shift));
  seen->bits = _mm512_ternarylogic_epi32(seen->bits, low, high, 0xfe);
  seen->highest_cell = _mm512_max_epu16(seen->highest_cell, cells);
  cells = _mm512_permutexvar_epi64(_mm512_setr_epi64(0, 2, 4, 6, 1, 3, 5, 7), cells);
  return _mm512_maskz_sub_epi16(lanes, _mm512_set1_epi16(-1), cells);
}

/* Packing turns a cell that is too high into the highest, unless its top bit is set. */
KERNEL bool all_have_keys(const wb_rule *rule, address_summary seen) {
  uint32_t cells = (wb_keying_of(rule).last + rule->width) >> rule->cell_shift;
  return !_mm512_test_epi32_mask(seen.bits,
                                 _mm512_set1_epi32(INT32_MIN | (int)(rule->width - 1))) &&
         !_mm512_cmpge_epu16_mask(seen.highest_cell, _mm512_set1_epi16((short)cells));
}

#endif
