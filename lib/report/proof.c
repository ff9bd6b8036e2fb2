/* A proof, a counterexample or neither, as text and as JSON. */
#include "report/figures.h"
#include "report/json_writer.h"
#include "report/phrases.h"
#include "warpbank/prove.h"

#include <inttypes.h>

enum { MOST_CLASSES_SHOWN = 16 };

static const char ASSUMPTION[] = "addresses are in bounds and aligned, and no divisor is zero";

static const char *degree(wb_page *page, uint32_t ways) {
  return ways <= 1 ? "free of conflicts" : WB_PHRASE(page, "at most %" PRIu32 "-way", ways);
}

static const char *reproduction(wb_page *page, const wb_proof *proof) {
  const wb_launch *launch = proof->result.launches;
  bool is_expression = wb_is_expression(launch->sites);
  wb_text line = {.context = page->context};
  for (size_t i = 0; i < page->report->command_length; i++) {
    wb_text_printf(&line, "%s ", wb_page_shell_word(page, page->report->command[i]));
    /* Before any -e, a -D holds for all. */
    if (i != (is_expression ? 1 : page->report->command_length - 1)) continue;
    for (const wb_symbol_value *symbol = proof->counterexample;
         symbol < proof->counterexample + proof->counterexample_count; symbol++)
      if (!symbol->is_block_index)
        wb_text_printf(
            &line, "%s %s ", is_expression ? "-D" : "--arg",
            wb_page_shell_word(page, WB_PHRASE(page, "%s=%" PRId64, symbol->name, symbol->value)));
  }
  if (!is_expression)
    wb_text_printf(&line, "--kernel %s ", wb_page_shell_word(page, launch->kernel));
  wb_text_printf(&line, "--grid %s", wb_phrase_shape(page, launch->grid));
  return line.chars;
}

static void write_counterexample(wb_page *page, const wb_proof *proof) {
  wb_text values = {.context = page->context};
  for (size_t i = 0; i < proof->counterexample_count; i++)
    wb_text_printf(&values, "%s %s = %" PRId64, i ? "," : "", proof->counterexample[i].name,
                   proof->counterexample[i].value);
  if (values.length)
    WB_PARAGRAPH(page, 0,
                 "Not proved. %s counterexample is%s:", proof->smallest ? "The smallest" : "A",
                 values.chars);
  else
    wb_page_line(page, "Not proved:");
  const wb_launch *launch = proof->result.launches;
  for (const wb_site *site = launch->sites; site < launch->sites + launch->site_count; site++)
    if (site->tally.max_ways_min > proof->max_ways)
      WB_PARAGRAPH(page, 2, "%s%sthe %s %s",
                   wb_is_expression(site) ? "" : wb_phrase_location(page, site->location),
                   wb_is_expression(site) ? "" : ": ", wb_phrase_access(page, site),
                   wb_phrase_full_finding(page, launch, site));
  if (page->report->command_length) WB_LINE(page, "  %s", reproduction(page, proof));
}

static void write_classes(wb_page *page, const wb_proof *proof) {
  if (proof->class_count < 2) return;
  wb_page_line(page, "");
  wb_page_line(page, "By class:");
  for (size_t i = 0; i < proof->class_count && i < MOST_CLASSES_SHOWN; i++) {
    const wb_cost_class *class = &proof->classes[i];
    const char *values =
        class->modulus == 2
            ? WB_PHRASE(page, "%s %s", class->residue ? "odd" : "even", proof->class_symbol)
            : WB_PHRASE(page, "%s = %" PRIu32 " mod %" PRIu32, proof->class_symbol, class->residue,
                        class->modulus);
    WB_LINE(page, "  %s: %s", values, degree(page, class->max_ways));
  }
  if (proof->class_count > MOST_CLASSES_SHOWN)
    WB_LINE(page, "  and %zu more, which --json lists", proof->class_count - MOST_CLASSES_SHOWN);
}

static void compose_text(wb_page *page) {
  const wb_proof *proof = page->subject;
  if (proof->verdict == WB_UNDECIDED) WB_PARAGRAPH(page, 0, "Undecided: %s.", proof->reason);
  if (proof->verdict == WB_PASS) {
    WB_PARAGRAPH(page, 0, "Proved: on %s every access is %s, for every value.",
                 proof->result.arch.name, degree(page, proof->max_ways));
    WB_PARAGRAPH(page, 2, "Reason: %s.", proof->reason);
    WB_PARAGRAPH(page, 2, "The proof is about the banks. It assumes that %s.", ASSUMPTION);
  }
  if (proof->verdict != WB_FAIL) return;
  write_counterexample(page, proof);
  write_classes(page, proof);
}

static void put_counterexample(wb_page *page, wb_json *json, const wb_proof *proof) {
  wb_json_open(json, "counterexample", '{');
  for (size_t i = 0; i < proof->counterexample_count; i++)
    wb_json_raw(json, proof->counterexample[i].name,
                WB_PHRASE(page, "%" PRId64, proof->counterexample[i].value));
  wb_json_close(json, '}');
  wb_json_bool(json, "smallest", proof->smallest);
  if (page->report->command_length) wb_json_string(json, "command", reproduction(page, proof));
  wb_json_open(json, "classes", '[');
  for (size_t i = 0; i < proof->class_count; i++) {
    wb_json_open(json, NULL, '{');
    wb_json_string(json, "symbol", proof->class_symbol);
    wb_json_number(json, "residue", proof->classes[i].residue);
    wb_json_number(json, "modulus", proof->classes[i].modulus);
    wb_json_number(json, "max_ways", proof->classes[i].max_ways);
    wb_json_close(json, '}');
  }
  wb_json_close(json, ']');
}

static void compose_json(wb_page *page) {
  static const char *const verdicts[] = {
      [WB_PASS] = "proved", [WB_FAIL] = "counterexample", [WB_UNDECIDED] = "undecided"};
  const wb_proof *proof = page->subject;
  wb_json json = {.text = &page->text};
  wb_json_open(&json, NULL, '{');
  wb_json_result(page, &json);
  wb_json_string(&json, "verdict", verdicts[proof->verdict]);
  wb_json_string(&json, "reason", proof->reason);
  if (proof->verdict == WB_PASS) wb_json_string(&json, "assumes", ASSUMPTION);
  if (proof->verdict == WB_FAIL) put_counterexample(page, &json, proof);
  wb_json_close(&json, '}');
  wb_text_printf(&page->text, "\n");
}

wb_status wb_report_proof(const wb_proof *proof, const wb_report *report) {
  return wb_page_publish(compose_text, &proof->result, proof, report);
}

wb_status wb_report_proof_json(const wb_proof *proof, const wb_report *report) {
  return wb_page_publish(compose_json, &proof->result, proof, report);
}
