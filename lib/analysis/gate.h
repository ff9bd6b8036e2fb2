/* The limit on ways that a gate sets. */
#ifndef WB_ANALYSIS_GATE_H
#define WB_ANALYSIS_GATE_H

#include "warpbank/analysis.h"

static inline uint32_t wb_gate_limit(const wb_gate *gate) {
  return gate && gate->max_ways ? gate->max_ways : 1;
}

#endif
