/* Errors, memory, input and output. */
#include "command.h"

#include <errno.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

static bool write_to_stream(void *stream, const char *text, size_t length) {
  return fwrite(text, 1, length, stream) == length;
}

void print_error(const wb_error *error) {
  fflush(stdout);
  if (!*error->file) fputs("warpbank: ", stderr);
  wb_report_error(error, &(wb_report){.write = write_to_stream, .user = stderr});
}

_Noreturn void fail_with(const wb_error *error) {
  print_error(error);
  exit(STATUS_ERROR);
}

_Noreturn void fail(const char *format, ...) {
  wb_error error = {.status = WB_BAD_INPUT};
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(error.message, sizeof error.message, format, arguments);
  va_end(arguments);
  fail_with(&error);
}

struct allocation {
  struct allocation *next;
  max_align_t contents[];
};

void *allocate(command *command, size_t count, size_t size) {
  struct allocation *allocation = calloc(1, sizeof *allocation + count * size);
  if (!allocation) fail("out of memory");
  allocation->next = command->allocations;
  command->allocations = allocation;
  return allocation->contents;
}

static char *resize_latest(command *command, size_t size) {
  struct allocation *allocation = realloc(command->allocations, sizeof *allocation + size);
  if (!allocation) fail("out of memory");
  command->allocations = allocation;
  return (char *)allocation->contents;
}

void release_all(command *command) {
  while (command->allocations) {
    struct allocation *next = command->allocations->next;
    free(command->allocations);
    command->allocations = next;
  }
}

char *format_text(command *command, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  size_t size = (size_t)vsnprintf(NULL, 0, format, arguments) + 1;
  va_end(arguments);
  char *text = allocate(command, size, 1);
  va_start(arguments, format);
  vsnprintf(text, size, format, arguments);
  va_end(arguments);
  return text;
}

const char *input_name(const char *path) { return strcmp(path, "-") ? path : "<stdin>"; }

static _Noreturn void fail_to_read(const char *path) {
  fail("cannot read %s: %s", input_name(path), strerror(errno));
}

FILE *open_input(const char *path) {
  FILE *stream = strcmp(path, "-") ? fopen(path, "rb") : stdin;
  if (!stream) fail_to_read(path);
  return stream;
}

void close_input(FILE *stream, const char *path) {
  if (ferror(stream)) fail_to_read(path);
  if (stream != stdin) fclose(stream);
}

struct input {
  const char *path, *contents;
  size_t size;
  struct input *next;
};

static const char *read_whole(command *command, const char *path, size_t limit, size_t *size) {
  FILE *stream = open_input(path);
  char *contents = allocate(command, 0, 1);
  size_t capacity = 0;
  for (*size = 0; *size == capacity && *size <= limit;) {
    capacity = 2 * capacity + 4096 <= limit ? 2 * capacity + 4096 : limit + 1;
    contents = resize_latest(command, capacity);
    *size += fread(contents + *size, 1, capacity - *size, stream);
  }
  close_input(stream, path);
  if (*size > limit) fail("%s is larger than the limit of %zu MiB", input_name(path), limit >> 20);
  contents[*size] = '\0';
  return contents;
}

const char *read_input(command *command, const char *path, size_t limit, size_t *size) {
  struct input *input = command->inputs;
  while (input && strcmp(input->path, path)) input = input->next;
  if (!input) {
    input = allocate(command, 1, sizeof *input);
    *input = (struct input){.path = path, .next = command->inputs};
    input->contents = read_whole(command, path, limit, &input->size);
    command->inputs = input;
  }
  *size = input->size;
  return input->contents;
}

static _Noreturn void fail_to_write(void) { fail("cannot write the output: %s", strerror(errno)); }

void finish_output(void) {
  if (fflush(stdout) || ferror(stdout)) fail_to_write();
}

wb_report report_to_output(void) { return (wb_report){.write = write_to_stream, .user = stdout}; }

void require_written(wb_status status) {
  if (status == WB_IO) fail_to_write();
  if (status) fail("out of memory");
}
