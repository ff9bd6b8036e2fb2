#include "oracle.h"

#include "suite.h"

#include <stdlib.h>

typedef struct range {
  unsigned best, worst;
} range;

static unsigned larger(unsigned a, unsigned b) { return a > b ? a : b; }
static unsigned smaller(unsigned a, unsigned b) { return a < b ? a : b; }
static bool has(uint32_t mask, unsigned lane) { return mask >> lane & 1; }
static bool is_matrix(unsigned op) { return op >= WB_LDMATRIX_X1 && op <= WB_STMATRIX_X4; }

static bool lanes_merge(const wb_arch *arch, unsigned op) {
  if (op == WB_ATOMIC_INC1) return arch->features & WB_MERGES_INCREMENTS;
  return op == WB_LOAD || op == WB_STORE || op == WB_LOAD_CONSTANT || is_matrix(op);
}

/* The most rows that one bank is asked for, by `bytes` bytes from `offset` in each lane's access.
 */
static unsigned plain_passes(const wb_arch *arch, const wb_request *r, uint32_t lanes,
                             unsigned offset, unsigned bytes) {
  uint64_t asked[64][128];
  unsigned count[64] = {0}, most = 0;
  bool constant = r->op == WB_LOAD_CONSTANT;
  bool by_address = constant || (r->op == WB_STORE && arch->features & WB_ONE_BROADCAST);
  for (unsigned lane = 0; lane < 32; lane++)
    for (unsigned i = 0; i < bytes && has(lanes, lane); i++) {
      uint32_t byte = r->address[lane] + offset + i;
      unsigned bank = constant ? 0 : byte / arch->bank_bytes % arch->banks, at = 0;
      uint64_t row = by_address ? r->address[lane] : byte / (arch->banks * arch->delivered_bytes);
      if (!lanes_merge(arch, r->op)) row |= (uint64_t)lane << 32;
      while (at < count[bank] && asked[bank][at] != row) at++;
      asked[bank][at] = row;
      count[bank] = larger(count[bank], at + 1);
      most = larger(most, count[bank]);
    }
  return most;
}

/* One broadcast a pass, by trying every choice that the hardware has. */
typedef struct game {
  uint32_t word[16], banks;
  uint8_t (*memo)[2];
} game;

static range play(const game *g, uint32_t pending);

static uint32_t lanes_like(const game *g, uint32_t pending, unsigned lane, uint32_t modulus) {
  uint32_t found = 0;
  for (unsigned other = 0; other < 16; other++)
    if (g->word[other] % modulus == g->word[lane] % modulus) found |= 1u << other;
  return found & pending;
}

/* Lanes on one word are alike, so only the first of them is ever chosen. */
static bool leads_word(const game *g, uint32_t pending, unsigned lane) {
  return has(pending, lane) && !(lanes_like(g, pending, lane, UINT32_MAX) & ((1u << lane) - 1));
}

static range either(range a, range b) {
  return (range){smaller(a.best, b.best), larger(a.worst, b.worst)};
}

/* Serves one lane in each bank of `unserved`, in every way. */
static range serve_banks(const game *g, uint32_t pending, uint32_t unserved) {
  if (!unserved) return play(g, pending);
  unsigned first = 0;
  while (!has(unserved, first)) first++;
  uint32_t bank = lanes_like(g, unserved, first, g->banks);
  range all = {99, 0};
  for (unsigned lane = first; lane < 16; lane++)
    if (leads_word(g, bank, lane))
      all = either(all, serve_banks(g, pending & ~(1u << lane), unserved & ~bank));
  return all;
}

static range play(const game *g, uint32_t pending) {
  uint8_t *memo = g->memo[pending];
  if (!pending || memo[0]) return (range){memo[0], memo[1]};
  range all = {99, 0};
  for (unsigned lane = 0; lane < 16; lane++)
    if (leads_word(g, pending, lane))
      all = either(all, serve_banks(g, pending & ~lanes_like(g, pending, lane, UINT32_MAX),
                                    pending & ~lanes_like(g, pending, lane, g->banks)));
  memo[0] = (uint8_t)(all.best + 1);
  memo[1] = (uint8_t)(all.worst + 1);
  return (range){memo[0], memo[1]};
}

