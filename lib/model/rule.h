/* The one rule that reads a generation's row. It is inline because it runs for every request. */
#ifndef WB_MODEL_RULE_H
#define WB_MODEL_RULE_H

#include "base/bits.h"
#include "model/op.h"

#ifdef __GNUC__
#define WB_INLINE __attribute__((always_inline)) static inline
#else
#define WB_INLINE static inline
#endif

enum { WB_MAX_BANKS = 64, WB_MAX_MEMORY = 1 << 24 };

/* How one generation serves one operation at one width. A cell is what a bank delivers in a pass:
 * two accesses to one bank want the same cell if they agree in `address >> cell_shift & ~twin`. */
typedef struct wb_rule {
  uint32_t lanes;
  uint32_t last; /* the highest valid address */
  uint32_t width;
  uint32_t banks, bank_shift; /* constant memory counts as one bank */
  uint32_t cell_shift, twin;
  uint32_t words; /* a lane's words that need counting: 1 if the others behave as the first */
  uint32_t group_lanes;
  uint16_t parts; /* a split access repeats its passes this often */
  uint16_t turns, pass_cycles;
  uint16_t least_cycles; /* the groups that take a turn even when idle */
  uint16_t extra;        /* passes that the worst case adds */
  bool merges, pairs, one_broadcast;
  bool retries; /* a loop in which all pending lanes try in each round */
  bool spins;   /* one in which a lane of each bank does */
  uint8_t evidence;
} wb_rule;

/* A request's passes, over its groups. */
typedef struct wb_passes {
  uint16_t sum, most;
  uint16_t groups;  /* those with an active lane */
  uint16_t doubled; /* 1 if the lane-pair rule made the groups twice their size */
} wb_passes;

static inline bool wb_is_power_of_two(uint32_t x) { return x && !(x & (x - 1)); }

/* What is wrong with a row, or NULL. */
static inline const char *wb_arch_fault(const wb_arch *arch) {
  if (!arch->name) return "a generation has a name";
  if (arch->banks - 1 >= WB_MAX_BANKS) return "a generation has 1 to 64 banks";
  if ((arch->bank_bytes - 4) & ~4u) return "banks are 4 or 8 bytes wide";
  if (arch->delivered_bytes != arch->bank_bytes &&
      (arch->delivered_bytes != 8 || !wb_is_power_of_two(arch->banks)))
    return "a bank delivers its own width, or 8 bytes if the number of banks is a power of two";
  if (!wb_is_power_of_two(arch->group_lanes) || arch->group_lanes > 32)
    return "a group has 1, 2, 4, 8, 16 or 32 lanes";
  if (!wb_is_power_of_two(arch->group_bytes) || arch->group_bytes < 16)
    return "a group's bytes are a power of two, at least 16";
  if (arch->pass_cycles - 1 >= 3) return "a pass takes 1 to 3 cycles";
  if (arch->shared_bytes_per_block - 1 >= WB_MAX_MEMORY ||
      arch->constant_bytes - 1 >= WB_MAX_MEMORY ||
      (arch->shared_bytes_per_block | arch->constant_bytes) % 16)
    return "shared and constant memory each hold a multiple of 16 bytes, up to 16 MiB";
  if (arch->features & WB_ONE_BROADCAST &&
      (!(arch->features & WB_SPLITS_WIDE) || arch->delivered_bytes != arch->bank_bytes))
    return "one broadcast a pass needs split accesses, and banks that deliver their own width";
  return NULL;
}

enum { WB_GENERATIONS = 34 };
extern const wb_arch wb_generations[WB_GENERATIONS];

/* Only a row of the caller's own needs checking. */
static inline bool wb_arch_is_sound(const wb_arch *arch) {
  return (uintptr_t)arch - (uintptr_t)wb_generations < sizeof wb_generations ||
         (arch && !wb_arch_fault(arch));
}

WB_INLINE uint32_t wb_rule_widths(const wb_arch *arch, uint32_t op) {
  if (op >= WB_OP_COUNT || wb_op_rows[op].needs & ~arch->features) return 0;
  if (wb_op_rows[op].kind != WB_SHARED_ATOMIC) return wb_op_rows[op].widths;
  return arch->atomic_bytes ? wb_op_rows[op].widths & (2 * arch->atomic_bytes - 1) : 0;
}

WB_INLINE void wb_rule_for_constant(const wb_arch *arch, wb_rule *rule) {
  rule->last = arch->constant_bytes - rule->width;
  rule->banks = 1;
  rule->group_lanes = arch->group_lanes;
  rule->parts =
      (uint16_t)(arch->features & WB_SPLITS_WIDE ? (rule->width + 3) / 4 : (rule->width + 7) / 8);
  rule->pass_cycles = 2;
  if (rule->evidence == WB_INFERRED && rule->width <= 4) rule->evidence = WB_DOCUMENTED;
}

