/* Bounds on the cost of a request that is only partly known. For one grouping of the lanes, passes
 * only grow as lanes are added, so the sure lanes give the best case and all lanes the worst. */
#include "model/bounds.h"

#include "model/portable.h"
#include "model/vector.h"

/* One of the cases that a vague request is split into. */
typedef struct scenario {
  const wb_rule *rule;
  const wb_vague_request *vague;
  wb_request request; /* with every lane that may be active */
  uint32_t sure;
  uint32_t known;   /* lanes whose address is as given */
  uint32_t shifted; /* lanes whose addresses are right but for one turn of the banks */
} scenario;

static uint32_t period_of(const wb_rule *rule) {
  uint32_t turn = rule->twin ? 2 * rule->banks << rule->bank_shift : 1u << rule->bank_shift;
  return WB_MAX(turn, rule->width);
}

uint32_t wb_cost_period(const wb_arch *arch, wb_op op, uint32_t width) {
  wb_rule rule;
  return wb_arch_is_sound(arch) && wb_rule_find(arch, op, width, &rule) ? period_of(&rule) : 16;
}

/* The most of `lanes` that can be in one bank, and the fewest that must be. */
static wb_pass_range crowding(const scenario *s, uint32_t lanes) {
  const wb_rule *rule = s->rule;
  uint32_t count = wb_popcount(lanes), most = 0;
  if (rule->words > 1 || !wb_is_power_of_two(rule->banks))
    return (wb_pass_range){count > 0, count * ((rule->words + rule->banks - 1) / rule->banks)};
  /* The step keeps a lane within its class: every `classes`th bank. */
  uint32_t step = WB_MAX(s->vague->step, rule->width) >> rule->bank_shift;
  uint32_t classes = WB_MIN(WB_MAX(step, 1), rule->banks), banks = rule->banks / classes;
  uint32_t kept = s->vague->step < rule->width ? 0 : classes - 1;
  uint8_t in_class[WB_MAX_BANKS] = {0};
  WB_EACH_LANE (lane, lanes) {
    uint32_t crowd = ++in_class[s->vague->request.address[lane] >> rule->bank_shift & kept];
    most = WB_MAX(most, crowd);
  }
  return (wb_pass_range){(most + banks - 1) / banks, most};
}

/* The most cells that one bank has in the array. */
static uint32_t depth_of_array(const scenario *s) {
  const wb_rule *rule = s->rule;
  uint32_t first = s->vague->first, last = WB_MIN(s->vague->end - 1, rule->last + rule->width - 1);
  if (first > last) return UINT32_MAX;
  if (rule->twin) return last / period_of(rule) - first / period_of(rule) + 1;
  if (!rule->bank_shift) return (last - first) / rule->width + 1;
  uint32_t depth = ((last >> rule->bank_shift) - (first >> rule->bank_shift)) / rule->banks + 1;
  return rule->cell_shift ? depth : (depth << rule->bank_shift) / rule->width;
}

static uint32_t most_passes(const scenario *s, uint32_t lanes) {
  uint32_t known = lanes & s->known, unknown = lanes & ~s->known;
  if (!unknown || !(lanes & ~s->shifted))
    return wb_group_passes(s->rule, s->request.address, lanes).worst;
  wb_rule rule = *s->rule;
  rule.merges &= !rule.one_broadcast; /* at worst, no broadcast helps */
  rule.one_broadcast = false;
  uint32_t added = crowding(s, unknown).worst, outside = 0;
  if (s->shifted) added = WB_MIN(added, wb_group_passes(&rule, s->request.address, unknown).worst);
  uint32_t most = wb_group_passes(&rule, s->request.address, known).worst + added;
  if (!rule.merges) return most;
  WB_EACH_LANE (lane, known)
    outside |= (uint32_t)(s->request.address[lane] < s->vague->first ||
                          s->request.address[lane] + rule.width > s->vague->end)
               << lane;
  uint32_t beside = wb_group_passes(&rule, s->request.address, outside).worst,
           depth = depth_of_array(s);
  return depth < most - beside ? depth + beside : most;
}

static uint32_t fewest_passes(const scenario *s, uint32_t lanes) {
  if (!lanes) return 0;
  uint32_t known = wb_group_passes(s->rule, s->request.address, lanes & s->known).best;
  uint32_t unknown = lanes & ~s->known, other = 1;
  if (lanes & s->shifted)
    other = wb_group_passes(s->rule, s->request.address, unknown).best;
  else if (unknown && !s->rule->merges)
    other = crowding(s, unknown).best;
  return WB_MAX(known, other);
}

