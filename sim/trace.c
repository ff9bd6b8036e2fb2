/* Costs a trace a batch at a time, so that its length does not matter. */
#include "command.h"

#include <inttypes.h>

enum { BATCH = 512, LONGEST_LINE = 3 * sizeof "65535" };

typedef struct batch {
  wb_request requests[BATCH];
  wb_trace_line lines[BATCH];
  wb_cost costs[BATCH];
  size_t count;
} batch;

typedef struct replay {
  const char *name;
  bool json, compare;
  wb_result result; /* the generation, and for JSON the totals */
  uint64_t lines, compared, differences;
} replay;

static char *put_number(char *at, unsigned number, char after) {
  char digits[8];
  int count = 0;
  do digits[count++] = (char)('0' + number % 10);
  while (number /= 10);
  while (count) *at++ = digits[--count];
  *at++ = after;
  return at;
}

static void print_costs(const batch *batch) {
  char text[BATCH * LONGEST_LINE], *end = text;
  for (const wb_cost *cost = batch->costs; cost < batch->costs + batch->count; cost++) {
    end = put_number(end, cost->wavefronts, ' ');
    end = put_number(end, cost->conflicts, ' ');
    end = put_number(end, cost->cycles, '\n');
  }
  if (end > text) fwrite(text, 1, (size_t)(end - text), stdout);
}

/* A negative figure was not measured. */
static bool allows(double least, double most, double figure) {
  return figure < 0 || (figure >= least && figure <= most);
}

static bool agrees(const wb_cost *cost, const wb_trace_figures *figures) {
  return allows(cost->wavefronts_min, cost->wavefronts, figures->wavefronts) &&
         allows(cost->conflicts_min, cost->conflicts, figures->conflicts) &&
         (figures->cycles < 0 || wb_cycles_agree(cost, figures->cycles));
}

static void print_difference(const wb_trace_line *line, const wb_cost *cost) {
  printf("line %" PRIu64 ": the model gives %d %d %d, the trace", line->number, cost->wavefronts,
         cost->conflicts, cost->cycles);
  const double figures[] = {line->figures.wavefronts, line->figures.conflicts,
                            line->figures.cycles};
  for (size_t i = 0; i < COUNT_OF(figures); i++)
    figures[i] < 0 ? printf(" -") : printf(" %g", figures[i]);
  putchar('\n');
}

static void compare_line(replay *replay, const wb_trace_line *line, const wb_cost *cost) {
  const wb_trace_figures *figures = &line->figures;
  if (figures->wavefronts < 0 && figures->conflicts < 0 && figures->cycles < 0) return;
  bool agreed = agrees(cost, figures);
  replay->compared++;
  replay->differences += !agreed;
  if (replay->json)
    printf(", \"agrees\": %s", agreed ? "true" : "false");
  else if (!agreed)
    print_difference(line, cost);
}

static void begin_json_line(replay *replay, const batch *batch, size_t i) {
  const wb_cost *cost = &batch->costs[i];
  wb_result *result = &replay->result;
  wb_tally_request(&result->totals[wb_op_kind((wb_op)batch->requests[i].op)], cost);
  if (cost->evidence > result->evidence) result->evidence = (wb_evidence)cost->evidence;
  printf("%s\n {\"line\": %" PRIu64 ", \"wavefronts\": %d, \"wavefronts_min\": %d, "
         "\"conflicts\": %d, \"cycles\": %d, \"ways\": %d",
         replay->lines ? "," : "{\"costs\": [", batch->lines[i].number, cost->wavefronts,
         cost->wavefronts_min, cost->conflicts, cost->cycles, cost->ways);
}

static void report_batch(replay *replay, const batch *batch) {
  if (!replay->json && !replay->compare) print_costs(batch);
  for (size_t i = 0; i < batch->count; i++, replay->lines++) {
    if (replay->json) begin_json_line(replay, batch, i);
    if (replay->compare) compare_line(replay, &batch->lines[i], &batch->costs[i]);
    if (replay->json) putchar('}');
  }
}

/* Cuts the batch short at its first bad request, and explains that one. */
static wb_status cost_batch(const replay *replay, batch *batch, wb_error *error) {
  const wb_arch *arch = &replay->result.arch;
  if (!wb_cost_many(arch, batch->requests, batch->count, batch->costs)) return WB_OK;
  for (batch->count = 0; !batch->costs[batch->count].invalid;) batch->count++;
  wb_request_check(arch, &batch->requests[batch->count], error);
  snprintf(error->file, sizeof error->file, "%s", replay->name);
  error->line = (uint32_t)batch->lines[batch->count].number;
  return WB_BAD_REQUEST;
}

/* Stops early if the output fails, which main reports. */
static wb_status replay_stream(replay *replay, FILE *stream, batch *batch, wb_error *error) {
  wb_trace *trace;
  wb_status status = wb_trace_open(stream, replay->name, NULL, &trace, error);
  if (status) return status;
  while (!status && !ferror(stdout)) {
    status = wb_trace_read(trace, batch->requests, batch->lines, BATCH, &batch->count, error);
    if (status || !batch->count) break;
    status = cost_batch(replay, batch, error);
    report_batch(replay, batch);
  }
  wb_trace_close(trace);
  return status;
}

static void finish_json(const replay *replay) {
  printf("%s],\n ", replay->lines ? "" : "{\"costs\": [");
  if (replay->compare)
    printf("\"compared\": %" PRIu64 ", \"differences\": %" PRIu64 ", ", replay->compared,
           replay->differences);
  wb_report report = report_to_output();
  report.members_only = true;
  require_written(wb_report_json(&replay->result, &report));
  puts("}");
}

static void finish_comparison(const replay *replay) {
  if (!replay->compared) {
    puts("Undecided: no line ends in `# wavefronts conflicts cycles`.");
    return;
  }
  printf("%s: %" PRIu64 " of %" PRIu64 " requests agree with the model of %s",
         replay->differences ? "Failed" : "Passed", replay->compared - replay->differences,
         replay->compared, replay->result.arch.name);
  if (replay->lines > replay->compared)
    printf("; %" PRIu64 " more had no figures", replay->lines - replay->compared);
  puts(".");
}

static exit_status run_trace(command *command) {
  if (!command->operand) fail("`trace` needs a file, or - for standard input");
  replay replay = {input_name(command->operand), option_value(command, OPTION_JSON),
                   option_value(command, OPTION_COMPARE),
                   .result = {.arch = *chosen_arch(command, DEFAULT_ARCH)}};
  for (int kind = 0; kind < WB_KIND_COUNT; kind++) replay.result.totals[kind].exact = true;
  FILE *stream = open_input(command->operand);
  wb_error error;
  wb_status status = replay_stream(&replay, stream, allocate(command, 1, sizeof(batch)), &error);
  close_input(stream, command->operand);
  if (status) fail_with(&error);
  if (replay.json)
    finish_json(&replay);
  else if (replay.compare)
    finish_comparison(&replay);
  if (replay.compare && !replay.compared) return STATUS_UNDECIDED;
  return replay.differences ? STATUS_FAILED : STATUS_DONE;
}

const verb trace_verb = {
    .name = "trace",
    .operand_name = "FILE",
    .groups = GROUP_TRACE | GROUP_COMMON,
    .summary = "the cost of each request in a list",
    .details =
        "Prints `wavefronts conflicts cycles` for each line of FILE (- for standard input). A "
        "line\n"
        "is `op width mask` and 32 byte addresses, with the mask in hexadecimal; # starts a\n"
        "comment. With --compare, exits 1 on a difference, and 3 if there was nothing to compare.",
    .run = run_trace};
