/* Whether a result keeps a limit on ways. */
#include "analysis/gate.h"

#include "analysis/launch.h"
#include "base/bits.h"

#include <string.h>

static bool is_allowed(const wb_gate *gate, const char *instruction) {
  for (size_t i = 0; gate && i < gate->allow_unmodelled_count; i++) {
    size_t length = strlen(gate->allow_unmodelled[i]);
    if (!strncmp(instruction, gate->allow_unmodelled[i], length) &&
        (!instruction[length] || instruction[length] == '.'))
      return true;
  }
  return false;
}

bool wb_leaves_something_out(const wb_launch *launch, const wb_gate *gate) {
  for (size_t i = 0; i < launch->note_count; i++) {
    const wb_note *note = &launch->notes[i];
    if (note->kind == WB_NOTE_UNKNOWN_SPACE ||
        (note->kind == WB_NOTE_UNMODELLED && !is_allowed(gate, note->name)))
      return true;
  }
  return false;
}

wb_verdict wb_result_check(const wb_result *result, const wb_gate *gate) {
  uint32_t limit = wb_gate_limit(gate);
  bool undecided = result->skipped_count, any_request = false;
  for (size_t i = 0; i < result->launch_count; i++) {
    const wb_launch *launch = &result->launches[i];

    for (size_t j = 0; j < launch->site_count; j++) {
      const wb_site *site = &launch->sites[j];
      uint32_t own_limit = WB_MAX(limit, WB_MAX(site->allowed_ways, site->accepted_ways));
      if (site->tally.max_ways_min > own_limit) return WB_FAIL;
      undecided |= site->tally.max_ways > own_limit;
      any_request |= site->tally.requests != 0;
    }
    undecided |= launch->other_blocks_max_ways > limit || wb_leaves_something_out(launch, gate);
  }
  return undecided || !any_request ? WB_UNDECIDED : WB_PASS;
}
