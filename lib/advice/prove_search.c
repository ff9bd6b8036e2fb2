/* Deciding a claim over a region. Bounds prove it; only a real launch refutes it. */
#include "advice/prove.h"
#include "base/bits.h"

enum { FIRST_TRIES = 128, MOST_TRIES = 1 << 17, MOST_CLASSES = 4096, LARGEST_MODULUS = 256 };

static uint64_t stride_of(wb_span span) { return span.step & (0 - span.step); }

/* The values at even places of a span, or at odd ones. */
static wb_span half_of(wb_span span, uint64_t odd) {
  return (wb_span){span.first + odd * span.step, span.step * 2, (span.last - odd) / 2};
}

/* The symbol with the fewest bits fixed, or `symbol_count` if no more can help. */
static uint32_t next_to_split(const wb_prover *prover, const wb_region *region) {
  uint32_t best = prover->symbol_count;
  for (uint32_t i = 0; i < prover->symbol_count; i++) {
    wb_span span = region->of[i];
    if (!span.last || !prover->symbols[i].leaf || stride_of(span) >= LARGEST_MODULUS) continue;
    if (best == prover->symbol_count || stride_of(span) < stride_of(region->of[best])) best = i;
  }
  return best;
}

static bool holds_by_bits(wb_prover *prover, wb_region region, uint32_t *classes) {
  wb_outcome bound = wb_bound_by_bits(prover, &region, prover->limit);
  if (bound.max_ways <= prover->limit) return ++*classes <= MOST_CLASSES;
  uint32_t symbol = next_to_split(prover, &region);
  if (bound.status || bound.max_ways_min > prover->limit || symbol == prover->symbol_count)
    return false;
  wb_span whole = region.of[symbol];
  for (uint64_t odd = 0; odd < 2; odd++) {
    region.of[symbol] = half_of(whole, odd);
    if (!holds_by_bits(prover, region, classes)) return false;
  }
  return true;
}

/* Under a given grid, one launch covers all its block indices. */
static bool is_tried(const wb_prover *prover, uint32_t symbol) {
  return prover->symbols[symbol].leaf &&
         (prover->any_grid || prover->symbols[symbol].axis == WB_NO_AXIS);
}

static uint64_t count_points(const wb_prover *prover, const wb_region *region, uint64_t side) {
  uint64_t points = 1;
  for (uint32_t i = 0; i < prover->symbol_count && points <= MOST_TRIES; i++)
    if (is_tried(prover, i)) points *= WB_MIN(region->of[i].last, side - 1) + 1;
  return points;
}

static bool step_on(const wb_prover *prover, const wb_region *region, uint64_t side,
                    uint64_t *places, wb_region *point) {
  for (uint32_t i = prover->symbol_count; i--;) {
    if (!is_tried(prover, i)) continue;
    places[i] = places[i] < WB_MIN(region->of[i].last, side - 1) ? places[i] + 1 : 0;
    point->of[i].first = region->of[i].first + places[i] * region->of[i].step;
    if (places[i]) return true;
  }
  return false;
}

static bool reads_grid_size(const wb_prover *prover) {
  const wb_program *program = prover->launch->program;
  WB_EACH (i, program->fixed) {
    const wb_instruction *x = wb_ir_at(program->function, program->fixed.items[i].value);
    if (x->opcode == WB_IR_INPUT && wb_is_axis_of(x->immediate, WB_INPUT_GRID_SIZE)) return true;
  }
  return false;
}

/* A launch runs the blocks before the point's too, and the fault may be theirs. */
static bool is_own_fault(wb_prover *prover, wb_region point) {
  for (uint32_t i = 0; i < prover->symbol_count; i++)
    if (is_tried(prover, i)) point.of[i].last = 0;
  return wb_bound_by_bits(prover, &point, prover->limit).max_ways > prover->limit;
}

/* Tries the largest cube of at most `most` points in the region's first corner. Passes only if that
 * is all there is. */
