/* For proofs: over a range in which each lane keeps its bank, the worst case is that lanes want
 * different words unless they always want the same one. */
#include "engine/machine.h"
#include "model/bounds.h"

typedef struct moving_lanes {
  wb_machine *machine;
  const wb_warp *warp;
  uint32_t slot, scale, row_bytes;
} moving_lanes;

static uint32_t bytes_moved(const moving_lanes *m, uint32_t dimension, uint32_t lane) {
  return (uint32_t)wb_slope(m->warp, m->slot, dimension, lane) * m->scale;
}

static bool move_together(const moving_lanes *m, uint32_t a, uint32_t b) {
  WB_EACH_LANE (dimension, wb_sloped(m->machine, m->warp, m->slot))
    if (bytes_moved(m, dimension, a) != bytes_moved(m, dimension, b)) return false;
  return true;
}

static uint32_t lowest_bit(uint32_t x) { return x ? x & (0 - x) : 1; }

/* All lanes may turn round the banks together; apart from that each must move by whole rows. */
static void keep_banks(const moving_lanes *m, const wb_request *request, uint32_t dimension) {
  uint32_t period = wb_cost_period(m->machine->run->arch, (wb_op)request->op, request->width);
  uint32_t shared = bytes_moved(m, dimension, wb_trailing_zeros(request->mask)),
           apart = m->row_bytes;
  WB_EACH_LANE (lane, request->mask) apart |= bytes_moved(m, dimension, lane) - shared;
  uint32_t stride = WB_MAX(m->row_bytes / lowest_bit(apart), period / lowest_bit(shared | period));
  if (stride == 1) return;
  wb_suggest_period(m->machine, dimension, 1, stride);
  wb_pin(m->machine, 1u << dimension);
}

/* Partners that happen to meet could switch the lane-pair rule on, and so add ways. */
static bool partners_may_meet(const moving_lanes *m, const wb_request *request) {
  WB_EACH_LANE (lane, request->op == WB_LOAD && request->width > 4 ? request->mask : 0)
    for (uint32_t flip = 1; flip <= 2; flip++)
      if (request->mask >> (lane ^ flip) & 1 && !move_together(m, lane, lane ^ flip) &&
          (request->address[lane] - request->address[lane ^ flip]) % m->row_bytes == 0)
        return true;
  return false;
}

void wb_keep_only_banks(wb_machine *machine, const wb_warp *warp, uint32_t slot, uint32_t scale,
                        wb_request *request) {
  const wb_arch *arch = machine->run->arch;
  const moving_lanes m = {machine, warp, slot, scale,
                          WB_MAX(arch->banks * arch->delivered_bytes, 16u)};
  /* With any other number of banks, wrapping round at 2^32 changes the bank. */
  if (wb_popcount(m.row_bytes) != 1) wb_pin(machine, warp->facts[slot].sloped);
  WB_EACH_LANE (dimension, wb_sloped(machine, warp, slot)) keep_banks(&m, request, dimension);
  if (partners_may_meet(&m, request)) wb_pin(machine, warp->facts[slot].sloped);
  machine->work += 2 * WB_SLOW_STEP;
  machine->tracked_work += 2 * WB_SLOW_STEP;
  if (wb_popcount(m.row_bytes) != 1) return;
  const wb_request given = *request;
  WB_EACH_LANE (lane, given.mask) {
    uint32_t row = lane;
    WB_EACH_LANE (other, given.mask & (uint32_t)wb_low_bits(lane))
      if (row == lane && (given.address[other] ^ given.address[lane]) < m.row_bytes &&
          move_together(&m, lane, other))
        row = other;
    request->address[lane] = row * m.row_bytes + given.address[lane] % m.row_bytes;
  }
}
