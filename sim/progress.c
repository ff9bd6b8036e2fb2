/* A percentage on the terminal, once the work has taken long enough to wonder about. */
#define _POSIX_C_SOURCE 200809L
#include "pattern.h"

#include <time.h>
#include <unistd.h>

typedef struct progress {
  clock_t next;
  bool shown;
} progress;

static bool show_progress(void *user, double done) {
  progress *state = user;
  clock_t now = clock();
  if (now < state->next) return true;
  *state = (progress){now + CLOCKS_PER_SEC / 10, true};
  fprintf(stderr, "\ranalysing: %3.0f%%", 100 * done);
  return true;
}

void start_progress(command *command, wb_options *options) {
  if (!isatty(STDERR_FILENO)) return;
  progress *state = allocate(command, 1, sizeof *state);
  state->next = clock() + CLOCKS_PER_SEC / 2;
  options->progress = show_progress;
  options->user = state;
}

void end_progress(const wb_options *options) {
  const progress *state = options->user;
  if (state && state->shown) fprintf(stderr, "\r%*s\r", (int)sizeof "analysing: 100%", "");
}
