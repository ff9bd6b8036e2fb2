/* Common cards, from their makers' specifications. */
#include "warpbank/model.h"

#include <ctype.h>

/* clang-format off */
static const wb_card cards[] = {
    {"8800 GTX",   "sm_10",  16, 1350}, {"8800 GT",    "sm_11",  14, 1500},
    {"GTX 280",    "sm_13",  30, 1296}, {"GTX 285",    "sm_13",  30, 1476},
    {"C1060",      "sm_13",  30, 1296}, {"GTX 480",    "sm_20",  15, 1401},
    {"GTX 580",    "sm_20",  16, 1544}, {"C2050",      "sm_20",  14, 1150},
    {"GTX 680",    "sm_30",   8, 1058}, {"K20",        "sm_35",  13,  706},
    {"K20c",       "sm_35",  13,  706}, {"K20m",       "sm_35",  13,  706},
    {"K20X",       "sm_35",  14,  732}, {"K40",        "sm_35",  15,  875},
    {"K40c",       "sm_35",  15,  875}, {"K40m",       "sm_35",  15,  875},
    {"K80",        "sm_37",  13,  875}, /* one of its two GPUs */
    {"GTX 750 Ti", "sm_50",   5, 1085}, {"GTX 970",    "sm_52",  13, 1178},
    {"GTX 980",    "sm_52",  16, 1216}, {"P100",       "sm_60",  56, 1480},
    {"GTX 1060",   "sm_61",  10, 1708}, {"GTX 1070",   "sm_61",  15, 1683},
    {"GTX 1080",   "sm_61",  20, 1733}, {"GTX 1080 Ti", "sm_61", 28, 1582},
    {"V100",       "sm_70",  80, 1530}, {"Titan V",    "sm_70",  80, 1455},
    {"T4",         "sm_75",  40, 1590}, {"RTX 2080",   "sm_75",  46, 1710},
    {"RTX 2080 Ti", "sm_75", 68, 1545}, {"A100",       "sm_80", 108, 1410},
    {"A10",        "sm_86",  72, 1695}, {"RTX 3060",   "sm_86",  28, 1777},
    {"RTX 3070",   "sm_86",  46, 1725}, {"RTX 3080",   "sm_86",  68, 1710},
    {"RTX 3090",   "sm_86",  82, 1695}, {"L4",         "sm_89",  58, 2040},
    {"L40S",       "sm_89", 142, 2520}, {"RTX 4070",   "sm_89",  46, 2475},
    {"RTX 4080",   "sm_89",  76, 2505}, {"RTX 4090",   "sm_89", 128, 2520},
    {"H100",       "sm_90", 132, 1980}, {"H100 PCIe",  "sm_90", 114, 1755},
    {"H200",       "sm_90", 132, 1980}, {"B200",       "sm_100", 148, 1965},
    {"RTX 5080",   "sm_120", 84, 2617}, {"RTX 5090",   "sm_120", 170, 2407},
};
/* clang-format on */

const wb_card *wb_card_at(size_t index) {
  return index < sizeof cards / sizeof *cards ? &cards[index] : NULL;
}

static const char *skip_separators(const char *text) {
  while (*text == ' ' || *text == '-' || *text == '_') text++;
  return text;
}

/* What follows `prefix` in `text`, or NULL. */
static const char *after(const char *text, const char *prefix) {
  for (;; text++, prefix++) {
    text = skip_separators(text);
    prefix = skip_separators(prefix);
    if (!*prefix) return text;
    if (tolower((unsigned char)*text) != tolower((unsigned char)*prefix)) return NULL;
  }
}

const wb_card *wb_card_find(const char *name) {
  static const char *const brands[] = {"NVIDIA", "GeForce", "Tesla"};
  if (!name) return NULL;
  for (size_t i = 0; i < sizeof brands / sizeof *brands; i++) {
    const char *rest = after(name, brands[i]);
    if (rest) name = rest;
  }
  const wb_card *card;
  for (size_t i = 0; (card = wb_card_at(i)); i++) {
    const char *rest = after(name, card->name);
    if (rest && !*rest) break;
  }
  return card;
}
