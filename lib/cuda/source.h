/* A CUDA source as a module: source.c finds its kernels, launch.c the launches that it states, and
 * kernel.c builds one. */
#ifndef WB_CUDA_SOURCE_H
#define WB_CUDA_SOURCE_H

#include "cuda/preprocess.h"
#include "ir/module.h"

typedef struct wb_cuda_module {
  wb_module module;
  wb_unit unit;
  wb_context *context;
  const wb_file *file;
  wb_declarations kernels; /* as in module.kernels; NULL for a fragment */
  wb_names by_name;        /* each kernel's entry, by its name and by its declaration's address */
} wb_cuda_module;

/* False if the declaration is no entry, as a prototype is not. */
bool wb_kernel_index(const wb_cuda_module *source, const wb_declaration *kernel, uint32_t *entry);
wb_function *wb_build_kernel(wb_module *module, wb_context *context, const char *kernel);
void wb_read_launch_comment(wb_cuda_module *source, const wb_position *comment);
/* Adds each <<<...>>> of a host function, or of the top level if `function` is NULL. */
void wb_find_launches(wb_cuda_module *source, const wb_declaration *function);
bool wb_has_launch(const wb_token *token, const wb_token *end);

#endif
