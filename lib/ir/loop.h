/* What can be told of a loop before it runs. The function must have been rebuilt. */
#ifndef WB_IR_LOOP_H
#define WB_IR_LOOP_H

#include "ir/ir.h"

/* Whether a block of the loop has an edge out of it. */
bool wb_ir_exits_loop(const wb_function *function, uint32_t header, uint32_t index);
bool wb_ir_runs_every_trip(const wb_function *function, uint32_t header, uint32_t block);
/* Whether the header leaves the loop before it touches memory, as a `for` does. */
bool wb_ir_tests_first(const wb_function *function, uint32_t header);
/* Whether a value follows from the header's phis and values made before the loop, by a few pure
 * steps that cannot fail, and the same is true of those phis' next values. */
bool wb_ir_is_foreseeable(const wb_function *function, uint32_t header, wb_value value);
/* Whether those phis each go up or down by a constant. */
bool wb_ir_steps_evenly(const wb_function *function, uint32_t header, wb_value value);
/* How often the header runs until the exit at block `index` is taken, if constants decide that and
 * it is at most `most`; else 0. */
uint32_t wb_ir_visits_until(const wb_function *function, uint32_t header, uint32_t index,
                            uint32_t most);

#endif
