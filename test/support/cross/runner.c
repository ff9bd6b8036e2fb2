/* Stands in for Check's library, behind Check's own header, where a cross build has none. Each test
 * runs in a child process as soon as it is added. */
#define _POSIX_C_SOURCE 200809L
#include "../suite.h"

#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

static int ran, failed;

void _ck_assert_failed(const char *file, int line, const char *expr, const char *msg, ...) {
  va_list arguments;
  va_start(arguments, msg);
  fprintf(stderr, "%s:%d: ", file, line);
  if (msg)
    vfprintf(stderr, msg, arguments); /* NOLINT(clang-analyzer-valist.Uninitialized) */
  else
    fputs(expr, stderr);
  va_end(arguments);
  fputc('\n', stderr);
  exit(1);
}

static bool passes(const TTest *test, int iteration, int exit_status) {
  enum { SECONDS = 300 };
  pid_t child = fork();
  if (!child) {
    alarm(SECONDS);
    test->fn(iteration);
    exit(0);
  }
  int status;
  return child > 0 && waitpid(child, &status, 0) == child && WIFEXITED(status) &&
         WEXITSTATUS(status) == exit_status;
}

void _tcase_add_test(TCase *tc, const TTest *ttest, int _signal, int allowed_exit_value, int start,
                     int end) {
  (void)tc;
  for (int i = start; i < end; i++, ran++)
    if (_signal || !passes(ttest, i, allowed_exit_value)) {
      fprintf(stderr, "%s failed in iteration %d\n", ttest->name, i);
      failed++;
    }
}

void _mark_point(const char *file, int line) { (void)file, (void)line; }

int main(void) {
  add_tests(NULL);
  printf("%d%%: Checks: %d, Failures: %d, Errors: 0\n", ran ? 100 * (ran - failed) / ran : 0, ran,
         failed);
  return failed || !ran;
}
