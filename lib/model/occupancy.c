#include "warpbank/occupancy.h"

#include "base/error.h"
#include "model/rule.h"

static uint32_t allowed_by_registers(const wb_arch *arch, uint32_t registers, uint64_t warps) {
  if (!registers) return WB_UNLIMITED;
  if (registers > arch->registers_per_thread) return 0;
  if (arch->features & WB_REGISTERS_BY_BLOCK) {
    uint64_t block =
        wb_round_up(wb_round_up(warps, arch->warp_unit) * 32 * registers, arch->register_unit);
    return block > arch->registers_per_block ? 0 : (uint32_t)(arch->registers_per_sm / block);
  }
  uint64_t warp = wb_round_up((uint64_t)32 * registers, arch->register_unit);
  uint32_t launch_unit = WB_MAX(arch->warp_unit, arch->launch_warp_unit);
  if (warp * wb_round_up(warps, launch_unit) > arch->registers_per_block) return 0;
  return (uint32_t)(arch->registers_per_sm / warp / arch->warp_unit * arch->warp_unit / warps);
}

static uint32_t allowed_by_shared(const wb_arch *arch, uint64_t bytes) {
  if (bytes > arch->shared_bytes_per_block) return 0;
  uint64_t block = wb_round_up(bytes + arch->reserved_bytes, arch->shared_unit);
  return block ? (uint32_t)(arch->shared_bytes_per_sm / block) : WB_UNLIMITED;
}

wb_status wb_occupancy_of(const wb_arch *arch, const wb_block_needs *needs, wb_occupancy *occupancy,
                          wb_error *error) {
  if (!arch || !arch->warps_per_sm || !arch->warp_unit || !arch->register_unit ||
      !arch->shared_unit)
    return wb_error_set(error, WB_BAD_INPUT, NULL,
                        "the generation has no limits: see wb_arch_define");
  if (!needs->threads)
    return wb_error_set(error, WB_BAD_INPUT, NULL, "a block has at least one thread");
  uint32_t warps = (needs->threads - 1) / 32 + 1, blocks = WB_UNLIMITED;
  uint32_t *allowed = occupancy->allowed;
  allowed[WB_RESOURCE_WARPS] =
      needs->threads > arch->threads_per_block ? 0 : arch->warps_per_sm / warps;
  allowed[WB_RESOURCE_BLOCKS] = arch->blocks_per_sm;
  allowed[WB_RESOURCE_REGISTERS] = allowed_by_registers(arch, needs->registers, warps);
  allowed[WB_RESOURCE_SHARED] = allowed_by_shared(arch, needs->shared_bytes);
  for (int i = 0; i < WB_RESOURCE_COUNT; i++) blocks = WB_MIN(blocks, allowed[i]);
  occupancy->blocks = blocks;
  occupancy->warps = blocks * warps;
  occupancy->fraction = (double)occupancy->warps / arch->warps_per_sm;
  return WB_OK;
}

const char *wb_resource_name(wb_resource resource) {
  static const char *const names[] = {"warps", "blocks", "registers", "shared"};
  return (unsigned)resource < WB_RESOURCE_COUNT ? names[resource] : "unknown";
}

double wb_arch_bytes_per_clock(const wb_arch *arch, uint32_t width) {
  double pass = wb_arch_pass_bytes(arch), group = (double)arch->group_lanes * (width ? width : 16);
  return WB_MIN(pass, group) / arch->pass_cycles;
}

double wb_card_bandwidth(const wb_card *card, const wb_arch *arch, uint32_t width) {
  return 1e6 * card->megahertz * card->sms * wb_arch_bytes_per_clock(arch, width);
}

double wb_card_seconds(const wb_card *card, uint64_t cycles, uint64_t blocks) {
  uint64_t sms = blocks && blocks < card->sms ? blocks : card->sms;
  return (double)cycles / (1e6 * card->megahertz * (double)sms);
}
