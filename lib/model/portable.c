#include "model/portable.h"

#include <string.h>

enum { MAX_CELLS = 32 * 4, SLOT_BITS = 12 };

/* The cells that a group wants, one for each word of each lane. */
typedef struct wants {
  uint32_t count;
  uint32_t cell[MAX_CELLS];
  uint8_t owner[MAX_CELLS]; /* equal cells share an owner, which is one of them */
} wants;

static void list_cells(const wb_rule *rule, const uint32_t *address, uint32_t lanes, wants *w) {
  const wb_rule r = *rule;
  uint32_t count = 0;
  for (uint32_t word = 0; word < r.words; word++)
    WB_EACH_LANE (lane, lanes)
      w->cell[count++] = wb_rule_cell(&r, address[lane] + (word << r.bank_shift));
  w->count = count;
}

static uint32_t slot_of(uint32_t cell) { return cell * 0x9e3779b1u >> (32 - SLOT_BITS); }

/* Every slot that is read has just been written, so the table needs no clearing. */
static void find_owners(wants *w) {
  uint8_t slots[1 << SLOT_BITS];
  const uint32_t count = w->count;
  for (uint32_t i = 0; i < count; i++) slots[slot_of(w->cell[i])] = (uint8_t)i;
  for (uint32_t i = 0; i < count; i++) {
    uint32_t cell = w->cell[i], owner = slots[slot_of(cell)];
    if (w->cell[owner] != cell) /* another cell took the slot */
      for (owner = 0; w->cell[owner] != cell;) owner++;
    w->owner[i] = (uint8_t)owner;
  }
}

static uint32_t bank_of(uint32_t word, uint32_t banks) {
  return banks & (banks - 1) ? word % banks : word & (banks - 1);
}

static uint32_t fullest_bank(const wb_rule *rule, const wants *w, bool merged) {
  const uint32_t banks = rule->banks, shift = rule->bank_shift - rule->cell_shift;
  uint8_t depth[WB_MAX_BANKS] = {0};
  uint32_t most = 0;
  for (uint32_t i = 0; i < w->count; i++) {
    uint32_t bank = bank_of(w->cell[i] >> shift, banks);
    uint32_t deeper = depth[bank] + (uint32_t)(!merged || w->owner[i] == i);
    depth[bank] = (uint8_t)deeper;
    most = WB_MAX(most, deeper);
  }
  return most;
}

/* With one broadcast a pass, every other bank serves one lane. */
typedef struct queues {
  uint8_t lanes[WB_MAX_BANKS], words[WB_MAX_BANKS];
  uint32_t shared_count;
  struct {
    uint8_t bank, lanes;
  } shared[16]; /* the words that several lanes want, most wanted first */
} queues;

static void add_shared(queues *q, uint32_t bank, uint32_t lanes) {
  uint32_t at = q->shared_count++;
  for (; at && q->shared[at - 1].lanes < lanes; at--) q->shared[at] = q->shared[at - 1];
  q->shared[at].bank = (uint8_t)bank;
  q->shared[at].lanes = (uint8_t)lanes;
}

static void fill_queues(const wb_rule *rule, const wants *w, queues *q) {
  uint8_t sharers[32] = {0};
  for (uint32_t i = 0; i < w->count; i++) sharers[w->owner[i]]++;
  for (uint32_t i = 0; i < w->count; i++) {
    uint32_t bank = bank_of(w->cell[i], rule->banks);
    q->lanes[bank]++;
    q->words[bank] = (uint8_t)(q->words[bank] + (sharers[i] != 0));
    if (sharers[i] > 1) add_shared(q, bank, sharers[i]);
  }
}

/* The broadcasts that bring every queue down to `passes`, spent on the most wanted words. */
static uint32_t broadcasts_needed(const queues *q, uint32_t passes) {
  uint8_t left[WB_MAX_BANKS];
  uint32_t needed = 0;
  memcpy(left, q->lanes, sizeof left);
  for (uint32_t i = 0; i < q->shared_count; i++) {
    uint8_t *queue = &left[q->shared[i].bank];
    if (*queue <= passes) continue;
    *queue = (uint8_t)(*queue - q->shared[i].lanes + 1);
    needed++;
  }
  return needed;
}

/* After t passes only the banks with more than t lanes are left, and each further pass ends one
 * of their words. Broadcasting from the shortest queue each time reaches the least such bound. */
static uint32_t slowest_order(const wb_rule *rule, const queues *q, uint32_t longest) {
  uint8_t words_at[33] = {0};
  for (uint32_t bank = 0; bank < rule->banks; bank++)
    words_at[q->lanes[bank]] = (uint8_t)(words_at[q->lanes[bank]] + q->words[bank]);
  uint32_t worst = longest, words = 0;
  for (uint32_t t = longest; t-- > 0;) {
    words += words_at[t + 1];
    worst = WB_MIN(worst, t + words);
  }
  return worst;
}

static wb_pass_range one_broadcast_passes(const wb_rule *rule, const wants *w, uint32_t best) {
  uint32_t longest = fullest_bank(rule, w, false);
  if (longest == best) return (wb_pass_range){best, best};
  queues q = {0};
  fill_queues(rule, w, &q);
  while (broadcasts_needed(&q, best) > best) best++;
  return (wb_pass_range){best, slowest_order(rule, &q, longest)};
}

wb_pass_range wb_group_passes(const wb_rule *rule, const uint32_t *address, uint32_t lanes) {
  wants w;
  list_cells(rule, address, lanes, &w);
  if (rule->merges || rule->one_broadcast) find_owners(&w);
  uint32_t passes = fullest_bank(rule, &w, rule->merges);
  if (rule->one_broadcast) return one_broadcast_passes(rule, &w, passes);
  return (wb_pass_range){passes, passes};
}

bool wb_lanes_pair_at(const uint32_t *address, uint32_t lanes, uint32_t distance) {
  WB_EACH_LANE (lane, lanes)
    if (lanes >> (lane ^ distance) & 1 && address[lane] != address[lane ^ distance]) return false;
  return true;
}

bool wb_groups_double(const wb_rule *rule, const uint32_t *address, uint32_t lanes) {
  return rule->pairs &&
         (wb_lanes_pair_at(address, lanes, 1) || wb_lanes_pair_at(address, lanes, 2));
}

uint32_t wb_bad_lanes(const wb_rule *rule, const wb_request *request) {
  const uint32_t *address = request->address, low = rule->width - 1, last = rule->last;
  uint32_t suspect = 0, bad = 0;
  for (uint32_t lane = 0; lane < 32; lane++)
    suspect |= (address[lane] & low) | (address[lane] > last);
  if (!suspect) return 0;
  WB_EACH_LANE (lane, request->mask & rule->lanes)
    bad |= (uint32_t)(address[lane] & low || address[lane] > last) << lane;
  return bad;
}

bool wb_portable_cost(const wb_rule *rule, const wb_request *request, wb_cost *cost) {
  if (wb_bad_lanes(rule, request)) {
    *cost = (wb_cost){.invalid = true};
    return false;
  }
  uint32_t lanes = request->mask & rule->lanes;
  wb_passes best = {0}, worst = {.doubled = wb_groups_double(rule, request->address, lanes)};
  WB_EACH_GROUP (group, rule->group_lanes << worst.doubled) {
    if (!(lanes & group)) continue;
    wb_pass_range passes = wb_group_passes(rule, request->address, lanes & group);
    wb_passes_add(&best, passes.best);
    wb_passes_add(&worst, passes.worst);
  }
  *cost = wb_rule_cost(rule, best, worst);
  return true;
}
