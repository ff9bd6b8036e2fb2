/* Assertions on whole kernels, and proofs. */
#include "base/bits.h"
#include "report/assertion.h"
#include "report/figures.h"
#include "report/phrases.h"

#include <inttypes.h>

/* Counts the leading items that are set. Each is a string, or a struct that starts with one. */
#define LEADING(count, array)                                                                      \
  for ((count) = 0; (count) < WB_COUNT_OF(array) && *(const char *const *)&(array)[count];)        \
  (count)++

wb_status wb_subject_compile(const wb_subject *subject, wb_pattern **pattern, wb_error *error) {
  wb_access access = {subject->index,
                      subject->condition,
                      subject->op,
                      subject->width,
                      subject->element,
                      .loops = subject->loops,
                      .defines = subject->defines};
  const char *names[WB_COUNT_OF(subject->symbols)];
  size_t count;
  LEADING(access.loop_count, subject->loops);
  LEADING(access.define_count, subject->defines);
  LEADING(count, subject->symbols);
  for (size_t i = 0; i < count; i++) names[i] = subject->symbols[i].name;
  return wb_pattern_compile(&access, 1, names, count, NULL, pattern, error);
}

static wb_status prove(const wb_subject *subject, const wb_source *source,
                       const wb_options *options, wb_gate gate, wb_proof **proof, wb_error *error) {
  wb_conjecture conjecture = {.symbols = subject->symbols, .gate = gate};
  LEADING(conjecture.symbol_count, subject->symbols);
  if (!subject->index) return wb_prove(source, options, &conjecture, proof, error);
  wb_pattern *pattern;
  wb_status status = wb_subject_compile(subject, &pattern, error);
  if (!status) status = wb_pattern_prove(pattern, options, &conjecture, proof, error);
  wb_pattern_free(pattern);
  return status;
}

static void compose_miscount(wb_page *page) {
  wb_tally sum = wb_sum_tallies(page->result->totals, WB_KIND_COUNT);
  WB_LINE(page, "expected exactly %s on %s, but it costs %s%s",
          wb_phrase_count(page, *(const uint64_t *)page->subject, "wavefront"),
          page->result->arch.name, wb_phrase_wavefronts(page, &sum),
          wb_survey_result(page->result, 1).omissions ? ", and something was left out" : "");
}

static bool result_holds(const wb_result *result, wb_claim claim, uint64_t figure,
                         const wb_report *report) {
  wb_tally sum = wb_sum_tallies(result->totals, WB_KIND_COUNT);
  bool complete = wb_result_check(result, &(wb_gate){.max_ways = UINT32_MAX}) == WB_PASS;
  if (claim == WB_AT_MOST_WAYS
          ? figure && wb_result_check(result, report->gate) == WB_PASS
          : complete && !sum.unbounded && sum.wavefronts == figure && sum.wavefronts_min == figure)
    return true;
  if (claim == WB_AT_MOST_WAYS)
    wb_report_check(result, report);
  else
    wb_page_publish(compose_miscount, result, &figure, report);
  return false;
}

static const char *fault_in(const wb_subject *subject, wb_claim claim) {
  if (subject->function || !subject->index == !(subject->path || subject->source))
    return "give `index` with `symbols`, or else `path` or `source`";
  if (!subject->index && (subject->op || subject->width || subject->element || subject->condition ||
                          subject->loops->name))
    return "`op`, `width`, `element`, `condition` and `loops` go with `index`";
  return subject->symbols->name && claim != WB_AT_MOST_WAYS ? "only a limit on ways can be proved"
                                                            : NULL;
}

bool wb_whole_claim_holds(const wb_subject *subject, const wb_arch *arch, wb_claim claim,
                          uint64_t figure, wb_report report) {
  wb_source source = {.path = subject->path, .text = subject->source, .defines = subject->defines};
  wb_options options = {.arch = arch,
                        .kernel = subject->kernel,
                        .grid = subject->grid,
                        .block = subject->block,
                        .shared_bytes = subject->shared_bytes,
                        .arguments = subject->arguments};
  LEADING(source.define_count, subject->defines);
  LEADING(options.argument_count, subject->arguments);
  wb_gate gate = {.max_ways = (uint32_t)WB_MIN(figure, UINT32_MAX)};
  wb_result *result = NULL;
  wb_proof *proof = NULL;
  wb_error error;
  const char *fault = fault_in(subject, claim);
  wb_status status = fault ? wb_error_set(&error, WB_BAD_INPUT, NULL, "%s", fault)
                     : subject->symbols->name
                         ? prove(subject, &source, &options, gate, &proof, &error)
                         : wb_analyze(&source, &options, &result, &error);
  report.gate = &gate;
  bool holds = proof ? figure && proof->verdict == WB_PASS
                     : result && result_holds(result, claim, figure, &report);
  if (status) wb_report_error(&error, &report);
  if (proof && !holds) wb_report_proof(proof, &report);
  wb_result_free(result);
  wb_proof_free(proof);
  return holds;
}
