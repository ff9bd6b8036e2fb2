/* From the command line to a result, and from there to standard output. */
#include "pattern.h"

static void require_one_kind_of_pattern(const command *command, bool has_expression) {
  if (has_expression && command->operand)
    fail("give -e or a file, not both: is `%s` part of an expression that needs quotes?",
         command->operand);
  if (!has_expression && !command->operand)
    fail("`%s` needs a file, - for standard input, or -e INDEX", command->verb->name);
  unsigned given = has_expression ? GROUP_EXPRESSION : GROUP_SOURCE;
  for (size_t i = 0; i < command->setting_count; i++) {
    const option *option = &option_table[command->settings[i].id];
    if (option->groups & (GROUP_EXPRESSION | GROUP_SOURCE) && !(option->groups & given))
      fail("%s applies to %s", option->name,
           has_expression ? "a file, not to -e" : "-e, not to a file");
  }
}

static wb_status analyze_expressions(command *command, wb_options *options, wb_result **result,
                                     wb_error *error) {
  options->arch = chosen_arch(command, DEFAULT_ARCH);
  wb_pattern *pattern = compile_expressions(command);
  wb_status status = wb_pattern_analyze(pattern, options, NULL, result, error);
  wb_pattern_free(pattern);
  return status;
}

wb_result *analyze_described(command *command, wb_source *source, wb_options *options) {
  bool has_expression = option_value(command, OPTION_EXPRESSION);
  require_one_kind_of_pattern(command, has_expression);
  *options = (wb_options){.grid = option_shape(command, OPTION_GRID),
                          .block = option_shape(command, OPTION_BLOCK),
                          .keep_requests = command->verb->keeps_requests,
                          .work_limit = option_number(command, OPTION_WORK_LIMIT, 1, UINT64_MAX)};
  wb_result *result;
  wb_error error;
  if (!has_expression) *source = describe_source(command, options);
  start_progress(command, options);
  wb_status status = has_expression ? analyze_expressions(command, options, &result, &error)
                                    : analyze_via(command, source, options, &result, &error);
  end_progress(options);
  if (status) fail_with(&error);
  return result;
}

wb_result *analyze_pattern(command *command) {
  return analyze_described(command, &(wb_source){0}, &(wb_options){0});
}

/* The command again, less the options that a report gives for each launch. */
static void recall_command(command *command, wb_report *report) {
  const char **words = allocate(command, 2 * command->setting_count + 3, sizeof *words);
  size_t count = 0;
  words[count++] = command->program;
  words[count++] = command->verb->name;
  const char *path = command->operand;
  if (path) words[count++] = path[0] == '-' && path[1] ? format_text(command, "./%s", path) : path;
  for (size_t i = 0; i < command->setting_count; i++) {
    option_id id = command->settings[i].id;
    if (id == OPTION_KERNEL || id == OPTION_GRID || id == OPTION_BLOCK || id == OPTION_SMEM)
      continue;
    words[count++] = option_table[id].name;
    if (option_table[id].value_name) words[count++] = command->settings[i].value;
  }
  report->command = words;
  report->command_length = count;
}

wb_status report_result(command *command, const wb_result *result, const wb_gate *gate,
                        wb_status (*as_text)(const wb_result *, const wb_report *)) {
  wb_report report = report_to_output();
  report.gate = gate;
  const char *arch = option_value(command, OPTION_ARCH);
  report.card = arch ? wb_card_find(arch) : NULL;
  recall_command(command, &report);
  return (option_value(command, OPTION_JSON) ? wb_report_json : as_text)(result, &report);
}
