#include "base/text.h"

#include <stdio.h>
#include <string.h>

char *wb_copy_text(wb_context *context, const char *text, size_t length) {
  char *copy = wb_allocate_raw(context, length + 1, 1);
  if (length) memcpy(copy, text, length);
  copy[length] = '\0';
  return copy;
}

char *wb_copy_string(wb_context *context, const char *string) {
  return string ? wb_copy_text(context, string, strlen(string)) : NULL;
}

static char *extend(wb_text *text, size_t length) {
  if (text->length + length >= text->capacity) {
    size_t capacity = 2 * text->length + length + 1;
    char *chars = wb_allocate_raw(text->context, capacity, 1);
    if (text->length) memcpy(chars, text->chars, text->length);
    text->chars = chars;
    text->capacity = capacity;
  }
  text->length += length;
  text->chars[text->length] = '\0';
  return text->chars + text->length - length;
}

void wb_text_append(wb_text *text, const char *chars, size_t length) {
  char *end = extend(text, length);
  if (length) memcpy(end, chars, length);
}

static WB_PRINTF(2, 0) void append_formatted(wb_text *text, const char *format, va_list arguments) {
  va_list again;
  va_copy(again, arguments);
  int measured = vsnprintf(NULL, 0, format, again);
  va_end(again);
  size_t length = measured < 0 ? 0 : (size_t)measured;
  (void)vsnprintf(extend(text, length), length + 1, format, arguments);
}

void wb_text_printf(wb_text *text, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  append_formatted(text, format, arguments);
  va_end(arguments);
}

char *wb_format(wb_context *context, const char *format, ...) {
  wb_text text = {.context = context};
  va_list arguments;
  va_start(arguments, format);
  append_formatted(&text, format, arguments);
  va_end(arguments);
  return text.chars;
}
