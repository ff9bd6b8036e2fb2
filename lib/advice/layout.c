/* Where a layout puts each byte. */
#include "advice/layout.h"

enum { LANES = 32, RECIPROCAL_BITS = 40 };

/* A multiplication is several times faster than a division, and is exact for what fits in shared
 * memory: while x * divisor is below 2^40. */
static void divide(const uint32_t *restrict x, uint32_t divisor, uint32_t *restrict quotient) {
  if (wb_is_power_of_two(divisor)) {
    uint32_t shift = wb_trailing_zeros(divisor);
    for (int lane = 0; lane < LANES; lane++) quotient[lane] = x[lane] >> shift;
  } else if (divisor >> 16) {
    for (int lane = 0; lane < LANES; lane++) quotient[lane] = x[lane] / divisor;
  } else {
    uint64_t reciprocal = ((uint64_t)1 << RECIPROCAL_BITS) / divisor + 1;
    for (int lane = 0; lane < LANES; lane++)
      quotient[lane] = (uint32_t)(x[lane] * reciprocal >> RECIPROCAL_BITS);
  }
}

static void move_indices(const wb_layout *layout, const uint32_t *restrict index,
                         uint32_t *restrict moved) {
  if (wb_layout_is_xor(layout)) {
    for (int lane = 0; lane < LANES; lane++) moved[lane] = index[lane];
    for (uint32_t i = 0; i < layout->term_count; i++) {
      wb_xor_term term = layout->terms[i];
      for (int lane = 0; lane < LANES; lane++)
        moved[lane] ^= (index[lane] >> term.shift & term.mask) * term.factor;
    }
    return;
  }
  /* Both kinds are linear in the index and its row. */
  bool swaps = layout->kind >= WB_LAYOUT_SWAPPED;
  uint32_t by_index = swaps ? layout->rows : 1;
  uint32_t by_row = swaps ? 1 - layout->period * layout->rows : layout->spare;
  divide(index, layout->period, moved);
  for (int lane = 0; lane < LANES; lane++)
    moved[lane] = index[lane] * by_index + moved[lane] * by_row;
}

void wb_layout_move(const wb_layout *layout, const wb_request *from, wb_request *to) {
  uint32_t index[LANES], moved[LANES], unit = layout->unit;
  divide(from->address, unit, index);
  move_indices(layout, index, moved);
  *to = *from;
  for (int lane = 0; lane < LANES; lane++) to->address[lane] += (moved[lane] - index[lane]) * unit;
}

uint32_t wb_layout_place(const wb_layout *layout, uint32_t offset) {
  wb_request moved;
  wb_layout_move(layout, &(wb_request){.address = {offset}}, &moved);
  return moved.address[0];
}

uint32_t wb_layout_block(const wb_layout *layout) {
  uint32_t changed = 0;
  for (uint32_t i = 0; i < layout->term_count; i++)
    changed |= layout->terms[i].mask * layout->terms[i].factor;
  return 1u << wb_bit_length(changed);
}

uint32_t wb_layout_bytes(const wb_layout *layout, uint32_t bytes) {
  uint32_t unit = layout->unit;
  if (wb_layout_is_xor(layout)) return (uint32_t)wb_round_up(bytes, wb_layout_block(layout) * unit);
  if (layout->kind >= WB_LAYOUT_SWAPPED) return layout->rows * layout->period * unit;
  return bytes + bytes / unit / layout->period * layout->spare * unit;
}

uint32_t wb_layout_storage(wb_context *context, const wb_layout *layout, uint32_t bytes,
                           uint32_t grain) {
  uint32_t storage = wb_layout_bytes(layout, bytes), slots = storage / grain + 1;
  bool *taken = WB_NEW(context, bool, slots);
  for (uint32_t first = 0; first < bytes; first += LANES * grain) {
    wb_request from = {0}, to;
    uint32_t slot[LANES];
    for (uint32_t lane = 0; lane < LANES; lane++) from.address[lane] = first + lane * grain;
    wb_layout_move(layout, &from, &to);
    divide(to.address, grain, slot);
    for (uint32_t lane = 0; lane < LANES && from.address[lane] < bytes; lane++) {
      uint32_t at = to.address[lane];
      if (at >= storage || slot[lane] * grain != at || taken[slot[lane]]) return 0;
      taken[slot[lane]] = true;
    }
  }
  return storage;
}
