/* An object handed to the caller, together with the arena that holds all its parts. */
#ifndef WB_ANALYSIS_OWNER_H
#define WB_ANALYSIS_OWNER_H

#include "base/context.h"

/* Completes `object`, in `home`. What it allocates in `scratch` is freed at once. */
typedef void wb_filler(wb_context *home, wb_context *scratch, void *object, const void *argument);

/* Makes a zeroed object of `size` bytes and fills it. On failure `*object` is NULL. */
wb_status wb_owner_make(size_t size, wb_filler *fill, const void *argument,
                        const wb_allocator *allocator, void **object, wb_error *error);
void wb_owner_free(void *object);

#endif
