#include "pattern.h"

static exit_status run_analyze(command *command) {
  if (asks_for_sweep(command)) return run_sweep(command);
  wb_result *result = analyze_pattern(command);
  wb_status written = report_result(command, result, NULL, wb_report_text);
  wb_result_free(result);
  require_written(written);
  return STATUS_DONE;
}

const verb analyze_verb = {
    .name = "analyze",
    .operand_name = "PATTERN",
    .groups = GROUPS_OF_A_PATTERN | GROUP_SWEEP,
    .summary = "what each access costs, by source line and in total",
    .details = "Counts the requests, wavefronts and conflicts of each shared and constant access.\n"
               "What cannot be known is given as a range. Exits 0 whatever the counts are.",
    .run = run_analyze};
