/* The kernel that times one operation at one width, as PTX. */
#ifndef WB_GPU_KERNEL_H
#define WB_GPU_KERNEL_H

#include "warpbank.h"

#define WB_KERNEL_NAME "time_requests"

/* Each of a block's warps makes a request WB_REPEATS times in the short span, and twice as often
 * in the long one. */
enum { WB_KERNEL_WARPS = 32, WB_REPEATS = 128, WB_KERNEL_BYTES = 8192 };

/* What the kernel writes for each request: clock cycles, and a word that keeps the loads alive. */
typedef struct wb_spans {
  uint32_t warm_up, once, twice, sink;
} wb_spans;

/* Why an operation has no kernel, or NULL. */
const char *wb_kernel_obstacle(wb_op op, uint32_t width);
/* The lanes that a matrix instruction takes addresses from; 0 for any other. */
uint32_t wb_matrix_lanes(wb_op op);

/* The kernel takes (const wb_request *, wb_spans *, uint32_t count, uint32_t zero). */
void wb_kernel_write(uint32_t capability, wb_op op, uint32_t width, char text[WB_KERNEL_BYTES]);

#endif
