/* The generations: docs/rules.md says where each figure comes from. */
#include "base/error.h"
#include "model/rule.h"

#include <ctype.h>
#include <string.h>

enum {
  MAXWELL_FEATURES = WB_PAIRS_LANES | WB_IDLE_GROUPS_WAIT,
  TURING_FEATURES = MAXWELL_FEATURES | WB_HAS_LDMATRIX,
  AMPERE_FEATURES = TURING_FEATURES | WB_HAS_CP_ASYNC | WB_MERGES_INCREMENTS,
  HOPPER_FEATURES = AMPERE_FEATURES | WB_HAS_STMATRIX
};

#define BANKS(count, interleave, delivered, cycles)                                                \
  .banks = (count), .bank_bytes = (interleave), .delivered_bytes = (delivered),                    \
  .group_lanes = (count), .group_bytes = (count) * (delivered), .pass_cycles = (cycles)
#define DOCUMENTED(bytes)                                                                          \
  .evidence = WB_DOCUMENTED, .evidence_bytes = (bytes), .profiler = WB_NVPROF
#define MODERN(flags, atomic)                                                                      \
  BANKS(32, 4, 4, 1), .threads_per_block = 1024, .features = (flags), .atomic_bytes = (atomic)

#define TESLA(atomic)                                                                              \
  BANKS(16, 4, 4, 2), DOCUMENTED(16),                                                              \
      .threads_per_block = 512, .atomic_bytes = (atomic),                                          \
      .features = WB_ONE_BROADCAST | WB_SPLITS_WIDE | WB_REGISTERS_BY_BLOCK
#define FERMI                                                                                      \
  BANKS(32, 4, 4, 2), DOCUMENTED(16), .threads_per_block = 1024, .atomic_bytes = 8,                \
                                      .features = WB_EXTRA_PASS_16
#define KEPLER(mode)                                                                               \
  BANKS(32, mode, 8, 1), DOCUMENTED(8), .threads_per_block = 1024, .atomic_bytes = 8
#define MAXWELL MODERN(MAXWELL_FEATURES, 8), DOCUMENTED(4)
#define VOLTA MODERN(MAXWELL_FEATURES, 8), .evidence = WB_INFERRED
#define TURING MODERN(TURING_FEATURES, 8), .evidence = WB_INFERRED, .assembler = WB_ASSEMBLER_TURING
#define AMPERE                                                                                     \
  MODERN(AMPERE_FEATURES, 8), .evidence = WB_INFERRED, .assembler = WB_ASSEMBLER_AMPERE,           \
                              .reserved_bytes = 1024
#define HOPPER                                                                                     \
  MODERN(HOPPER_FEATURES, 16), .evidence = WB_MEASURED, .evidence_bytes = 16,                      \
                               .assembler = WB_ASSEMBLER_HOPPER, .reserved_bytes = 1024
#define BLACKWELL                                                                                  \
  MODERN(HOPPER_FEATURES, 16), .evidence = WB_INFERRED, .assembler = WB_ASSEMBLER_BLACKWELL,       \
                               .reserved_bytes = 1024

/* Register files are in units of 1,024 and shared memory is in KiB. */
#define LIMITS(warps, blocks, sm_file, block_file, unit, per_thread, warp_step, sm_kib, block_kib, \
               shared_step)                                                                        \
  .warps_per_sm = (warps), .blocks_per_sm = (blocks), .registers_per_sm = 1024 * (sm_file),        \
  .registers_per_block = 1024 * (block_file), .register_unit = (unit),                             \
  .registers_per_thread = (per_thread), .warp_unit = (warp_step),                                  \
  .shared_bytes_per_sm = 1024 * (sm_kib), .shared_bytes_per_block = 1024 * (block_kib),            \
  .shared_unit = (shared_step), .constant_bytes = 65536

