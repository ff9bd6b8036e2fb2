/* The sizes and alignments of CUDA's types, with a 64-bit long. */
#include "pattern.h"

#include <string.h>

enum { WIDEST_ACCESS = 16 };

/* Names between bars, by size. */
static const char *const scalars[WIDEST_ACCESS + 1] = {
    [1] = "|bool|char|signed char|unsigned char|int8_t|uint8_t|__nv_fp8_e4m3|__nv_fp8_e5m2|"
          "__nv_fp8_e8m0|",
    [2] = "|short|unsigned short|ushort|int16_t|uint16_t|half|__half|nv_bfloat16|__nv_bfloat16|"
          "__nv_fp8x2_e4m3|__nv_fp8x2_e5m2|",
    [4] = "|int|unsigned|unsigned int|uint|int32_t|uint32_t|float|half2|__half2|nv_bfloat162|"
          "__nv_bfloat162|__nv_fp8x4_e4m3|__nv_fp8x4_e5m2|",
    [8] = "|long|unsigned long|ulong|long long|unsigned long long|int64_t|uint64_t|size_t|double|"
          "cuComplex|cuFloatComplex|",
    [16] = "|__int128|unsigned __int128|cuDoubleComplex|",
};

/* What comes before the 1 to 4 in a vector type's name. */
static const char *const components[WIDEST_ACCESS + 1] = {
    [1] = "|char|uchar|",
    [2] = "|short|ushort|",
    [4] = "|int|uint|float|",
    [8] = "|long|ulong|longlong|ulonglong|double|",
};

static uint32_t size_in(const char *const *table, const char *name, size_t length) {
  for (uint32_t size = 1; size <= WIDEST_ACCESS; size++)
    for (const char *bar = table[size]; bar && bar[1]; bar = strchr(bar + 1, '|'))
      if (strcspn(bar + 1, "|") == length && !strncmp(bar + 1, name, length)) return size;
  return 0;
}

bool find_type(const char *name, uint32_t *width, uint32_t *parts) {
  *width = size_in(scalars, name, strlen(name));
  *parts = 1;
  if (*width) return true;
  size_t stem = strcspn(name, "1234");
  uint32_t component = size_in(components, name, stem);
  if (!component || !name[stem]) return false;
  uint32_t count = (uint32_t)(name[stem] - '0'), size = count * component;
  const char *suffix = name + stem + 1;
  bool names_alignment = size > WIDEST_ACCESS && count == 4 && /* double4_16a */
                         (!strcmp(suffix, "_16a") || !strcmp(suffix, "_32a"));
  *width = count == 3 ? component : size < WIDEST_ACCESS ? size : WIDEST_ACCESS;
  *parts = size / *width;
  return !*suffix || names_alignment;
}
