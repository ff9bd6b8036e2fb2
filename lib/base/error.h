/* Source positions, and filling in a wb_error. */
#ifndef WB_BASE_ERROR_H
#define WB_BASE_ERROR_H

#include "warpbank/status.h"

#include <stdarg.h>

#if defined(__MINGW32__) && !defined(__clang__) /* where "printf" means Microsoft's, with no %zu   \
                                                 */
#define WB_PRINTF(text, first) __attribute__((format(gnu_printf, text, first)))
#elif defined(__GNUC__)
#define WB_PRINTF(text, first) __attribute__((format(printf, text, first)))
#else
#define WB_PRINTF(text, first)
#endif

typedef struct wb_file {
  const char *name;
  const char *text; /* ends in a NUL; NULL for a file known only by name, as from PTX's .loc */
  uint32_t length;
} wb_file;

typedef struct wb_position {
  const wb_file *file;     /* NULL: no position */
  uint32_t line, column;   /* from 1 */
  uint32_t offset, length; /* the span in the file's text */
} wb_position;

/* Both return `status`. `error` and `at` may be NULL. */
wb_status wb_error_set(wb_error *error, wb_status status, const wb_position *at, const char *format,
                       ...) WB_PRINTF(4, 5);
wb_status wb_error_vset(wb_error *error, wb_status status, const wb_position *at,
                        const char *format, va_list arguments) WB_PRINTF(4, 0);

#endif
