/* PATTERN on the command line: expressions, or a file of CUDA or PTX. */
#ifndef SIM_PATTERN_H
#define SIM_PATTERN_H

#include "command.h"

/* pattern.c. The caller frees the result. */
wb_result *analyze_pattern(command *command);
/* The same, and gives what was analysed. For expressions, `source` is left as it is. */
wb_result *analyze_described(command *command, wb_source *source, wb_options *options);
wb_status try_pattern(command *command, wb_result **result, wb_error *error);
/* Checks that there is one kind of pattern, and reads the options that both kinds have. */
wb_options pattern_options(const command *command);
exit_status status_of_verdict(wb_verdict verdict);
/* Gives the report this command's words under a verb. `left_out` ends with OPTION_COUNT. */
void recall_command(command *command, const char *verb_name, const option_id *left_out,
                    wb_report *report);
/* Writes the result as JSON if --json was given, else with `as_text`. `gate` may be NULL. */
wb_status report_result(command *command, const wb_result *result, const wb_gate *gate,
                        wb_status (*as_text)(const wb_result *, const wb_report *));

/* expressions.c. The caller frees the pattern. */
wb_pattern *compile_expressions(command *command);
wb_pattern *compile_with_parameters(command *command, const char *const *names, size_t count);

/* sweep.c */
bool asks_for_sweep(const command *command);
exit_status run_sweep(command *command);

/* source.c. Fills in the options that only files have, and the generation. */
wb_source describe_source(command *command, wb_options *options);

/* via.c. As wb_analyze, but through a compiler if --via names one or the source needs one. */
wb_status analyze_via(command *command, const wb_source *source, const wb_options *options,
                      wb_result **result, wb_error *error);

/* For other calls than wb_analyze: gives the source the compiler that analyze_via would use. */
void choose_reader(command *command, wb_source *source, const wb_options *options);

/* compiler.c. The PTX of the source followed by `appendix`, or NULL once the reason is printed. */
const char *compile_to_ptx(command *command, const char *compiler, const wb_source *source,
                           const char *target, const char *appendix);
bool is_installed(command *command, const char *program);

/* types.c. A type is accessed in `parts` pieces of `width` bytes, as its alignment allows. */
bool find_type(const char *name, uint32_t *width, uint32_t *parts);

/* progress.c. Shows progress on standard error, if that is a terminal. */
void start_progress(command *command, wb_options *options);
void end_progress(const wb_options *options);

#endif
