/* Prediction beside measurement. */
#include "gpu/device.h"

static void leave_unverified(wb_gpu_comparison *comparison, const char *obstacle, uint64_t times) {
  comparison->unverified += times;
  if (!comparison->obstacle) comparison->obstacle = obstacle;
}

bool wb_gpu_compare(wb_gpu_comparison *comparison, const wb_cost *cost, const wb_gpu_timing *timing,
                    uint64_t times) {
  if (timing->obstacle || cost->invalid) {
    leave_unverified(comparison, cost->invalid ? "the model has no cost for it" : timing->obstacle,
                     times);
    return false;
  }
  if (timing->unsteady) {
    comparison->unsteady += times;
    return false;
  }
  bool agrees = wb_cycles_agree(cost, timing->cycles);
  *(agrees ? &comparison->agreed : &comparison->differed) += times;
  comparison->predicted_min += wb_cycles_min(cost) * (double)times;
  comparison->predicted += cost->cycles * (double)times;
  comparison->measured += timing->cycles * (double)times;
  return !agrees;
}

wb_verdict wb_gpu_verdict(const wb_gpu_comparison *comparison) {
  if (comparison->differed) return WB_FAIL;
  return comparison->unsteady || !comparison->agreed ? WB_UNDECIDED : WB_PASS;
}

static wb_status time_site(wb_gpu *gpu, const wb_site *site, wb_gpu_timing *timings,
                           wb_error *error) {
  size_t count = site->request_count;
  if (!count) return WB_OK;
  wb_request *requests = wb_gpu_allocate(gpu, count, sizeof *requests);
  if (!requests) return wb_driver_report(&gpu->driver, error);
  for (size_t i = 0; i < count; i++) requests[i] = site->requests[i].request;
  wb_status status = wb_gpu_time(gpu, requests, count, timings, error);
  wb_gpu_release(gpu, requests, count, sizeof *requests);
  return status;
}

wb_status wb_gpu_verify_site(wb_gpu *gpu, const wb_arch *arch, const wb_site *site,
                             wb_gpu_timing *timings, wb_gpu_comparison *comparison,
                             wb_error *error) {
  wb_status status = time_site(gpu, site, timings, error);
  if (status) return status;
  uint64_t known = 0;
  for (size_t i = 0; i < site->request_count; i++) {
    wb_cost cost;
    wb_cost_one(arch, &site->requests[i].request, &cost);
    wb_gpu_compare(comparison, &cost, &timings[i], site->requests[i].times);
    known += site->requests[i].times;
  }
  uint64_t made = site->tally.unbounded ? site->tally.requests_min : site->tally.requests;
  if (site->tally.unbounded && !made && !known) made = 1;
  if (made > known) leave_unverified(comparison, "its addresses are not known", made - known);
  return WB_OK;
}
