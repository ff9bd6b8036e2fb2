/* Tries each kind of layout on all of an array's requests at once. */
#include "advice/search.h"

#include "base/names.h"

#include <stdlib.h>

enum { BATCH = 4, MOST_SAMPLED = 2048, MOST_STRIDES = 8, MOST_SPARES = 32 };

/* The best layout of one kind so far. */
typedef struct contest {
  const wb_search *search;
  uint64_t conflicts;
  bool has_winner;
  wb_layout winner;
} contest;

uint64_t wb_hash_request(const wb_request *request) {
  uint64_t hash = (uint64_t)request->mask << 16 | (uint64_t)request->op << 8 | request->width;
  WB_EACH_LANE (lane, request->mask) {
    hash = (hash ^ request->address[lane]) * 0x9e3779b97f4a7c15u;
    hash ^= hash >> 29;
  }
  return hash;
}

/* Gives up once the conflicts reach `enough`. */
static wb_array_cost cost_until(const wb_search *search, const wb_layout *layout, uint64_t enough) {
  wb_array_cost sum = {0};
  for (uint32_t first = 0; first < search->requests.count && sum.conflicts < enough;
       first += BATCH) {
    const wb_counted_request *from = search->requests.items + first;
    uint32_t count = WB_MIN(search->requests.count - first, BATCH);
    wb_request moved[BATCH];
    wb_cost costs[BATCH];
    for (uint32_t i = 0; i < count; i++)
      if (layout)
        wb_layout_move(layout, &from[i].request, &moved[i]);
      else
        moved[i] = from[i].request;
    if (wb_cost_many(search->arch, moved, count, costs))
      return (wb_array_cost){UINT64_MAX, UINT64_MAX, 0};
    for (uint32_t i = 0; i < count; i++) {
      sum.wavefronts += costs[i].wavefronts * from[i].times;
      sum.conflicts += costs[i].conflicts * from[i].times;
    }
  }
  return sum;
}

wb_array_cost wb_search_cost(const wb_search *search, const wb_layout *layout) {
  return cost_until(search, layout, UINT64_MAX);
}

uint32_t wb_search_grain(const wb_search *search) {
  uint32_t grain = 1;
  while (grain * search->array.element_bytes % search->width) grain *= 2;
  return grain;
}

/* Layouts enter simplest or smallest first, so a tie keeps the earlier. */
static void enter(contest *c, wb_layout layout) {
  uint64_t conflicts = cost_until(c->search, &layout, c->conflicts).conflicts;
  if (conflicts < c->conflicts) *c = (contest){c->search, conflicts, true, layout};
}

/* The most elements that a swizzle has reason to mix. In a declared row they must stay in it. */
static uint32_t swizzle_block(const wb_search *search) {
  uint32_t element = search->array.element_bytes, row = search->array.row_length, block = 1;
  while (block * (element & (0 - element)) < search->widest_spare) block *= 2;
  return row > 1 && !(row & 1) ? WB_MIN(block, row & (0 - row)) : block;
}

static void try_swizzles(contest *c) {
  const wb_search *search = c->search;
  uint32_t element = search->array.element_bytes;
  uint32_t index_bits = wb_bit_length((search->array.bytes - 1) / element);
  uint32_t lowest = wb_trailing_zeros(wb_search_grain(search));
  uint32_t top = wb_trailing_zeros(swizzle_block(search));
  while (element << lowest < search->arch->bank_bytes) lowest++;
  for (uint32_t bits = 1; lowest + bits <= top; bits++)
    for (uint32_t base = lowest; base + bits <= top; base++)
      for (uint32_t shift = bits; base + shift + bits <= index_bits && c->conflicts; shift++)
        enter(c,
              (wb_layout){
                  .kind = WB_LAYOUT_SWIZZLE,
                  .unit = element,
                  .term_count = 1,
                  .terms = {{shift, (uint32_t)(wb_low_bits(base + bits) - wb_low_bits(base)), 1}}});
}

static void try_xor_map(contest *c) {
  wb_layout layout;
  if (c->conflicts && wb_solve_xor_map(c->search, swizzle_block(c->search), &layout))
    enter(c, layout);
}

static void try_spares(contest *c, wb_layout layout, uint32_t step) {
  for (layout.spare = step; layout.spare * layout.unit < c->search->widest_spare && c->conflicts;
       layout.spare += step)
    enter(c, layout);
}

static wb_layout in_rows(const wb_search *search, wb_layout_kind kind, uint32_t unit,
                         uint32_t period) {
  uint32_t row_bytes = unit * period;
  return (wb_layout){.kind = kind,
                     .unit = unit,
                     .period = period,
                     .rows = (search->array.bytes + row_bytes - 1) / row_bytes};
}

static void try_padded_rows(contest *c) {
  const wb_array *array = &c->search->array;
  uint32_t grain = wb_search_grain(c->search);
  if (array->row_length && array->row_length % grain == 0)
    try_spares(c,
               in_rows(c->search, WB_LAYOUT_PADDED_ROWS, array->element_bytes, array->row_length),
               grain);
}

static void try_swapping(contest *c) {
  const wb_array *array = &c->search->array;
  if (array->dimensions == 2 && wb_search_grain(c->search) == 1)
    enter(c, in_rows(c->search, WB_LAYOUT_SWAPPED, array->element_bytes, array->row_length));
}

