#include "pattern.h"

static exit_status run_check(command *command) {
  static const exit_status statuses[] = {
      [WB_PASS] = STATUS_DONE, [WB_FAIL] = STATUS_FAILED, [WB_UNDECIDED] = STATUS_UNDECIDED};
  wb_gate gate = {.max_ways = (uint32_t)option_number(command, OPTION_MAX_WAYS, 1, UINT32_MAX)};
  gate.allow_unmodelled =
      option_values(command, OPTION_ALLOW_UNMODELLED, &gate.allow_unmodelled_count);
  wb_result *result = analyze_pattern(command);
  wb_verdict verdict = wb_result_check(result, &gate);
  wb_status written = report_result(command, result, &gate, wb_report_check);
  wb_result_free(result);
  require_written(written);
  return statuses[verdict];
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