WB_INLINE void wb_rule_for_shared(const wb_arch *arch, uint32_t op, wb_rule *rule) {
  uint32_t features = arch->features, width = rule->width;
  uint32_t piece = features & WB_SPLITS_WIDE ? WB_MIN(width, arch->bank_bytes) : width;
  uint32_t piece_shift = wb_trailing_zeros(piece);
  rule->last = arch->shared_bytes_per_block - width;
  rule->banks = arch->banks;
  rule->cell_shift = rule->bank_shift = 2 + arch->bank_bytes / 8;
  rule->twin = arch->delivered_bytes > arch->bank_bytes ? arch->banks : 0;
  uint32_t words = piece >> rule->bank_shift;
  if (words > 1 && arch->banks & (words - 1)) rule->words = words;
  rule->group_lanes = WB_MIN(arch->group_lanes, arch->group_bytes >> piece_shift);
  rule->parts = (uint16_t)(width >> piece_shift);
  rule->pass_cycles = (uint16_t)arch->pass_cycles;
  if (features & WB_IDLE_GROUPS_WAIT)
    rule->least_cycles =
        (uint16_t)(((32 - wb_op_rows[op].idle_lanes - 1) >> wb_trailing_zeros(rule->group_lanes)) +
                   1);
  rule->extra = features & WB_EXTRA_PASS_16 && width == 16;
  rule->merges |= op == WB_ATOMIC_INC1 && features & WB_MERGES_INCREMENTS;
  rule->pairs = features & WB_PAIRS_LANES && op == WB_LOAD && rule->group_lanes < arch->group_lanes;
  rule->retries = op == WB_ATOMIC_LOOP && width < 4;
  rule->spins = op == WB_ATOMIC_LOOP && width >= 4;
  if (op <= WB_STORE && width <= arch->evidence_bytes) rule->evidence = arch->evidence;
  if (!(features & WB_ONE_BROADCAST)) return;
  rule->one_broadcast = op == WB_LOAD;
  if (op != WB_STORE || width >= arch->bank_bytes) return;
  rule->cell_shift = 0;
  rule->evidence = WB_INFERRED;
}

/* False if the generation lacks the operation at that width. The row must have no fault. */
WB_INLINE bool wb_rule_find(const wb_arch *arch, uint32_t op, uint32_t width, wb_rule *rule) {
  if (width & (width - 1) || !(width & wb_rule_widths(arch, op))) return false;
  const wb_op_row *row = &wb_op_rows[op];
  bool measured = arch->evidence == WB_MEASURED && width & row->measured_widths &&
                  width <= arch->evidence_bytes;
  *rule = (wb_rule){.lanes = UINT32_MAX >> row->idle_lanes,
                    .width = width,
                    .words = 1,
                    .turns = row->turns,
                    .merges = row->merges,
                    .evidence = measured ? WB_MEASURED : WB_INFERRED};
  if (op == WB_LOAD_CONSTANT)
    wb_rule_for_constant(arch, rule);
  else
    wb_rule_for_shared(arch, op, rule);
  return true;
}

static inline uint32_t wb_rule_bank(const wb_rule *rule, uint32_t address) {
  return (address >> rule->bank_shift) % rule->banks;
}

static inline uint32_t wb_rule_cell(const wb_rule *rule, uint32_t address) {
  return address >> rule->cell_shift & ~rule->twin;
}

WB_INLINE void wb_passes_add(wb_passes *passes, uint32_t group_passes) {
  passes->sum = (uint16_t)(passes->sum + group_passes);
  passes->most = (uint16_t)WB_MAX(passes->most, group_passes);
  passes->groups = (uint16_t)(passes->groups + (group_passes != 0));
}

/* From the passes of the best and the worst case to a cost. It has no branch and keeps to 16 bits,
 * so that it can be applied to a batch as vector code. */
WB_INLINE wb_cost wb_rule_cost(const wb_rule *rule, wb_passes best, wb_passes worst) {
  uint16_t busy = worst.groups != 0, extra = (uint16_t)(rule->extra & busy);
  /* At worst, each round of a retry loop finishes one lane of a bank. */
  uint16_t rounds = (uint16_t)((uint16_t)(worst.most - 1) * rule->retries + 1);
  /* At worst, a spinning group fails for as long as each group before it is changing its words. */
  uint16_t failures =
      (uint16_t)((uint16_t)(worst.groups * (worst.groups - 1)) / 2 * worst.most * rule->spins);
  uint16_t sum = (uint16_t)((uint16_t)(worst.sum * (rounds + 1)) / 2 + failures);
  uint16_t excess =
      (uint16_t)((uint16_t)((worst.sum - worst.groups) * (rounds + 1 - rule->retries)) / 2 +
                 failures);
  uint16_t turns = (uint16_t)(sum * rule->parts + extra);
  uint16_t least = (uint16_t)(rule->least_cycles * (2 * busy - (busy & worst.doubled))) / 2;
  return (wb_cost){.wavefronts = (uint16_t)(turns * rule->turns),
                   .conflicts = (uint16_t)(excess * rule->parts + extra),
                   .cycles = (uint16_t)(WB_MAX(turns, least) * rule->turns * rule->pass_cycles),
                   .ways = (uint16_t)(worst.most + extra),
                   .wavefronts_min = (uint16_t)(best.sum * rule->parts * rule->turns),
                   .conflicts_min = (uint16_t)((best.sum - best.groups) * rule->parts),
                   .ways_min = best.most,
                   .evidence = rule->evidence};
}

#endif
