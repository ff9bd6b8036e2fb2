/* The search for one array's layouts. */
#ifndef WB_ADVICE_SEARCH_H
#define WB_ADVICE_SEARCH_H

#include "advice/layout.h"

typedef WB_LIST(wb_counted_request) wb_requests;
typedef WB_LIST(wb_layout) wb_layouts;

typedef struct wb_search {
  wb_context *context;
  const wb_arch *arch;
  wb_array array;        /* with `bytes` and `element_bytes` filled in */
  uint32_t width;        /* of the widest access */
  uint32_t widest_spare; /* in bytes: more only repeats the banks */
  wb_requests requests;  /* their addresses count from the array's start */
} wb_search;

/* search.c */

/* The fewest elements that must stay together. */
uint32_t wb_search_grain(const wb_search *search);
/* The best of each kind, if it has fewer conflicts than the array has now. */
wb_layouts wb_search_layouts(const wb_search *search);
/* Over all the requests. A NULL layout leaves them where they are. */
wb_array_cost wb_search_cost(const wb_search *search, const wb_layout *layout);
uint64_t wb_hash_request(const wb_request *request);

/* xor_map.c: the map that leaves the fewest pairs of lanes in one bank, among those that change
 * only the index's low `block` values. False if it finds none. */
bool wb_solve_xor_map(const wb_search *search, uint32_t block, wb_layout *layout);

#endif