static range group_passes(const wb_arch *arch, const wb_request *r, uint32_t lanes, unsigned offset,
                          unsigned bytes) {
  game g = {.banks = arch->banks};
  unsigned count = 0, passes = plain_passes(arch, r, lanes, offset, bytes);
  if (r->op != WB_LOAD || !(arch->features & WB_ONE_BROADCAST)) return (range){passes, passes};
  bool shared = false;
  for (unsigned lane = 0; lane < 32; lane++) {
    if (!has(lanes, lane)) continue;
    g.word[count] = (r->address[lane] + offset) / arch->bank_bytes;
    shared |= !leads_word(&g, (2u << count) - 1, count);
    count++;
  }
  if (!shared) return (range){passes, passes};
  g.memo = calloc((size_t)1 << count, sizeof *g.memo);
  if (!g.memo) abort();
  range all = play(&g, (1u << count) - 1);
  free(g.memo);
  return all;
}

static bool partners_agree(const wb_request *r, unsigned distance) {
  for (unsigned lane = 0; lane < 32; lane++)
    if (has(r->mask, lane) && has(r->mask, lane ^ distance) &&
        r->address[lane] != r->address[lane ^ distance])
      return false;
  return true;
}

static unsigned group_size(const wb_arch *arch, const wb_request *r, unsigned bytes) {
  unsigned size = arch->group_lanes;
  if (r->op == WB_LOAD_CONSTANT || size * bytes <= arch->group_bytes) return size;
  bool pairs = r->op == WB_LOAD && arch->features & WB_PAIRS_LANES &&
               (partners_agree(r, 1) || partners_agree(r, 2));
  return arch->group_bytes / bytes * (pairs ? 2 : 1);
}

typedef struct totals {
  unsigned sum, excess, most;
} totals;

static void add(totals *t, unsigned passes) {
  t->sum += passes;
  t->excess += passes ? passes - 1 : 0;
  t->most = larger(t->most, passes);
}

static wb_cost cost_of(const wb_arch *arch, const wb_request *r, totals best, totals worst,
                       unsigned groups) {
  bool constant = r->op == WB_LOAD_CONSTANT;
  unsigned turns = r->op == WB_ATOMIC_CAS || r->op == WB_ATOMIC_LOOP ? 2 : 1;
  if (!worst.sum) return (wb_cost){0};
  if (!constant && r->width == 16 && arch->features & WB_EXTRA_PASS_16)
    worst = (totals){worst.sum + 1, worst.excess + 1, worst.most + 1};
  unsigned held =
      !constant && arch->features & WB_IDLE_GROUPS_WAIT ? larger(worst.sum, groups) : worst.sum;
  return (wb_cost){.wavefronts = (uint16_t)(worst.sum * turns),
                   .conflicts = (uint16_t)worst.excess,
                   .cycles = (uint16_t)(held * turns * (constant ? 2 : arch->pass_cycles)),
                   .ways = (uint16_t)worst.most,
                   .wavefronts_min = (uint16_t)(best.sum * turns),
                   .conflicts_min = (uint16_t)best.excess,
                   .ways_min = (uint16_t)best.most};
}

static totals with_retries(totals t, unsigned width, unsigned parts) {
  if (width < 4) return (totals){t.sum * (t.most + 1) / 2, t.excess * t.most / 2, t.most};
  unsigned failures = 0;
  for (unsigned before = 0; before < (t.sum - t.excess) / parts; before++)
    failures += before * t.most * parts;
  return (totals){t.sum + failures, t.excess + failures, t.most};
}

wb_cost oracle_cost(const wb_arch *arch, const wb_request *r) {
  unsigned used = is_matrix(r->op) ? 8u << (r->op - WB_LDMATRIX_X1) % 3 : 32, bytes = r->width;
  if (r->op == WB_LOAD_CONSTANT)
    bytes = smaller(bytes, arch->features & WB_SPLITS_WIDE ? 4 : 8);
  else if (arch->features & WB_SPLITS_WIDE)
    bytes = smaller(bytes, arch->bank_bytes);
  unsigned size = smaller(group_size(arch, r, bytes), used);
  totals best = {0}, worst = {0};
  for (unsigned first = 0; first < used; first += size)
    for (unsigned offset = 0; offset < r->width; offset += bytes) {
      range passes =
          group_passes(arch, r, r->mask & UINT32_MAX >> (32 - size) << first, offset, bytes);
      add(&best, passes.best);
      add(&worst, passes.worst);
    }
  if (r->op == WB_ATOMIC_LOOP) worst = with_retries(worst, r->width, r->width / larger(bytes, 1));
  return cost_of(arch, r, best, worst, used / larger(size, 1));
}

