/* The PTX front end. */
#ifndef WB_PTX_PTX_H
#define WB_PTX_PTX_H

#include "ir/module.h"

/* Finds the kernels of `file` and the launches that it states. A body is read when it is built. */
wb_module *wb_ptx_open(wb_context *context, const wb_file *file);

#endif