const wb_arch wb_generations[] = {
    {"sm_10", 10, TESLA(0), LIMITS(24, 8, 8, 8, 256, 124, 2, 16, 16, 512)},
    {"sm_11", 11, TESLA(0), LIMITS(24, 8, 8, 8, 256, 124, 2, 16, 16, 512)},
    {"sm_12", 12, TESLA(4), LIMITS(32, 8, 16, 16, 512, 124, 2, 16, 16, 512)},
    {"sm_13", 13, TESLA(4), LIMITS(32, 8, 16, 16, 512, 124, 2, 16, 16, 512)},
    {"sm_20", 20, FERMI, LIMITS(48, 8, 32, 32, 64, 63, 2, 48, 48, 128)},
    {"sm_21", 21, FERMI, LIMITS(48, 8, 32, 32, 64, 63, 2, 48, 48, 128)},
    {"sm_30", 30, KEPLER(4), LIMITS(64, 16, 64, 64, 256, 63, 4, 48, 48, 256)},
    {"sm_30:8", 30, KEPLER(8), LIMITS(64, 16, 64, 64, 256, 63, 4, 48, 48, 256)},
    {"sm_32", 32, KEPLER(4), LIMITS(64, 16, 64, 32, 256, 255, 4, 48, 48, 256)},
    {"sm_32:8", 32, KEPLER(8), LIMITS(64, 16, 64, 32, 256, 255, 4, 48, 48, 256)},
    {"sm_35", 35, KEPLER(4), LIMITS(64, 16, 64, 64, 256, 255, 4, 48, 48, 256)},
    {"sm_35:8", 35, KEPLER(8), LIMITS(64, 16, 64, 64, 256, 255, 4, 48, 48, 256)},
    {"sm_37", 37, KEPLER(4), LIMITS(64, 16, 128, 64, 256, 255, 4, 112, 48, 256)},
    {"sm_37:8", 37, KEPLER(8), LIMITS(64, 16, 128, 64, 256, 255, 4, 112, 48, 256)},
    {"sm_50", 50, MAXWELL, LIMITS(64, 32, 64, 64, 256, 255, 4, 64, 48, 256)},
    {"sm_52", 52, MAXWELL, LIMITS(64, 32, 64, 64, 256, 255, 4, 96, 48, 256)},
    {"sm_53", 53, MAXWELL, LIMITS(64, 32, 64, 32, 256, 255, 4, 64, 48, 256)},
    {"sm_60", 60, MAXWELL, LIMITS(64, 32, 64, 64, 256, 255, 2, 64, 48, 256), .launch_warp_unit = 4},
    {"sm_61", 61, MAXWELL, LIMITS(64, 32, 64, 64, 256, 255, 4, 96, 48, 256)},
    {"sm_62", 62, MAXWELL, LIMITS(64, 32, 64, 32, 256, 255, 4, 64, 48, 256)},
    {"sm_70", 70, VOLTA, LIMITS(64, 32, 64, 64, 256, 255, 4, 96, 96, 256)},
    {"sm_72", 72, VOLTA, LIMITS(64, 32, 64, 64, 256, 255, 4, 96, 96, 256)},
    {"sm_75", 75, TURING, LIMITS(32, 16, 64, 64, 256, 255, 4, 64, 64, 256)},
    {"sm_80", 80, AMPERE, LIMITS(64, 32, 64, 64, 256, 255, 4, 164, 163, 128)},
    {"sm_86", 86, AMPERE, LIMITS(48, 16, 64, 64, 256, 255, 4, 100, 99, 128)},
    {"sm_87", 87, AMPERE, LIMITS(48, 16, 64, 64, 256, 255, 4, 164, 163, 128)},
    {"sm_88", 88, AMPERE, LIMITS(48, 16, 64, 64, 256, 255, 4, 100, 99, 128)},
    {"sm_89", 89, AMPERE, LIMITS(48, 24, 64, 64, 256, 255, 4, 100, 99, 128)},
    {"sm_90", 90, HOPPER, LIMITS(64, 32, 64, 64, 256, 255, 4, 228, 227, 128)},
    {"sm_100", 100, BLACKWELL, LIMITS(64, 32, 64, 64, 256, 255, 4, 228, 227, 128)},
    {"sm_103", 103, BLACKWELL, LIMITS(64, 32, 64, 64, 256, 255, 4, 228, 227, 128)},
    {"sm_110", 110, BLACKWELL, LIMITS(48, 24, 64, 64, 256, 255, 4, 228, 227, 128)},
    {"sm_120", 120, BLACKWELL, LIMITS(48, 24, 64, 64, 256, 255, 4, 100, 99, 128)},
    {"sm_121", 121, BLACKWELL, LIMITS(48, 24, 64, 64, 256, 255, 4, 100, 99, 128)},
};

const wb_arch *wb_arch_at(size_t index) {
  return index < WB_GENERATIONS ? &wb_generations[index] : NULL;
}

/* With `bank_bytes` 0, the default mode. */
static const wb_arch *find_mode(uint32_t capability, uint32_t bank_bytes) {
  const wb_arch *arch;
  for (size_t i = 0; (arch = wb_arch_at(i)); i++)
    if (arch->capability == capability && (!bank_bytes || arch->bank_bytes == bank_bytes)) break;
  return arch;
}

