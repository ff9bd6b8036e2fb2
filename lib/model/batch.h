/* Many requests at once, written once for every vector width. A `column` holds one lane's key from
 * each request of the batch, so a sorting network over 32 columns sorts them all with no shuffle.
 *
 * The including file defines BATCH, KERNEL, `column`, and the few operations on it that C's
 * operators lack. The loops have fixed counts, and unroll into straight code. */

typedef int16_t signed_column __attribute__((vector_size(sizeof(column))));

typedef struct tally {
  column sum, most, groups;
} tally;

KERNEL column every(uint32_t value) { return (column){0} + (uint16_t)value; }

/* Transposes each 128-bit part of eight columns as an 8 by 8 matrix. */
KERNEL void transpose(column c[8]) {
  column pairs[8], fours[8];
  UNROLL for (int i = 0; i < 8; i += 2) INTERLEAVE(16, c[i], c[i + 1], pairs[i], pairs[i + 1]);
  UNROLL for (int i = 0; i < 4; i++) {
    int from = i + (i & 2);
    INTERLEAVE(32, pairs[from], pairs[from + 2], fours[2 * i], fours[2 * i + 1]);
  }
  UNROLL for (int i = 0; i < 4; i++) INTERLEAVE(64, fours[i], fours[i + 4], c[2 * i], c[2 * i + 1]);
}

/* One step of Batcher's odd-even merge of two sorted halves of `size` columns. */
KERNEL void merge_step(column *c, int size, int gap) {
  int first = 2 * gap == size ? 0 : gap;
  UNROLL for (int i = 0; i < 32; i++) if (i >= first && i + gap < size && !((i - first) & gap))
      order(&c[i], &c[i + gap]);
}

KERNEL void merge(column *c, int size) {
  UNROLL for (int shift = 4; shift >= 0; shift--) if (1 << shift < size)
      merge_step(c, size, 1 << shift);
}

KERNEL void sort_eight(column c[8]) {
  UNROLL for (int i = 0; i < 8; i += 2) merge(c + i, 2);
  UNROLL for (int i = 0; i < 8; i += 4) merge(c + i, 4);
  merge(c, 8);
}

/* Not 0 where two active partners differ. */
KERNEL column unpaired(const column c[8], int distance) {
  column found = {0};
  UNROLL for (int i = 0; i < 8; i++) if (!(i & distance)) found |=
      lesser(lesser(c[i], c[i + distance]), c[i] ^ c[i + distance]);
  return found;
}

/* Fills the columns, sorted by eights. Returns 1 where the lane-pair rule doubles the groups. */
KERNEL column load_columns(const wb_rule *rule, const uint16_t *keys, column lanes[32]) {
  const column rotor = every(wb_keying_of(rule).rotor),
               cell_bits = every(wb_keying_of(rule).cell_bits);
  const column kept = cell_bits * rotor | high_product(cell_bits, rotor);
  column apart_by_1 = {0}, apart_by_2 = {0};
  for (int first = 0; first < 32; first += 8) {
    column c[8];
    UNROLL for (int i = 0; i < 8; i++) c[i] = gather_eights(keys + 32 * i, first);
    transpose(c);
    UNROLL for (int i = 0; i < 8; i++) c[i] = (c[i] * rotor | high_product(c[i], rotor)) & kept;
    if (rule->pairs) {
      apart_by_1 |= unpaired(c, 1);
      apart_by_2 |= unpaired(c, 2);
    }
    sort_eight(c);
    UNROLL for (int i = 0; i < 8; i++) lanes[first + i] = c[i];
  }
  return where_clear(lesser(apart_by_1, apart_by_2), every(0xffff), every(rule->pairs));
}

/* From sorted groups of `size` to sorted groups of twice that. */
KERNEL void double_groups(column lanes[32], uint32_t size) {
  if (size == 16)
    merge(lanes, 32);
  else
    for (int first = 0; first < 32; first += 16) merge(lanes + first, 16);
}

KERNEL void add_group(tally *t, column passes) {
  t->sum += passes;
  t->most = greater(t->most, passes);
  t->groups += lesser(passes, every(1));
}

KERNEL tally scan(const column lanes[32], uint32_t size, column bank_bits, bool merges) {
  tally t = {0};
  for (const column *c = lanes; c < lanes + 32;) {
    /* Counting the cells after a bank's first lets a new bank simply clear the count. */
    column before = {0}, depth = every(0xffff), deepest = depth;
    for (const column *end = c + size; c < end; c += 8) {
      UNROLL for (int i = 0; i < 8; i++) {
        column change = c[i] ^ before;
        depth = where_clear(change, bank_bits, depth + lesser(merges ? change : c[i], every(1)));
        deepest = greater(deepest, depth);
        before = c[i];
      }
    }
    add_group(&t, deepest + 1);
  }
  return t;
}

KERNEL tally count_passes(const wb_rule *rule, const column lanes[32], uint32_t size) {
  column bank_bits = every(wb_keying_of(rule).bank_bits);
  return rule->merges ? scan(lanes, size, bank_bits, true) : scan(lanes, size, bank_bits, false);
}

KERNEL column choose(column flag, column if_one, column if_zero) {
  return if_zero ^ ((if_one ^ if_zero) & -flag);
}

/* With one broadcast a pass: the vector form of portable.c's one_broadcast_passes. */
typedef struct queues {
  column lanes[16];   /* the lanes in this key's bank, at the first key of each word; else 0 */
  column waiting[16]; /* those of them left once the more wanted words have been broadcast */
  column longest, most_words;
} queues;