static void widen(wb_cost *bounds, wb_cost cost) {
  if (bounds->invalid) *bounds = cost;
  bounds->wavefronts = WB_MAX(bounds->wavefronts, cost.wavefronts);
  bounds->conflicts = WB_MAX(bounds->conflicts, cost.conflicts);
  bounds->cycles = WB_MAX(bounds->cycles, cost.cycles);
  bounds->ways = WB_MAX(bounds->ways, cost.ways);
  bounds->wavefronts_min = WB_MIN(bounds->wavefronts_min, cost.wavefronts_min);
  bounds->conflicts_min = WB_MIN(bounds->conflicts_min, cost.conflicts_min);
  bounds->ways_min = WB_MIN(bounds->ways_min, cost.ways_min);
}

static void bound_grouping(const scenario *s, bool doubled, wb_cost *bounds) {
  wb_passes best = {0}, worst = {.doubled = doubled};
  uint32_t size = s->rule->group_lanes << doubled;
  /* Partners share an address, so a doubled group wants no more cells than a plain one. */
  uint32_t cap =
      doubled && size > 2 && !s->rule->one_broadcast ? size / 2 * s->rule->words : UINT32_MAX;
  WB_EACH_GROUP (group, size) {
    uint32_t most = most_passes(s, s->request.mask & group);
    wb_passes_add(&best, fewest_passes(s, s->sure & group));
    wb_passes_add(&worst, WB_MIN(most, cap));
  }
  widen(bounds, wb_rule_cost(s->rule, best, worst));
}

static bool may_pair(const scenario *s, uint32_t distance) {
  return wb_lanes_pair_at(s->request.address, s->sure & s->known, distance) &&
         wb_lanes_pair_at(s->request.address, s->sure & s->shifted, distance);
}

static bool must_pair(const scenario *s, uint32_t distance) {
  WB_EACH_LANE (lane, s->request.mask) {
    uint32_t both = 1u << lane | 1u << (lane ^ distance);
    if (!(both & ~s->request.mask) && both & ~s->known && both & ~s->shifted) return false;
  }
  return wb_lanes_pair_at(s->request.address, s->request.mask, distance);
}

static void bound_groupings(const scenario *s, wb_cost *bounds) {
  bool pairs = s->rule->pairs, certain = s->sure == s->request.mask && !(s->known && s->shifted) &&
                                         s->sure == (s->known | s->shifted);
  wb_cost cost;
  if (certain && wb_cost_by_rule(wb_path_best(), s->rule, &s->request, &cost)) {
    widen(bounds, cost);
    return;
  }
  if (pairs && (may_pair(s, 1) || may_pair(s, 2))) bound_grouping(s, true, bounds);
  if (!pairs || !(must_pair(s, 1) || must_pair(s, 2))) bound_grouping(s, false, bounds);
}

/* Moves lanes that share an offset to small, aligned addresses with the same cost, up to a multiple
 * of the step. False if they lie so far apart, or are so aligned, that not all can be valid. */
static bool rebase(scenario *s, uint32_t lanes) {
  const uint32_t *given = s->vague->request.address, anchor = given[wb_trailing_zeros(lanes)];
  uint32_t period = period_of(s->rule), width = s->rule->width;
  int64_t lowest = 0;
  WB_EACH_LANE (lane, lanes) {
    int64_t distance = wb_signed(given[lane] - anchor, 32);
    if (distance & (width - 1) || distance > WB_MAX_MEMORY || distance < -WB_MAX_MEMORY)
      return false;
    lowest = WB_MIN(lowest, distance);
  }
  uint32_t base = anchor + (uint32_t)lowest, phase = base & (period - 1) & ~(width - 1);
  WB_EACH_LANE (lane, lanes) s->request.address[lane] = given[lane] - base + phase;
  return true;
}

static void bound_offsets(const wb_rule *rule, const wb_vague_request *vague, uint32_t sure,
                          uint32_t maybe, wb_cost *bounds) {
  scenario s = {.rule = rule,
                .vague = vague,
                .sure = sure,
                .request = vague->request,
                .known = maybe & ~vague->unknown};
  s.request.mask = maybe;
  uint32_t unknown = maybe & vague->unknown, step = WB_MAX(vague->step, rule->width);
  if (unknown && vague->same_offset && rebase(&s, unknown)) s.shifted = unknown;
  bound_groupings(&s, bounds);
  for (uint32_t offset = step; s.shifted && offset < period_of(rule); offset += step) {
    WB_EACH_LANE (lane, s.shifted) s.request.address[lane] += step;
    bound_groupings(&s, bounds);
  }
}

void wb_cost_bounds(const wb_arch *arch, const wb_vague_request *vague, wb_cost *cost) {
  wb_rule rule;
  *cost = (wb_cost){.invalid = true};
  if (!wb_arch_is_sound(arch) ||
      !wb_rule_find(arch, vague->request.op, vague->request.width, &rule))
    return;
  uint32_t maybe = vague->request.mask & rule.lanes, sure = vague->sure & maybe;
  bool two_masks = vague->all_or_none && sure != maybe;
  if (two_masks) bound_offsets(&rule, vague, sure, sure, cost);
  bound_offsets(&rule, vague, two_masks ? maybe : sure, maybe, cost);
}
