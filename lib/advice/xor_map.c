/* Solves for an XOR map over GF(2).
 *
 * The map is x ^ Hx, where H takes each bit of a word's address to some lower bits of its bank.
 * Being linear, it puts two words in one bank just when it takes their difference d to bank 0. So
 * every difference between two lanes of a group is one inequation on H. Sorted by their top bit
 * these are triangular: once the earlier columns are fixed, each rules out one value of the next.
 */
#include "advice/search.h"

#include <string.h>

enum { MOST_BITS = 20, MOST_BANKS = 64, ATTEMPTS = 64, MOST_STEPS = 1 << 22 };

typedef struct equations {
  uint32_t bits, banks;
  uint32_t changeable;   /* the bank bits that H may flip */
  uint32_t first_source; /* the lowest bit that it may read */
  uint64_t *weight;      /* by difference: how often two lanes have it */
  uint8_t *bank;         /* by difference, under the columns so far */
} equations;

typedef struct matrix {
  uint32_t columns[MOST_BITS];
  uint64_t clashes;
} matrix;

/* A wide load's groups may double, which shows in its cost. */
static uint32_t lanes_in_group(const wb_arch *arch, const wb_request *request) {
  uint32_t lanes = WB_MAX(WB_MIN(arch->group_lanes, arch->group_bytes / request->width), 1u);
  uint32_t groups = 0;
  wb_cost cost;
  if (request->op != WB_LOAD || lanes == 32 || wb_cost_one(arch, request, &cost)) return lanes;
  for (uint32_t first = 0; first < 32; first += lanes)
    groups += (request->mask >> first & wb_low_bits(lanes)) != 0;
  return (uint32_t)(cost.wavefronts - cost.conflicts) < groups ? 2 * lanes : lanes;
}

static void add_differences(const wb_search *search, const wb_counted_request *counted,
                            equations *e) {
  const wb_request *request = &counted->request;
  uint32_t lanes = lanes_in_group(search->arch, request);
  uint32_t word_bits = wb_trailing_zeros(search->arch->bank_bytes);
  WB_EACH_LANE (lane, request->mask)
    WB_EACH_LANE (other,
                  request->mask & (uint32_t)(wb_low_bits(lane) & ~wb_low_bits(lane & (0 - lanes))))
      e->weight[(request->address[lane] ^ request->address[other]) >> word_bits] += counted->times;
}

/* Among equals: nothing, then the next bit of a diagonal, then the fewest bits; or any, by lot. */
static uint32_t best_column(const uint64_t *clashes, uint32_t allowed, uint32_t previous,
                            uint64_t *lot) {
  uint32_t best = 0, best_rank = UINT32_MAX;
  for (uint32_t column = 0; column <= allowed; column++) {
    if (column & ~allowed) continue;
    uint32_t rank = !column ? 0 : column == 2 * previous ? 1 : 1 + wb_popcount(column);
    if (*lot) rank = (uint32_t)((*lot = *lot * 6364136223846793005u + 1442695040888963407u) >> 40);
    if (clashes[column] > clashes[best] || (clashes[column] == clashes[best] && rank >= best_rank))
      continue;
    best = column;
    best_rank = rank;
  }
  return best;
}

static matrix eliminate(const equations *e, uint64_t lot) {
  matrix h = {0};
  for (uint32_t bit = 0; bit < e->bits; bit++) {
    uint32_t top = 1u << bit, own = top & (e->banks - 1);
    uint64_t clashes[MOST_BANKS] = {0};
    for (uint32_t rest = 0; rest < top; rest++)
      clashes[e->bank[rest] ^ own] += e->weight[top + rest];
    uint32_t allowed = bit >= e->first_source ? e->changeable & (top - 1) : 0;
    uint32_t column = best_column(clashes, allowed, bit ? h.columns[bit - 1] : 0, &lot);
    for (uint32_t rest = 0; rest < top; rest++)
      e->bank[top + rest] = (uint8_t)(e->bank[rest] ^ own ^ column);
    h.columns[bit] = column;
    h.clashes += clashes[column];
  }
  return h;
}

static bool add_term(wb_layout *layout, wb_xor_term term) {
  if (!term.mask || !term.factor) return true;
  if (layout->term_count == WB_MOST_XOR_TERMS) return false;
  layout->terms[layout->term_count++] = term;
  return true;
}

/* H is written by diagonals or by columns, whichever is shorter. */
static bool write_terms(const matrix *h, uint32_t word_bytes, wb_layout *layout) {
  wb_layout by_column = *layout;
  bool diagonals_fit = true, columns_fit = true;
  for (uint32_t i = 1; i < MOST_BITS; i++) {
    uint32_t diagonal = 0, source = (word_bytes << i) / layout->unit;
    for (uint32_t bit = i; bit < MOST_BITS; bit++) diagonal |= h->columns[bit] & 1u << (bit - i);
    diagonals_fit &= add_term(layout, (wb_xor_term){i, diagonal * word_bytes / layout->unit, 1});
    columns_fit &= add_term(&by_column, (wb_xor_term){wb_trailing_zeros(source), 1,
                                                      h->columns[i] * word_bytes / layout->unit});
  }
  if (columns_fit && (!diagonals_fit || by_column.term_count < layout->term_count))
    *layout = by_column;
  return (diagonals_fit || columns_fit) && layout->term_count;
}

bool wb_solve_xor_map(const wb_search *search, uint32_t block, wb_layout *layout) {
  uint32_t element = search->array.element_bytes, word = search->arch->bank_bytes;
  uint32_t grain = wb_search_grain(search) * element, banks = search->arch->banks;
  equations e = {.bits = wb_bit_length((search->array.bytes - 1) / word),
                 .banks = banks,
                 .changeable = ((block * element - 1) & (0 - grain)) / word & (banks - 1),
                 .first_source =
                     wb_trailing_zeros(WB_MIN(banks, WB_MAX(block * element / word, 1u)))};
  if (!wb_is_power_of_two(element) || !wb_is_power_of_two(banks) || e.bits > MOST_BITS)
    return false;
  e.weight = WB_NEW(search->context, uint64_t, (size_t)1 << e.bits);
  e.bank = WB_NEW(search->context, uint8_t, (size_t)1 << e.bits);
  WB_EACH (i, search->requests) add_differences(search, &search->requests.items[i], &e);
  matrix best = eliminate(&e, 0);
  for (uint32_t lot = 1; lot <= ATTEMPTS && lot << e.bits <= MOST_STEPS && best.clashes; lot++) {
    matrix other = eliminate(&e, lot);
    if (other.clashes < best.clashes) best = other;
  }
  *layout = (wb_layout){.kind = WB_LAYOUT_XOR, .unit = element};
  return write_terms(&best, word, layout);
}
