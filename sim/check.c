#include "pattern.h"
#include "verify.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>

enum { MOST_BASELINE_BYTES = 64 << 20 };

typedef wb_status reporter(const wb_result *, const wb_report *);

static void refuse_to_overwrite_input(const command *command, option_id id) {
  const char *path = option_value(command, id);
  struct stat output, input;
  for (size_t i = 0; path && !stat(path, &output) && i < command->operand_count; i++)
    if (!stat(command->operands[i], &input) && input.st_ino && input.st_ino == output.st_ino &&
        input.st_dev == output.st_dev)
      fail("%s would overwrite %s, which is being checked", option_table[id].name,
           command->operands[i]);
}

static void save(command *command, option_id id, reporter *write, const wb_result *result,
                 const wb_gate *gate) {
  const char *path = option_value(command, id);
  if (!path) return;
  output_file file;
  wb_report report = report_to_output();
  report.gate = gate;
  if (!strcmp(path, "-")) {
    require_written(write(result, &report));
    return;
  }
  if (!begin_output_file(command, path, &file)) fail("cannot write %s: %s", path, strerror(errno));
  report.user = file.stream;
  wb_status status = write(result, &report);
  if (!end_output_file(&file, !status) || status)
    fail("cannot write %s: %s", path, strerror(errno));
}

static bool accept_own_baseline(void *result, const char *text, size_t length) {
  return !wb_result_accept(result, "", text, length, NULL, NULL);
}

static void apply_baseline(command *command, wb_result *result, const wb_gate *gate) {
  const char *path = option_value(command, OPTION_BASELINE);
  size_t length;
  wb_error error;
  if (option_value(command, OPTION_SAVE_BASELINE)) {
    save(command, OPTION_SAVE_BASELINE, wb_report_baseline, result, gate);
    require_written(wb_report_baseline(
        result, &(wb_report){.write = accept_own_baseline, .user = result, .gate = gate}));
  } else if (path) {
    const char *text = read_input(command, path, MOST_BASELINE_BYTES, &length);
    if (wb_result_accept(result, path, text, length, NULL, &error)) fail_with(&error);
  }
}

static bool takes_standard_output(const command *command, option_id id) {
  const char *path = option_value(command, id);
  return path && !strcmp(path, "-");
}

static exit_status judge(command *command, wb_result *result) {
  wb_gate gate = chosen_gate(command);
  apply_baseline(command, result, &gate);
  save(command, OPTION_SARIF, wb_report_sarif, result, &gate);
  if (!takes_standard_output(command, OPTION_SARIF) &&
      !takes_standard_output(command, OPTION_SAVE_BASELINE))
    require_written(report_result(command, result, &gate, wb_report_check));
  return status_of_verdict(wb_result_check(result, &gate));
}

static exit_status run_check(command *command) {
  if (option_value(command, OPTION_BASELINE) && option_value(command, OPTION_SAVE_BASELINE))
    fail("give --baseline or --save-baseline, not both");
  refuse_to_overwrite_input(command, OPTION_SARIF);
  refuse_to_overwrite_input(command, OPTION_SAVE_BASELINE);
  size_t count = command->operand_count ? command->operand_count : 1;
  wb_result **parts = allocate(command, count, sizeof(wb_result *)), *whole;
  for (size_t i = 0; i < count; i++) {
    if (command->operand_count) command->operand = command->operands[i];
    parts[i] = analyze_pattern(command);
  }
  wb_error error;
  if (wb_result_join(parts, count, NULL, &whole, &error)) fail_with(&error);
  exit_status status = judge(command, whole);
  wb_result_free(whole);
  while (count) wb_result_free(parts[--count]);
  return status;
}

const verb check_verb = {
    .name = "check",
    .operand_name = "PATTERN...",
    .groups = GROUPS_OF_A_PATTERN | GROUP_GATE | GROUP_CHECK,
    .summary = "the same as a gate: fails if any access has conflicts",
    .details =
        "Warns of each access with more ways than allowed. Exits 1 if even the best case fails,\n"
        "0 if the worst case passes, and otherwise 3, as it does if something was left out or\n"
        "there was no request. A comment `// warpbank: allow 2` allows an access 2 ways.",
    .run = run_check};
