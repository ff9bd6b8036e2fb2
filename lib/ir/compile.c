/* The order of the passes. */
#include "ir/graph.h"
#include "ir/passes.h"

/* What is still in memory after this many rounds is followed there by the engine. */
enum { MOST_ROUNDS = 12 };

/* Promoting a pointer variable frees what it pointed at, so this goes round. */
static void promote_all(wb_function *function) {
  for (int round = 0; round < MOST_ROUNDS; round++) {
    bool promoted = wb_ir_promote(function);
    if (round && !promoted) return;
    wb_ir_rebuild(function, &(wb_rebuild_options){0});
    wb_ir_sweep(function);
  }
}

void wb_ir_compile(wb_function *function, const wb_compile_options *options) {
  (void)options;
  wb_ir_order(function);
  promote_all(function);
  wb_ir_resolve(function);
  wb_ir_require_declared(function);
  wb_ir_lay_out(function);
  wb_ir_rebuild(function, &(wb_rebuild_options){0});
}
