/* Counting passes in ISO C, for any rule. The vector paths leave to it what they cannot do. */
#ifndef WB_MODEL_PORTABLE_H
#define WB_MODEL_PORTABLE_H

#include "model/rule.h"

typedef struct wb_pass_range {
  uint32_t best, worst;
} wb_pass_range;

/* The passes that `lanes` take as one group. */
wb_pass_range wb_group_passes(const wb_rule *rule, const uint32_t *address, uint32_t lanes);

/* Whether each of `lanes` has the address of lane ^ `distance`, if that is one of them. */
bool wb_lanes_pair_at(const uint32_t *address, uint32_t lanes, uint32_t distance);
/* Whether the lane-pair rule doubles the groups. */
bool wb_groups_double(const wb_rule *rule, const uint32_t *address, uint32_t lanes);

/* The lanes that are misaligned or outside the memory. */
uint32_t wb_bad_lanes(const wb_rule *rule, const wb_request *request);

/* False, with the cost marked invalid, for a bad request. */
bool wb_portable_cost(const wb_rule *rule, const wb_request *request, wb_cost *cost);

/* Each group of `size` lanes, as a mask. */
#define WB_EACH_GROUP(group, size)                                                                 \
  for (uint32_t group = (uint32_t)wb_low_bits(size); group;                                        \
       (group) = (uint32_t)((uint64_t)(group) << (size)))

#endif
