#include "pattern.h"

static exit_status run_check(command *command) {
  wb_gate gate = chosen_gate(command);
  wb_result *result = analyze_pattern(command);
  wb_verdict verdict = wb_result_check(result, &gate);
  wb_status written = report_result(command, result, &gate, wb_report_check);
  wb_result_free(result);
  require_written(written);
  return status_of_verdict(verdict);
}

const verb check_verb = {
    .name = "check",
    .operand_name = "PATTERN",
    .groups = GROUPS_OF_A_PATTERN | GROUP_GATE,
    .summary = "the same as a gate: fails if any access has conflicts",
    .details =
        "Warns of each access with more ways than allowed. Exits 1 if even the best case fails,\n"
        "0 if the worst case passes, and otherwise 3, as it does if something was left out or\n"
        "there was no request.",
    .run = run_check};
