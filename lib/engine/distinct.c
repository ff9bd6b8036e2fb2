/* The different requests that a launch makes, and how often it makes each. */
#include "base/names.h"
#include "engine/machine.h"

enum { MOST_DISTINCT = 1 << 19 };

typedef struct key {
  uint32_t site, mask, address[32];
} key;

typedef struct entry {
  key key;
  uint32_t index;               /* in its site's list */
  uint32_t mark[WB_DIMENSIONS]; /* the last mark, at each level, since which it has grown */
} entry;

typedef struct growth {
  entry *entry;
  uint64_t before;
} growth;

struct wb_distinct {
  wb_names entries;
  uint32_t mark[WB_DIMENSIONS];
  WB_LIST(growth) grown[WB_DIMENSIONS];
};

struct wb_distinct *wb_distinct_make(wb_context *context) {
  return WB_NEW(context, struct wb_distinct, 1);
}

static uint64_t *times_of(const wb_machine *machine, const entry *of) {
  return &machine->counts[of->key.site].distinct.items[of->index].times;
}

static void grow(wb_machine *machine, entry *of, uint64_t more) {
  struct wb_distinct *all = machine->distinct;
  for (uint32_t level = 0; level < machine->dimension_count; level++) {
    if (of->mark[level] == all->mark[level]) continue;
    of->mark[level] = all->mark[level];
    WB_PUSH(machine->context, all->grown[level], (growth){of, *times_of(machine, of)});
  }
  *times_of(machine, of) += more;
}

void wb_distinct_add(wb_machine *machine, uint32_t site, const wb_request *request) {
  wb_names *entries = &machine->distinct->entries;
  wb_counted_request clean = {{.mask = request->mask, .op = request->op, .width = request->width},
                              0};
  key wanted = {site, request->mask, {0}};
  WB_EACH_LANE (lane, request->mask)
    wanted.address[lane] = clean.request.address[lane] = request->address[lane];
  entry *found = wb_names_find(entries, (const char *)&wanted, sizeof wanted);
  if (!found) {
    if (entries->count == MOST_DISTINCT)
      wb_fail(machine->context, WB_LIMIT, &machine->program->sites.items[site].ir.position,
              "the launch makes more than %d different requests: try a smaller one", MOST_DISTINCT);
    found = WB_NEW(machine->context, entry, 1);
    found->key = wanted;
    found->index = machine->counts[site].distinct.count;
    WB_PUSH(machine->context, machine->counts[site].distinct, clean);
    *wb_names_slot(machine->context, entries, (const char *)&found->key, sizeof wanted) = found;
  }
  grow(machine, found, 1);
  machine->work += WB_SLOW_STEP;
}

void wb_distinct_mark(wb_machine *machine, uint32_t level) {
  machine->distinct->mark[level]++;
  machine->distinct->grown[level].count = 0;
}

void wb_distinct_repeat(wb_machine *machine, uint32_t level, uint64_t times) {
  WB_EACH (i, machine->distinct->grown[level]) {
    growth since = machine->distinct->grown[level].items[i];
    grow(machine, since.entry, (*times_of(machine, since.entry) - since.before) * times);
  }
}
