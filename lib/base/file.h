/* Source text, from disk or from the caller. */
#ifndef WB_BASE_FILE_H
#define WB_BASE_FILE_H

#include "base/context.h"

enum { WB_MAX_FILE_BYTES = 64 << 20 };

/* Copies the text, less any byte-order mark. Refuses UTF-16, binary data and too much. */
const wb_file *wb_file_from_text(wb_context *context, const char *name, const char *text,
                                 size_t length);
/* The same from disk. NULL, with errno set, if the file cannot be opened or read. */
const wb_file *wb_file_read(wb_context *context, const char *path);

#endif
