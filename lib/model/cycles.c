/* Holding a cost's cycles against a measurement. */
#include "warpbank/model.h"

double wb_cycles_min(const wb_cost *cost) {
  return cost->wavefronts ? (double)cost->cycles * cost->wavefronts_min / cost->wavefronts : 0;
}

bool wb_cycles_agree(const wb_cost *cost, double measured) {
  const double relative = 0.04, absolute = 0.2 + 1e-9; /* a figure on the very edge is within */
  return measured >= wb_cycles_min(cost) * (1 - relative) - absolute &&
         measured <= cost->cycles * (1 + relative) + absolute;
}
