/* Telling the requests that the options pick from the rest. */
#include "engine/machine.h"

#include <string.h>

struct wb_picker {
  uint32_t *place; /* by site: 1 + the first of its unrolled and inlined copies; 0 until it runs */
  uint64_t *made;  /* by warp and place: the requests so far, in this block */
};

void wb_pick_begin_block(wb_machine *machine) {
  size_t sites = machine->program->sites.count, counts = sites * machine->warp_count + 1;
  if (!machine->picker) {
    machine->picker = WB_NEW(machine->context, struct wb_picker, 1);
    machine->picker->place = WB_NEW(machine->context, uint32_t, sites + 1);
    machine->picker->made = WB_NEW(machine->context, uint64_t, counts);
  }
  memset(machine->picker->made, 0, counts * sizeof(uint64_t));
}

static bool is_copy(const wb_ir_site *a, const wb_ir_site *b) {
  return a->position.file == b->position.file && a->position.line == b->position.line &&
         a->position.column == b->position.column && a->op == b->op && a->object == b->object;
}

static uint32_t place_of(wb_machine *machine, uint32_t site) {
  const wb_program_site *sites = machine->program->sites.items;
  uint32_t *place = &machine->picker->place[site];
  if (!*place) {
    uint32_t first = sites[site].ir.element ? site : 0; /* a pattern's accesses have no copies */
    while (!is_copy(&sites[first].ir, &sites[site].ir)) first++;
    *place = first + 1;
  }
  return *place - 1;
}

bool wb_is_picked(wb_machine *machine, uint32_t site, uint32_t warp) {
  const wb_pick *pick = machine->run->options->pick;
  if (pick->has_warp && pick->warp != warp) return false;
  if (!pick->has_iteration) return true;
  size_t at = (size_t)warp * machine->program->sites.count + place_of(machine, site);
  uint64_t iteration = machine->picker->made[at]++;
  /* Until then no loop may skip ahead. Blocks still may: those that are skipped cost the same. */
  if (iteration <= pick->iteration) wb_pin(machine, UINT32_MAX << WB_GRID_DIMENSIONS);
  return iteration == pick->iteration;
}
