#define _POSIX_C_SOURCE 200809L
#include "command.h"

#include <fcntl.h>
#include <signal.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#ifndef BUILD_DIRECTORY /* the Makefile gives an absolute path */
#define BUILD_DIRECTORY "build"
#endif

/* $0 is the build directory and $1 the test's line. */
static const char prelude[] = "test -x \"$0/warpbank\" || exit 127; PATH=$0:$PATH; "
                              "SCRATCH=$(mktemp -d); trap 'rm -rf \"$SCRATCH\"' EXIT; eval \"$1\"";

static const char *take_contents(FILE *stream, char **buffer) {
  size_t size = (size_t)lseek(fileno(stream), 0, SEEK_END);
  free(*buffer);
  *buffer = calloc(size + 1, 1);
  ck_assert_int_eq(pread(fileno(stream), *buffer, size, 0), (ssize_t)size);
  fclose(stream);
  return *buffer;
}

static _Noreturn void become_shell(const char *line, FILE *out, FILE *err) {
  signal(SIGPIPE, SIG_DFL);
  dup2(open("/dev/null", O_RDONLY), STDIN_FILENO);
  dup2(fileno(out), STDOUT_FILENO);
  dup2(fileno(err), STDERR_FILENO);
  execl("/bin/sh", "sh", "-c", prelude, BUILD_DIRECTORY, line, (char *)NULL);
  _exit(127);
}

outcome run_shell(const char *format, ...) {
  static char *out_text, *err_text;
  char line[8192];
  va_list arguments;
  va_start(arguments, format);
  int length = vsnprintf(line, sizeof line, format, arguments);
  va_end(arguments);
  ck_assert_int_lt(length, (int)sizeof line);
  FILE *out = tmpfile(), *err = tmpfile();
  ck_assert(out && err);
  pid_t child = fork();
  if (!child) become_shell(line, out, err);
  int status;
  ck_assert_int_eq(waitpid(child, &status, 0), child);
  return (outcome){WIFEXITED(status) ? WEXITSTATUS(status) : -1, take_contents(out, &out_text),
                   take_contents(err, &err_text)};
}

typedef struct json_reader {
  const char *at;
  const char *found, *found_end;
} json_reader;

static bool accept(json_reader *reader, const char *token) {
  reader->at += strspn(reader->at, " \n");
  if (strncmp(reader->at, token, strlen(token))) return false;
  reader->at += strlen(token);
  return true;
}

static void expect(json_reader *reader, const char *token) {
  ck_assert_msg(accept(reader, token), "JSON: expected %s at: %.60s", token, reader->at);
}

static void read_rest_of_string(json_reader *reader) {
  for (; *reader->at != '"'; reader->at++) {
    if ((unsigned char)*reader->at < ' ') ck_abort_msg("JSON: a control character in a string");
    if (*reader->at == '\\' && !strchr("\"\\u", *++reader->at)) ck_abort_msg("JSON: a bad escape");
  }
  reader->at++;
}

/* What is left of the path inside this member, or NULL if it leads elsewhere. */
static const char *descend(const char *path, const char *key, size_t length) {
  if (!path || strcspn(path, ".") != length || strncmp(path, key, length)) return NULL;
  return path + length + (path[length] == '.');
}

static void read_value(json_reader *reader, const char *path);

static void read_members(json_reader *reader, const char *path) {
  if (accept(reader, "}")) return;
  do {
    expect(reader, "\"");
    const char *key = reader->at;
    read_rest_of_string(reader);
    const char *inner = descend(path, key, (size_t)(reader->at - key - 1));
    expect(reader, ":");
    read_value(reader, inner);
  } while (accept(reader, ","));
  expect(reader, "}");
}

static void read_items(json_reader *reader, const char *path) {
  if (accept(reader, "]")) return;
  int index = 0;
  do {
    char key[16];
    read_value(reader, descend(path, key, (size_t)snprintf(key, sizeof key, "%d", index++)));
  } while (accept(reader, ","));
  expect(reader, "]");
}

static void read_value(json_reader *reader, const char *path) {
  accept(reader, "");
  const char *start = reader->at;
  if (accept(reader, "{"))
    read_members(reader, path);
  else if (accept(reader, "["))
    read_items(reader, path);
  else if (accept(reader, "\""))
    read_rest_of_string(reader);
  else if (!accept(reader, "true") && !accept(reader, "false") && !accept(reader, "null"))
    reader->at += strspn(reader->at, "-0123456789.");
  if (reader->at == start) ck_abort_msg("JSON: expected a value at: %.60s", start);
  if (path && !*path) reader->found = start, reader->found_end = reader->at;
}

const char *json_at(const char *json, const char *path) {
  static char value[2048];
  json_reader reader = {.at = json};
  read_value(&reader, path);
  accept(&reader, "");
  ck_assert_msg(!*reader.at, "JSON: more after the value: %.60s", reader.at);
  if (!reader.found) return NULL;
  snprintf(value, sizeof value, "%.*s", (int)(reader.found_end - reader.found), reader.found);
  return value;
}
