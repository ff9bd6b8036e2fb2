#include "base/error.h"

#include <stdio.h>

static bool ends_line(char c) { return c == '\n' || c == '\r'; }
static bool continues_character(char c) { return ((unsigned char)c & 0xc0) == 0x80; }

static void copy_excerpt(wb_error *error, const wb_file *file, uint32_t offset) {
  const uint32_t room = sizeof error->excerpt - 1;
  uint32_t first = offset, end = offset;
  while (first && !ends_line(file->text[first - 1]) && offset - first < room * 2 / 3) first--;
  while (first < offset && continues_character(file->text[first])) first++;
  while (end < file->length && !ends_line(file->text[end]) && end - first < room) end++;
  while (end > offset && end < file->length && continues_character(file->text[end])) end--;
  /* Tabs would misplace the caret, and other controls could drive a terminal. */
  for (uint32_t i = first; i < end; i++)
    error->excerpt[i - first] = (char)((unsigned char)file->text[i] < ' ' ? ' ' : file->text[i]);
  error->caret = offset - first;
}

wb_status wb_error_vset(wb_error *error, wb_status status, const wb_position *at,
                        const char *format, va_list arguments) {
  if (!error) return status;
  /* Built aside, since the arguments may quote the error that this one replaces. */
  wb_error fresh = {.status = status};
  (void)vsnprintf(fresh.message, sizeof fresh.message, format, arguments);
  if (at && at->file) {
    (void)snprintf(fresh.file, sizeof fresh.file, "%s", at->file->name);
    fresh.line = at->line;
    fresh.column = at->column;
    if (at->file->text && at->offset <= at->file->length)
      copy_excerpt(&fresh, at->file, at->offset);
  }
  *error = fresh;
  return status;
}

wb_status wb_error_set(wb_error *error, wb_status status, const wb_position *at, const char *format,
                       ...) {
  va_list arguments;
  va_start(arguments, format);
  wb_error_vset(error, status, at, format, arguments);
  va_end(arguments);
  return status;
}