static bool skip(const char **text, const char *prefix) {
  size_t length = strlen(prefix);
  for (size_t i = 0; i < length; i++)
    if (tolower((unsigned char)(*text)[i]) != prefix[i]) return false;
  *text += length;
  return true;
}

/* name: ("sm_" | "sm" | "compute_")? digits ("." digit)? ("a" | "f")? (":4" | ":8")? */
static const wb_arch *find_generation(const char *name) {
  uint32_t capability = 0;
  (void)(skip(&name, "sm_") || skip(&name, "sm") || skip(&name, "compute_"));
  for (; isdigit((unsigned char)*name) && capability < 1000; name++) {
    capability = capability * 10 + (uint32_t)(*name - '0');
    if (name[1] == '.' && isdigit((unsigned char)name[2]) && !name[3]) name++;
  }
  if (capability == 101) capability = 110; /* its name before CUDA 13 */
  (void)((capability >= 90 && skip(&name, "a")) || (capability >= 100 && skip(&name, "f")));
  uint32_t bank_bytes = skip(&name, ":4") ? 4 : skip(&name, ":8") ? 8 : 0;
  return *name ? NULL : find_mode(capability, bank_bytes);
}

const wb_arch *wb_arch_find(const char *name) {
  if (!name) return NULL;
  const wb_arch *arch = find_generation(name);
  const wb_card *card = arch ? NULL : wb_card_find(name);
  return card ? find_generation(card->arch) : arch;
}

uint32_t wb_arch_pass_bytes(const wb_arch *arch) { return arch->banks * arch->delivered_bytes; }

static void fill(uint32_t *field, uint32_t value) {
  if (!*field) *field = value;
}

wb_status wb_arch_define(wb_arch *arch, wb_error *error) {
  const wb_arch *usual = find_mode(90, 0);
  if (!arch->name) arch->name = "custom";
  if (!arch->evidence_bytes) arch->evidence = WB_INFERRED;
  fill(&arch->capability, usual->capability);
  fill(&arch->threads_per_block, usual->threads_per_block);
  fill(&arch->shared_bytes_per_block, usual->shared_bytes_per_block);
  fill(&arch->constant_bytes, usual->constant_bytes);
  fill(&arch->banks, usual->banks);
  fill(&arch->bank_bytes, usual->bank_bytes);
  fill(&arch->group_lanes, usual->group_lanes);
  fill(&arch->group_bytes, usual->group_bytes);
  fill(&arch->pass_cycles, usual->pass_cycles);
  fill(&arch->warps_per_sm, usual->warps_per_sm);
  fill(&arch->blocks_per_sm, usual->blocks_per_sm);
  fill(&arch->registers_per_sm, usual->registers_per_sm);
  fill(&arch->registers_per_block, usual->registers_per_block);
  fill(&arch->registers_per_thread, usual->registers_per_thread);
  fill(&arch->register_unit, usual->register_unit);
  fill(&arch->warp_unit, usual->warp_unit);
  fill(&arch->shared_bytes_per_sm, usual->shared_bytes_per_sm);
  fill(&arch->shared_unit, usual->shared_unit);
  fill(&arch->delivered_bytes, arch->bank_bytes);
  const char *fault = wb_arch_fault(arch);
  return fault ? wb_error_set(error, WB_BAD_INPUT, NULL, "%s", fault) : WB_OK;
}

wb_status wb_arch_with_banks(const wb_arch *base, uint32_t banks, uint32_t bank_bytes,
                             wb_arch *arch, wb_error *error) {
  wb_arch changed = *base;
  if (banks) changed.banks = banks;
  if (bank_bytes) changed.bank_bytes = bank_bytes;
  bool other_mode = changed.bank_bytes != base->bank_bytes;
  const wb_arch *mode = find_mode(base->capability, changed.bank_bytes);
  bool real = mode && base->evidence_bytes && changed.banks == base->banks;
  if (other_mode && real) {
    changed.name = mode->name;
  } else if (other_mode && !banks) {
    return wb_error_set(error, WB_BAD_INPUT, NULL,
                        "%s has no %u-byte bank mode: only sm_30 to sm_37 switch between 4 and 8 "
                        "(for an imaginary GPU, give the number of banks too)",
                        base->name, (unsigned)bank_bytes);
  } else if (other_mode || changed.banks != base->banks) {
    changed.name = NULL;
    changed.evidence_bytes = 0;
    changed.delivered_bytes = WB_MAX(base->delivered_bytes, changed.bank_bytes);
  }
  wb_status status = wb_arch_define(&changed, error);
  if (!status) *arch = changed;
  return status;
}