bool oracle_arch(int index, wb_arch *arch) {
  static const struct {
    const char *base;
    uint32_t banks, bank_bytes, group_lanes;
  } imaginary[] = {{"sm_90", 8, 4, 0}, {"sm_90", 8, 4, 8},  {"sm_90", 4, 4, 4},
                   {"sm_90", 1, 4, 0}, {"sm_90", 2, 4, 0},  {"sm_90", 17, 4, 0},
                   {"sm_90", 6, 4, 0}, {"sm_90", 64, 4, 0}, {"sm_90", 31, 8, 0},
                   {"sm_35", 8, 4, 0}, {"sm_35", 2, 4, 0},  {"sm_13", 8, 4, 0},
                   {"sm_13", 5, 4, 8}};
  size_t real = 0;
  while (wb_arch_at(real)) real++;
  size_t other = (size_t)index - real;
  if ((size_t)index < real)
    *arch = *wb_arch_at((size_t)index);
  else if (other >= sizeof imaginary / sizeof *imaginary)
    return false;
  else if (wb_arch_with_banks(wb_arch_find(imaginary[other].base), imaginary[other].banks,
                              imaginary[other].bank_bytes, arch, NULL))
    abort();
  else if (imaginary[other].group_lanes)
    arch->group_lanes = imaginary[other].group_lanes;
  return true;
}

int oracle_arch_count(void) {
  wb_arch arch;
  int count = 0;
  while (oracle_arch(count, &arch)) count++;
  return count;
}

void random_kind(uint64_t *seed, const wb_arch *arch, wb_request *request) {
  do {
    request->op = (uint8_t)random_below(seed, random_below(seed, 3) ? WB_OP_COUNT : 1);
    request->width = (uint8_t)(1 << random_below(seed, 5));
  } while (!(wb_op_widths(arch, (wb_op)request->op) & request->width));
}

uint32_t random_mask(uint64_t *seed) {
  uint32_t a = (uint32_t)random_next(seed), b = (uint32_t)random_next(seed);
  const uint32_t masks[] = {UINT32_MAX,      UINT32_MAX, UINT32_MAX, a,
                            a & b,           a | b,      0x55555555, UINT32_MAX >> a % 32 << b % 32,
                            1u << a % 32 & b};
  return masks[random_below(seed, sizeof masks / sizeof *masks)];
}

void random_lanes(uint64_t *seed, const wb_arch *arch, wb_request *r) {
  uint32_t room =
      (r->op == WB_LOAD_CONSTANT ? arch->constant_bytes : arch->shared_bytes_per_block) / r->width;
  uint32_t span = 1 + random_below(seed, 2u << random_below(seed, 17)),
           base = random_below(seed, 4) ? random_below(seed, room) : room - 1;
  uint32_t stride = random_below(seed, 2) ? 1u << random_below(seed, 8) : random_below(seed, 70);
  uint32_t shape = random_below(seed, 4), partner = random_below(seed, 6),
           run = 1 + random_below(seed, 9);
  r->mask = random_mask(seed);
  for (uint32_t lane = 0; lane < 32; lane++) {
    uint32_t steps[] = {random_below(seed, span),
                        random_below(seed, run) * stride + random_below(seed, 3), lane * stride,
                        lane / run * stride + lane % run % span};
    r->address[lane] = (base + steps[shape]) % room * r->width;
    if (partner <= 2 && lane & partner && random_below(seed, 40))
      r->address[lane] = r->address[lane ^ partner];
  }
  for (uint32_t lane = 0; lane < 32; lane++)
    if (!has(r->mask, lane) && shape % 2) r->address[lane] = (uint32_t)random_next(seed);
}