static wb_verdict try_corner(wb_prover *prover, const wb_region *region, uint64_t most,
                             wb_finding *finding) {
  uint64_t side = most, places[WB_MOST_SYMBOLS] = {0};
  while (side > 1 && count_points(prover, region, side) > most) side -= (side + 7) / 8;
  bool complete = count_points(prover, region, side) ==
                      count_points(prover, region, (uint64_t)MOST_TRIES + 1) &&
                  !(prover->any_grid && reads_grid_size(prover));
  wb_region point = *region;
  do {
    wb_outcome tried = wb_try_values(prover, &point, NULL, NULL);
    if (!tried.status && tried.max_ways_min > prover->limit && is_own_fault(prover, point)) {
      finding->values = point;
      return WB_FAIL;
    }
    *(tried.status ? &finding->any_invalid : &finding->any_valid) = true;
    complete &= tried.status ? tried.status != WB_LIMIT : tried.max_ways <= prover->limit;
  } while (prover->work && step_on(prover, region, side, places, &point));
  return complete && prover->work ? WB_PASS : WB_UNDECIDED;
}

static wb_finding settle(wb_prover *prover, const wb_region *region) {
  wb_finding found = {.method = WB_BY_BITS};
  if (holds_by_bits(prover, *region, &found.classes)) return found;
  found.method = WB_BY_TRYING;
  if ((found.verdict = try_corner(prover, region, FIRST_TRIES, &found)) != WB_UNDECIDED)
    return found;
  wb_outcome swept = wb_bound_by_sweep(prover, region, prover->limit);
  if (swept.max_ways <= prover->limit)
    return (wb_finding){.verdict = WB_PASS, .method = WB_BY_SWEEP};
  if (!swept.status &&
      try_corner(prover, &swept.worst, (uint64_t)4 * FIRST_TRIES, &found) == WB_FAIL)
    found.verdict = WB_FAIL;
  else
    found.verdict = try_corner(prover, region, MOST_TRIES, &found);
  return found;
}

/* Halves each symbol's span in turn, keeping a counterexample. */
static void shrink(wb_prover *prover, wb_region region, wb_finding *found) {
  found->smallest = true;
  for (uint32_t i = 0; i < prover->symbol_count; i++) {
    if (!is_tried(prover, i)) continue;
    wb_span *span = &region.of[i];
    /* The step is 1 or -1, and so its own inverse. */
    for (uint64_t place; (place = (found->values.of[i].first - span->first) * span->step) != 0;) {
      span->last = (place - 1) / 2;
      wb_finding earlier = settle(prover, &region);
      found->smallest &= earlier.verdict != WB_UNDECIDED;
      if (earlier.verdict == WB_FAIL)
        found->values = earlier.values;
      else
        span->first += (span->last + 1) * span->step;
    }
    span->last = 0;
  }
}

wb_finding wb_decide(wb_prover *prover, const wb_region *region) {
  wb_finding found = settle(prover, region);
  if (found.verdict == WB_FAIL) shrink(prover, *region, &found);
  return found;
}

typedef WB_LIST(wb_cost_class) class_list;

/* Splits down to the largest modulus, and joins again the halves that cost the same. */
static void classify(wb_prover *prover, wb_region region, uint32_t symbol, wb_context *home,
                     class_list *list) {
  wb_span whole = region.of[symbol];
  uint32_t modulus = (uint32_t)stride_of(whole), start = list->count;
  wb_cost_class class = {(uint32_t)whole.first & (modulus - 1), modulus,
                         wb_bound_by_bits(prover, &region, 32).max_ways};
  if (class.max_ways > 1 && whole.last && modulus < LARGEST_MODULUS) {
    for (uint64_t odd = 0; odd < 2; odd++) {
      region.of[symbol] = half_of(whole, odd);
      classify(prover, region, symbol, home, list);
    }
    if (list->count != start + 2 || list->items[start].max_ways != list->items[start + 1].max_ways)
      return;
    class.max_ways = list->items[start].max_ways;
    list->count = start;
  } else if (class.max_ways > 1) {
    uint32_t swept = wb_bound_by_sweep(prover, &region, 32).max_ways;
    class.max_ways = WB_MIN(class.max_ways, swept);
  }
  WB_PUSH(home, *list, class);
}

void wb_classify(wb_prover *prover, const wb_region *region, uint32_t symbol, wb_context *home,
                 wb_proof *proof) {
  class_list list = {0};
  classify(prover, *region, symbol, home, &list);
  /* Few enough to sort by insertion: the cheapest first. */
  WB_EACH (i, list) {
    if (list.items[i].max_ways == UINT32_MAX) return;
    for (uint32_t j = i; j && list.items[j - 1].max_ways > list.items[j].max_ways; j--) {
      wb_cost_class moved = list.items[j];
      list.items[j] = list.items[j - 1];
      list.items[j - 1] = moved;
    }
  }
  proof->classes = list.items;
  proof->class_count = list.count;
}
