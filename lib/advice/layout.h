/* Layouts as maps, and as text. */
#ifndef WB_ADVICE_LAYOUT_H
#define WB_ADVICE_LAYOUT_H

#include "base/bits.h"
#include "base/text.h"
#include "warpbank/fix.h"

static inline bool wb_is_power_of_two(uint32_t x) { return x && !(x & (x - 1)); }
static inline bool wb_layout_is_xor(const wb_layout *layout) {
  return layout->kind <= WB_LAYOUT_XOR;
}

/* layout.c */

void wb_layout_move(const wb_layout *layout, const wb_request *from, wb_request *to);
/* An XOR layout moves indices only within aligned blocks of this many. */
uint32_t wb_layout_block(const wb_layout *layout);
/* The storage for an array of `bytes`. */
uint32_t wb_layout_bytes(const wb_layout *layout, uint32_t bytes);
/* The same, but 0 unless each `grain` bytes get an aligned place of their
 * own in it. */
uint32_t wb_layout_storage(wb_context *context, const wb_layout *layout, uint32_t bytes,
                           uint32_t grain);

/* layout_text.c */

/* The terms, XORed together, of the index called `name`. */
const char *wb_layout_terms(wb_context *context, const wb_layout *layout, const char *name);
/* The new index, in terms of `name`. */
const char *wb_layout_code(wb_context *context, const wb_layout *layout, const char *name);
/* Fills in the choice's summary, code and CuTe name. */
void wb_layout_describe(wb_context *context, wb_layout_choice *choice);

#endif
