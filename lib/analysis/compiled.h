/* CUDA source whose code comes from a compiler's PTX. */
#ifndef WB_ANALYSIS_COMPILED_H
#define WB_ANALYSIS_COMPILED_H

#include "ir/module.h"

/* Calls `source->compile`, and reads the PTX that it returns. Launches and the names of parameters
 * still come from `file`. `kernel` is the one that the user named, or NULL. */
wb_module *wb_open_compiled(wb_context *context, const wb_file *file, const wb_source *source,
                            uint32_t capability, const char *kernel);

#endif
