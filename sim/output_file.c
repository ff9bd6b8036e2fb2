#define _POSIX_C_SOURCE 200809L
#include "verify.h"

#include <errno.h>
#include <sys/stat.h>
#include <unistd.h>

bool begin_output_file(command *command, const char *path, output_file *file) {
  struct stat about;
  bool in_place = !lstat(path, &about) && !S_ISREG(about.st_mode);
  char *draft = in_place ? NULL : format_text(command, "%s.%ld.part", path, (long)getpid());
  *file = (output_file){path, draft, draft ? fopen(draft, "wbx") : fopen(path, "wb")};
  return file->stream;
}

bool end_output_file(output_file *file, bool keep) {
  bool written = !ferror(file->stream);
  written &= !fclose(file->stream);
  if (!file->draft) return written;
  if (written && keep && !rename(file->draft, file->path)) return true;
  int cause = errno;
  remove(file->draft);
  errno = cause;
  return !keep;
}