/* The size of the pieces of an element that is accessed in pieces; else 0. */
static uint32_t member_bytes(const wb_search *search) {
  uint32_t piece = WB_MAX(search->width, search->array.element_alignment);
  uint32_t element = search->array.element_bytes;
  return element > piece && element % piece == 0 ? piece : 0;
}

static void try_padded_elements(contest *c) {
  uint32_t piece = member_bytes(c->search), element = c->search->array.element_bytes;
  if (piece)
    try_spares(c, in_rows(c->search, WB_LAYOUT_PADDED_ELEMENTS, piece, element / piece), 1);
}

static void try_splitting(contest *c) {
  uint32_t piece = member_bytes(c->search), element = c->search->array.element_bytes;
  if (piece && c->search->array.bytes > element)
    enter(c, in_rows(c->search, WB_LAYOUT_SPLIT, piece, element / piece));
}

static void add_period(const wb_search *search, wb_indices *periods, uint32_t period) {
  WB_EACH (i, *periods)
    if (periods->items[i] == period) return;
  if (period > 1 && period % wb_search_grain(search) == 0 &&
      period * search->array.element_bytes < search->array.bytes)
    WB_PUSH(search->context, *periods, period);
}

/* The strides between neighbouring lanes, which give away undeclared rows, and powers of two. */
static wb_indices likely_periods(const wb_search *search) {
  wb_indices periods = {0};
  uint32_t element = search->array.element_bytes;
  for (uint32_t i = 0; i < search->requests.count && periods.count < MOST_STRIDES; i++) {
    const wb_request *request = &search->requests.items[i].request;
    uint32_t last = 0;
    WB_EACH_LANE (lane, request->mask & request->mask >> 1) {
      uint32_t a = request->address[lane], b = request->address[lane + 1];
      uint32_t stride = WB_MAX(a, b) - WB_MIN(a, b);
      if (stride != last && stride * 2 >= search->widest_spare && periods.count < MOST_STRIDES)
        add_period(search, &periods, stride / element);
      last = stride;
    }
  }
  for (uint32_t period = 2; period * element < search->array.bytes; period *= 2)
    if (period * element >= search->widest_spare) add_period(search, &periods, period);
  return periods;
}

typedef struct spacing {
  uint32_t period, spare;
} spacing;

static int compare_waste(const void *first, const void *second) {
  const spacing *a = first, *b = second;
  uint64_t x = (uint64_t)a->spare * b->period, y = (uint64_t)b->spare * a->period;
  return x != y ? (x > y) - (x < y) : (a->period > b->period) - (a->period < b->period);
}

static void try_spare_words(contest *c) {
  const wb_search *search = c->search;
  if (search->array.row_length) return;
  uint32_t element = search->array.element_bytes, step = wb_search_grain(search);
  while (step * element < search->arch->bank_bytes) step *= 2;
  wb_indices periods = likely_periods(search);
  WB_LIST(spacing) all = {0};
  WB_EACH (i, periods)
    for (uint32_t spare = step; spare <= periods.items[i] && spare <= step * MOST_SPARES &&
                                spare * (element & (0 - element)) < search->widest_spare;
         spare += step)
      WB_PUSH(search->context, all, (spacing){periods.items[i], spare});
  if (all.count) qsort(all.items, all.count, sizeof *all.items, compare_waste);
  for (uint32_t i = 0; i < all.count && c->conflicts; i++) {
    wb_layout layout = in_rows(search, WB_LAYOUT_SPARE, element, all.items[i].period);
    layout.spare = all.items[i].spare;
    enter(c, layout);
  }
}

typedef struct keyed {
  uint64_t hash;
  const wb_counted_request *counted;
} keyed;

static int compare_hashes(const void *first, const void *second) {
  uint64_t a = ((const keyed *)first)->hash, b = ((const keyed *)second)->hash;
  return (a > b) - (a < b);
}

/* The different requests, or a sample of them, shuffled so that a bad layout soon shows. */
static wb_requests sample_of(const wb_search *search) {
  uint32_t count = search->requests.count;
  keyed *order = wb_allocate_raw(search->context, count, sizeof *order);
  WB_EACH (i, search->requests)
    order[i] =
        (keyed){wb_hash_request(&search->requests.items[i].request), &search->requests.items[i]};
  qsort(order, count, sizeof *order, compare_hashes);
  wb_requests sample = {0};
  for (uint32_t i = 0; i < count && sample.count < MOST_SAMPLED; i++)
    if (i && order[i].hash == order[i - 1].hash)
      sample.items[sample.count - 1].times += order[i].counted->times;
    else
      WB_PUSH(search->context, sample, *order[i].counted);
  return sample;
}

wb_layouts wb_search_layouts(const wb_search *search) {
  static void (*const kinds[])(contest *) = {try_swizzles,        try_xor_map,     try_padded_rows,
                                             try_padded_elements, try_spare_words, try_swapping,
                                             try_splitting};
  wb_layouts found = {0};
  if (!search->requests.count) return found;
  wb_search sampled = *search;
  sampled.requests = sample_of(search);
  uint64_t now = wb_search_cost(&sampled, NULL).conflicts;
  contest c = {&sampled, now, false, {0}};
  for (size_t i = 0; i < WB_COUNT_OF(kinds) && now; i++) {
    /* A general map is offered only where it beats the best swizzle. */
    if (kinds[i] != try_xor_map) c.conflicts = now;
    c.has_winner = false;
    kinds[i](&c);
    if (c.has_winner) WB_PUSH(search->context, found, c.winner);
  }
  return found;
}
