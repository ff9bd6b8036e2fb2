/* batch.h for AVX-512: 32 requests at once. */
#include "model/vector.h"

#if WB_X86
#include <immintrin.h>

#define KERNEL WB_TARGET_AVX512 __attribute__((always_inline)) static inline

enum { BATCH = WB_AVX512_BATCH };
typedef uint16_t column __attribute__((vector_size(64)));

#define INTERLEAVE(bits, a, b, low, high)                                                          \
  ((low) = (column)_mm512_unpacklo_epi##bits((__m512i)(a), (__m512i)(b)),                          \
   (high) = (column)_mm512_unpackhi_epi##bits((__m512i)(a), (__m512i)(b)))

KERNEL column lesser(column a, column b) {
  return (column)_mm512_min_epu16((__m512i)a, (__m512i)b);
}
KERNEL column greater(column a, column b) {
  return (column)_mm512_max_epu16((__m512i)a, (__m512i)b);
}
KERNEL column high_product(column a, column b) {
  return (column)_mm512_mulhi_epu16((__m512i)a, (__m512i)b);
}
KERNEL bool any(column c) { return _mm512_test_epi16_mask((__m512i)c, (__m512i)c) != 0; }

KERNEL column where_clear(column c, column bits, column value) {
  return (column)_mm512_maskz_mov_epi16(_mm512_testn_epi16_mask((__m512i)c, (__m512i)bits),
                                        (__m512i)value);
}

/* Intel's cores have one port for a 512-bit minimum or maximum, and two for a three-way XOR. */
KERNEL void order(column *low, column *high) {
  column a = *low, b = *high;
  *low = lesser(a, b);
  *high = (column)_mm512_ternarylogic_epi32((__m512i)a, (__m512i)b, (__m512i)*low, 0x96);
}

KERNEL column gather_eights(const uint16_t *keys, int first) {
  const __m128i *eight = (const __m128i *)(keys + first);
  __m512i low = _mm512_castsi256_si512(_mm256_loadu2_m128i(eight + 32, eight));
  return (column)_mm512_inserti32x4(_mm512_inserti32x4(low, eight[64], 2), eight[96], 3);
}

KERNEL bool store_keys(const wb_rule *rule, const wb_request *requests, const uint16_t *picks,
                       uint16_t *keys) {
  const wb_keying keying = wb_keying_of(rule);
  const uint32_t lanes = rule->lanes;
  const __m512i shift = _mm512_set1_epi32((int)rule->cell_shift),
                cell_bits = _mm512_set1_epi32(keying.cell_bits);
  const __m512i lane_order = _mm512_setr_epi64(0, 2, 4, 6, 1, 3, 5, 7);
  __m512i bits = _mm512_setzero_si512(), highest = bits;
  for (int i = 0; i < BATCH; i++) {
    const wb_request *request = &requests[picks[i]];
    __mmask16 low = (__mmask16)(request->mask & lanes),
              high = (__mmask16)((request->mask & lanes) >> 16);
    __m512i a = _mm512_maskz_loadu_epi32(low, request->address);
    __m512i b = _mm512_maskz_loadu_epi32(high, request->address + 16);
    bits = _mm512_ternarylogic_epi32(bits, a, b, 0xfe);
    highest = _mm512_max_epu32(highest, _mm512_max_epu32(a, b));
    a = _mm512_maskz_andnot_epi32(low, _mm512_srlv_epi32(a, shift), cell_bits);
    b = _mm512_maskz_andnot_epi32(high, _mm512_srlv_epi32(b, shift), cell_bits);
    _mm512_store_si512(keys + 32 * i,
                       _mm512_permutexvar_epi64(lane_order, _mm512_packus_epi32(a, b)));
  }
  return !_mm512_test_epi32_mask(bits, _mm512_set1_epi32((int)rule->width - 1)) &&
         _mm512_cmple_epu32_mask(highest, _mm512_set1_epi32((int)keying.last)) == 0xffff;
}

#include "model/batch.h"

WB_TARGET_AVX512 bool wb_avx512_batch(const wb_rule *rule, const wb_request *requests,
                                      const uint16_t *picks, wb_cost *costs) {
  return cost_batch(rule, requests, picks, costs);
}
#endif
