/* From a source to launches that are ready to run. */
#ifndef WB_ANALYSIS_PREPARE_H
#define WB_ANALYSIS_PREPARE_H

#include "analysis/launch.h"

typedef struct wb_prepared {
  wb_context *context; /* all of this lasts until the visit returns */
  const wb_program *program;
  wb_run run;
  const wb_position *position; /* of the kernel */
  bool lacks_grid;             /* none was given, and it may matter */
} wb_prepared;

/* Visits each launch that the options select, and returns the generation. `skipped` is in `home`.
 */
const wb_arch *wb_prepare_launches(wb_context *home, wb_context *scratch, const wb_source *source,
                                   const wb_options *options,
                                   void (*visit)(void *user, const wb_prepared *launch), void *user,
                                   wb_notes *skipped);

#endif
