/* Costing requests in batches, and summing the costs. */
#include "engine/machine.h"
#include "model/bounds.h"

#include <string.h>

/* The counts that add up. */
/* clang-format off */
#define SUMS(X) X(requests) X(wavefronts) X(conflicts) X(cycles) X(bytes_wanted) \
                X(requests_min) X(wavefronts_min) X(conflicts_min) X(excessive)
/* clang-format on */

static uint64_t add_times(wb_context *context, uint64_t sum, uint64_t part, uint64_t times) {
  /* The slack leaves room for requests that are added one by one, unchecked. */
  const uint64_t most = UINT64_MAX - ((uint64_t)1 << 48);
  if ((sum | part | times) >> 31 && part && (sum > most || times > (most - sum) / part))
    wb_fail(context, WB_LIMIT, NULL, "the counts do not fit in 64 bits");
  return sum + part * times;
}

void wb_tally_add(wb_context *context, wb_tally *sum, const wb_tally *part) {
#define ADD(field) sum->field = add_times(context, sum->field, part->field, 1);
  SUMS(ADD)
  sum->max_ways = WB_MAX(sum->max_ways, part->max_ways);
  sum->max_ways_min = WB_MAX(sum->max_ways_min, part->max_ways_min);
  sum->unbounded |= part->unbounded;
  sum->exact = !sum->unbounded && sum->requests == sum->requests_min &&
               sum->wavefronts == sum->wavefronts_min && sum->conflicts == sum->conflicts_min &&
               sum->max_ways == sum->max_ways_min;
}

void wb_take_snapshot(wb_machine *machine, wb_snapshot *snapshot) {
  uint32_t count = snapshot->end_site - snapshot->first_site;
  wb_flush(machine);
  if (!snapshot->tallies)
    snapshot->tallies = wb_allocate_raw(machine->context, count, sizeof(wb_tally));
  for (uint32_t i = 0; i < count; i++)
    snapshot->tallies[i] = machine->counts[snapshot->first_site + i].tally;
  if (machine->distinct) wb_distinct_mark(machine, snapshot->level);
}

void wb_repeat_since(wb_machine *machine, const wb_snapshot *snapshot, uint64_t times) {
  const wb_tally *saved = snapshot->tallies;
  if (machine->run->ways_to_bound) return;
  wb_flush(machine);
  for (uint32_t site = snapshot->first_site; site < snapshot->end_site; site++, saved++) {
    wb_tally *now = &machine->counts[site].tally;
#define REPEAT(field)                                                                              \
  now->field = add_times(machine->context, now->field, now->field - saved->field, times);
    SUMS(REPEAT)
  }
  if (machine->distinct) wb_distinct_repeat(machine, snapshot->level, times);
}

void wb_keep_worst(wb_machine *machine, const wb_queued *where, const wb_request *request,
                   uint32_t ways) {
  wb_site_count *count = &machine->counts[where->site];
  if (ways <= count->worst_ways || where->unpicked) return;
  count->worst = *request;
  count->worst_ways = ways;
  count->worst_warp = where->warp;
  memcpy(count->worst_block, where->block, sizeof where->block);
}

static uint32_t excessive(const wb_machine *machine, const wb_request *request,
                          const wb_cost *cost) {
  if (request->width <= 4 || request->op > WB_STORE) return cost->conflicts;
  uint32_t pass_bytes = wb_arch_pass_bytes(machine->run->arch);
  uint32_t ideal = (wb_popcount(request->mask) * request->width + pass_bytes - 1) / pass_bytes;
  return cost->wavefronts - WB_MIN(ideal, cost->wavefronts);
}

void wb_count(wb_machine *machine, const wb_queued *where, const wb_request *request,
              const wb_cost *cost, uint32_t bytes_wanted) {
  wb_site_count *count = &machine->counts[where->site];
  wb_tally *tally = &count->tally;
  count->evidence = WB_MAX(count->evidence, cost->evidence);
  tally->requests++;
  tally->wavefronts += cost->wavefronts;
  tally->conflicts += cost->conflicts;
  tally->cycles += cost->cycles;
  tally->bytes_wanted += bytes_wanted;
  if (!machine->run->totals_only) tally->excessive += excessive(machine, request, cost);
  tally->max_ways = WB_MAX(tally->max_ways, cost->ways);
  if (where->optional) return;
  tally->requests_min++;
  tally->wavefronts_min += cost->wavefronts_min;
  tally->conflicts_min += cost->conflicts_min;
  tally->max_ways_min = WB_MAX(tally->max_ways_min, cost->ways_min);
}

static _Noreturn void refuse(wb_machine *machine, const wb_queued *where,
                             const wb_request *request) {
  wb_error why;
  wb_request_check(machine->run->arch, request, &why);
  wb_request one = *request;
  one.mask = 0;
  for (uint32_t rest = request->mask; rest && !wb_request_check(machine->run->arch, &one, NULL);
       rest &= rest - 1)
    one.mask = rest & (0 - rest);
  wb_fail(machine->context, WB_BAD_REQUEST, &machine->program->sites.items[where->site].ir.position,
          "%s, in %s", why.message,
          wb_name_thread(machine, where->block, where->warp,
                         wb_trailing_zeros(one.mask ? one.mask : request->mask)));
}

void wb_flush(wb_machine *machine) {
  wb_cost costs[WB_QUEUE_LENGTH];
  uint32_t count = machine->queued;
  if (!count) return;
  machine->queued = 0;
  (void)wb_cost_many(machine->run->arch, machine->requests, count, costs);
  for (uint32_t i = 0; i < count; i++) {
    const wb_request *request = &machine->requests[i];
    if (costs[i].invalid) refuse(machine, &machine->queue[i], request);
    wb_count(machine, &machine->queue[i], request, &costs[i],
             machine->run->totals_only ? 0 : wb_bytes_wanted(request));
    wb_keep_worst(machine, &machine->queue[i], request, costs[i].ways);
  }
}
