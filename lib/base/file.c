#include "base/file.h"

#include "base/text.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

static void refuse_binary(wb_context *context, const wb_file *file) {
  const char *text = file->text, *nul = memchr(text, 0, file->length);
  wb_position at = {file, 1, 1, 0, 0};
  bool marked = !strncmp(text, "\xff\xfe", 2) || !strncmp(text, "\xfe\xff", 2);
  if (marked || (nul && nul - text < 2 && file->length > 3 && !nul[2]))
    wb_fail(context, WB_BAD_INPUT, &at, "the text is UTF-16 or UTF-32: save it as UTF-8");
  if (!nul) return;
  for (; text + at.offset < nul; at.offset++) {
    at.line += text[at.offset] == '\n';
    at.column = text[at.offset] == '\n' ? 1 : at.column + 1;
  }
  wb_fail(context, WB_BAD_INPUT, &at, "a NUL byte: this is not source text");
}

static const wb_file *adopt(wb_context *context, const char *name, const char *text,
                            size_t length) {
  if (length > WB_MAX_FILE_BYTES)
    wb_fail(context, WB_LIMIT, NULL, "%s is larger than the limit of %d MiB", name,
            WB_MAX_FILE_BYTES >> 20);
  size_t mark = strncmp(text, "\xef\xbb\xbf", 3) ? 0 : 3;
  wb_file *file = WB_NEW(context, wb_file, 1);
  *file = (wb_file){wb_copy_string(context, name), text + mark, (uint32_t)(length - mark)};
  refuse_binary(context, file);
  return file;
}

const wb_file *wb_file_from_text(wb_context *context, const char *name, const char *text,
                                 size_t length) {
  bool fits = length <= WB_MAX_FILE_BYTES;
  return adopt(context, name, fits ? wb_copy_text(context, text, length) : text, length);
}

typedef struct reading {
  FILE *stream;
  wb_text text;
} reading;

static void read_all(void *argument) {
  reading *job = argument;
  char piece[16 << 10];
  size_t got;
  do {
    got = fread(piece, 1, sizeof piece, job->stream);
    wb_text_append(&job->text, piece, got);
  } while (got == sizeof piece && job->text.length <= WB_MAX_FILE_BYTES);
}

const wb_file *wb_file_read(wb_context *context, const char *path) {
  reading job = {fopen(path, "rb"), {.context = context}};
  if (!job.stream) return NULL;
  wb_status status = wb_try(context, read_all, &job);
  bool failed = ferror(job.stream);
  int reason = errno;
  (void)fclose(job.stream);
  if (status) wb_rethrow(context, status);
  errno = reason;
  return failed ? NULL : adopt(context, path, job.text.chars, job.text.length);
}
