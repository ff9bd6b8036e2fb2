#include "base/cpu.h"
#include "model/portable.h"

wb_path wb_path_best(void) { return (wb_path)wb_cpu_level(); }
const char *wb_path_name(wb_path path) {
  return path == WB_PATH_AVX512 ? "avx512" : path == WB_PATH_AVX2 ? "avx2" : "portable";
}

wb_status wb_cost_one(const wb_arch *arch, const wb_request *request, wb_cost *cost) {
  wb_rule rule;
  *cost = (wb_cost){.invalid = true};
  bool valid = arch && !wb_arch_fault(arch) &&
               wb_rule_find(arch, request->op, request->width, &rule) &&
               wb_portable_cost(&rule, request, cost);
  return valid ? WB_OK : WB_BAD_REQUEST;
}

wb_status wb_cost_many(const wb_arch *arch, const wb_request *requests, size_t count,
                       wb_cost *costs) {
  wb_status status = WB_OK;
  for (size_t i = 0; i < count; i++)
    if (wb_cost_one(arch, &requests[i], &costs[i])) status = WB_BAD_REQUEST;
  return status;
}

wb_status wb_cost_on_path(wb_path path, const wb_arch *arch, const wb_request *requests,
                          size_t count, wb_cost *costs) {
  return path > wb_path_best() ? WB_UNSUPPORTED : wb_cost_many(arch, requests, count, costs);
}