KERNEL void count_queues(const column c[16], column bank_bits, column sharers[16], queues *q) {
  const column one = every(1), all = every(0xffff);
  column in_bank[16], in_word = {0}, depth = {0}, words = {0};
  q->longest = q->most_words = (column){0};
  UNROLL for (int i = 15; i >= 0; i--) {
    column change = i < 15 ? c[i] ^ c[i + 1] : all, active = lesser(c[i], one);
    sharers[i] = in_word = where_clear(change, all, in_word) + active;
    in_bank[i] = depth = where_clear(change, bank_bits, depth) + active;
    words = where_clear(change, bank_bits, words) + lesser(change, active);
    q->most_words = greater(q->most_words, words);
    q->longest = greater(q->longest, depth);
  }
  UNROLL for (int i = 0; i < 16; i++) {
    column change = i ? c[i] ^ c[i - 1] : all, first = -lesser(lesser(change, c[i]), one);
    depth = greater(in_bank[i], where_clear(change, bank_bits, i ? depth : in_bank[0]));
    q->waiting[i] = q->lanes[i] = depth & first;
    sharers[i] &= first;
  }
}

/* All ones where a count is above another. */
KERNEL column above(column a, column b) { return (column)((signed_column)a > (signed_column)b); }

/* Takes from each shared word's queue what broadcasting its bank's more wanted words saves. */
KERNEL void spend_broadcasts(const column c[16], column bank_bits, const column sharers[16],
                             queues *q) {
  column saved[16], bank[16];
  for (int i = 0; i < 16; i++) {
    saved[i] = sharers[i] - lesser(sharers[i], every(1));
    bank[i] = c[i] & bank_bits;
  }
  for (int i = 0; i < 16; i++) {
    column waiting = q->waiting[i];
    for (int j = i + 1; j < 16; j++) {
      column same_bank = (column)(bank[i] == bank[j]), later_first = above(saved[j], saved[i]);
      waiting -= saved[j] & same_bank & later_first;
      q->waiting[j] -= saved[i] & same_bank & ~later_first;
    }
    q->waiting[i] = waiting & above(saved[i], every(0));
  }
}

KERNEL column count_above(const column c[16], column bar) {
  column count = {0};
  UNROLL for (int i = 0; i < 16; i++) count -= above(c[i], bar);
  return count;
}

KERNEL void count_broadcasts(const wb_rule *rule, const column c[16], tally *best, tally *worst) {
  const column bank_bits = every(wb_keying_of(rule).bank_bits);
  column sharers[16];
  queues q;
  count_queues(c, bank_bits, sharers, &q);
  column fewest = q.most_words, most = q.longest;
  if (any(fewest ^ most)) {
    spend_broadcasts(c, bank_bits, sharers, &q);
    for (column more = every(1); any(more); fewest -= more)
      more = above(count_above(q.waiting, fewest), fewest);
    for (column t = {0}; any(above(most, t)); t += 1)
      most = lesser(most, t + count_above(q.lanes, t));
  }
  add_group(best, fewest);
  add_group(worst, most);
}

/* The compiler turns the first loop into vector code. */
KERNEL void store_costs(const wb_rule *shared_rule, const tally *best, const tally *worst,
                        const column *doubled, const uint16_t *picks, wb_cost *costs) {
  _Static_assert(sizeof(wb_cost) == 16 && offsetof(wb_cost, evidence) == 14, "a cost is 8 fields");
  const wb_rule rule = *shared_rule;
  union {
    column columns[7];
    uint16_t of[7][BATCH];
  } in = {{best->sum, best->most, best->groups, worst->sum, worst->most, worst->groups, *doubled}};
  union {
    column columns[8];
    uint16_t of[8][BATCH];
    wb_cost costs[8][BATCH / 8];
  } out;
  for (int i = 0; i < BATCH; i++) {
    wb_cost cost = wb_rule_cost(&rule, (wb_passes){in.of[0][i], in.of[1][i], in.of[2][i], 0},
                                (wb_passes){in.of[3][i], in.of[4][i], in.of[5][i], in.of[6][i]});
    out.of[0][i] = cost.wavefronts;
    out.of[1][i] = cost.conflicts;
    out.of[2][i] = cost.cycles;
    out.of[3][i] = cost.ways;
    out.of[4][i] = cost.wavefronts_min;
    out.of[5][i] = cost.conflicts_min;
    out.of[6][i] = cost.ways_min;
    out.of[7][i] = cost.evidence;
  }
  transpose(out.columns);
  UNROLL for (int i = 0; i < BATCH; i++) costs[picks[i]] = out.costs[i % 8][i / 8];
}

KERNEL bool cost_batch(const wb_rule *rule, const wb_request *requests, const uint16_t *picks,
                       wb_cost *costs) {
  _Alignas(column) uint16_t keys[BATCH * 32];
  column lanes[32];
  if (!store_keys(rule, requests, picks, keys)) return false;
  column doubled = load_columns(rule, keys, lanes);
  tally best = {0}, worst = {0};
  uint32_t widest = rule->group_lanes << any(doubled);
  for (uint32_t size = 8; size <= widest; size *= 2) {
    if (size > 8) double_groups(lanes, size / 2);
    if (size < rule->group_lanes || rule->one_broadcast) continue;
    tally t = count_passes(rule, lanes, size);
    column applies = size > rule->group_lanes ? doubled : every(1);
    best = worst = (tally){choose(applies, t.sum, best.sum), choose(applies, t.most, best.most),
                           choose(applies, t.groups, best.groups)};
  }
  for (int first = 0; rule->one_broadcast && first < 32; first += 16)
    count_broadcasts(rule, lanes + first, &best, &worst);
  store_costs(rule, &best, &worst, &doubled, picks, costs);
  return true;
}
