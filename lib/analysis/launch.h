/* Setting up one launch, and turning what the engine counted into a wb_launch. */
#ifndef WB_ANALYSIS_LAUNCH_H
#define WB_ANALYSIS_LAUNCH_H

#include "engine/engine.h"
#include "ir/module.h"

/* shape.c: `arch` and `options` may be NULL. Fails if the shape does not fit the generation. */
wb_run wb_run_of(wb_context *context, const wb_arch *arch, const wb_options *options, wb_dim3 grid,
                 wb_dim3 block, const wb_position *at);

/* arguments.c */
typedef struct wb_arguments {
  wb_binding *bindings;  /* by parameter */
  wb_contents *contents; /* by object; NULL if none is given */
  bool *has_contents;
} wb_arguments;

/* By its name or its position. */
bool wb_names_parameter(const wb_parameter *parameter, const char *name);
/* The options' arguments go over those of `stated`. Sets `used[i]` if the options' i-th fits. */
wb_arguments wb_bind_arguments(const wb_function *function, const wb_stated_launch *stated,
                               const wb_options *options, bool *used);

/* A pointer that is not given still points at memory of its own. Gives it that address, unless the
 * program looks at addresses themselves, as a test for null does. */
void wb_assume_pointers(const wb_program *program, wb_binding *bindings);

/* sites.c: these put everything that they return in `home`. */
typedef WB_LIST(wb_note) wb_notes;
wb_location wb_location_of(wb_context *home, const wb_position *position);
/* Sets the launch's shape, sites and totals, and adds to `notes` what the counts leave out. */
void wb_describe_launch(wb_context *home, wb_context *scratch, const wb_program *program,
                        const wb_run *run, const wb_site_count *counts, wb_launch *launch,
                        wb_notes *notes);
/* Sums the launches. */
void wb_finish_result(wb_context *home, wb_result *result, const wb_arch *arch);

/* gate.c: whether the launch has accesses that were not counted, and that the gate does not excuse.
 */
bool wb_leaves_something_out(const wb_launch *launch, const wb_gate *gate);

/* allow.c: the ways that a comment on an access's line, or alone above it, allows; else 0. */
uint32_t wb_allowed_ways(const wb_position *at);

/* cause.c: in words, and where. */
const char *wb_explain_cause(wb_context *home, const wb_program *program, wb_cause cause,
                             wb_location *location);

#endif
