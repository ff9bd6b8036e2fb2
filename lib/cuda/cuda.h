/* The CUDA front end. */
#ifndef WB_CUDA_CUDA_H
#define WB_CUDA_CUDA_H

#include "ir/module.h"
#include "warpbank/builder.h"

/* A one-line kernel with a site for each access, in order, and an int for each parameter. The
 * accesses' `width` and `element` are already filled in. */
wb_function *wb_cuda_pattern(wb_context *context, const wb_access *accesses, size_t access_count,
                             const char *const *parameters, size_t parameter_count);

/* Preprocesses `file` for a generation (`capability` is 90 for sm_90) and finds its kernels. */
wb_module *wb_cuda_open(wb_context *context, const wb_file *file, const wb_source *source,
                        uint32_t capability);

#endif
