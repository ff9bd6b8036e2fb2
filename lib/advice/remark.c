/* Why conflicts are left, and what else would remove them. */
#include "advice/subject.h"

static bool shares_an_address(const wb_site *site) {
  for (size_t i = 0; i < site->request_count; i++) {
    const wb_request *request = &site->requests[i].request;
    WB_EACH_LANE (lane, request->mask)
      WB_EACH_LANE (other, request->mask & (uint32_t)wb_low_bits(lane))
        if (request->address[lane] == request->address[other]) return true;
  }
  return false;
}

static const char *remark_on_site(wb_context *context, const wb_site *site) {
  if (!site->tally.conflicts) return NULL;
  if (site->op == WB_LOAD_CONSTANT)
    return "Constant memory takes a pass for each different address in a warp, wherever it lies, "
           "so no layout helps. Copy the table to shared memory, or keep it in global memory and "
           "read it with __ldg.";
  if (site->doubt && !site->tally.conflicts_min)
    return wb_format(context,
                     "The access on line %u depends on %s, so its figures are the worst case, and "
                     "no layout can be judged on addresses that are unknown. Give the values with "
                     "--arg.",
                     site->location.line, site->doubt);
  bool merges = site->op < WB_ATOMIC || site->op == WB_ATOMIC_INC1;
  if (merges || !shares_an_address(site)) return NULL;
  if (wb_op_kind(site->op) != WB_SHARED_ATOMIC)
    return "Several lanes copy to one address, and take turns in any layout. Let one of them copy.";
  return "Several lanes make an atomic on one word, and take turns in any layout. Combine their "
         "values first (__reduce_add_sync, __match_any_sync), or give lanes copies of their own "
         "and sum those afterwards.";
}

const char *wb_remark_on(wb_context *context, const wb_subject *subject) {
  if (subject->choices.count && !subject->choices.items[0].after.conflicts) return NULL;
  uint32_t widest = 0, narrowest = UINT32_MAX;
  WB_EACH (i, subject->usages)
    WB_EACH (j, subject->usages.items[i].sites) {
      const wb_site *site = subject->usages.items[i].sites.items[j];
      const char *remark = remark_on_site(context, site);
      if (remark) return remark;
      widest = WB_MAX(widest, site->width);
      if (site->tally.conflicts) narrowest = WB_MIN(narrowest, site->width);
    }
  if (widest > 4 && narrowest < widest)
    return wb_format(context,
                     "The %u-byte accesses keep their bytes together, which leaves the %u-byte "
                     "ones too few banks. Use one width for both, or change which lane takes which "
                     "element.",
                     widest, narrowest);
  return "No layout that was tried suits all the accesses at once. Change which lane takes which "
         "element, so that neighbouring lanes use neighbouring words.";
}
