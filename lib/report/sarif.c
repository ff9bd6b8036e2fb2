/* The gate's findings as SARIF 2.1.0. */
#include "report/figures.h"
#include "report/json_writer.h"
#include "report/phrases.h"
#include "warpbank/baseline.h"

#include <inttypes.h>
#include <string.h>

typedef enum rule { CONFLICT, POSSIBLE_CONFLICT, NOT_ANALYSED, RULE_COUNT } rule;

static const struct {
  const char *id, *level, *description;
} RULES[RULE_COUNT] = {
    {"conflict", "error", "An access has more ways than the limit."},
    {"possible-conflict", "warning",
     "An access may have more ways than the limit, depending on what is not known."},
    {"not-analysed", "warning", "Something that may touch shared memory was left out."}};

static void put_text(wb_json *json, const char *key, const char *text) {
  wb_json_open(json, key, '{');
  wb_json_string(json, "text", text);
  wb_json_close(json, '}');
}

static void put_tool(wb_json *json) {
  wb_json_open(json, "tool", '{');
  wb_json_open(json, "driver", '{');
  wb_json_string(json, "name", "warpbank");
  wb_json_string(json, "version", WB_VERSION);
  wb_json_open(json, "rules", '[');
  for (int i = 0; i < RULE_COUNT; i++) {
    wb_json_open(json, NULL, '{');
    wb_json_string(json, "id", RULES[i].id);
    put_text(json, "shortDescription", RULES[i].description);
    wb_json_close(json, '}');
  }
  wb_json_close(json, ']');
  wb_json_close(json, '}');
  wb_json_close(json, '}');
}

static const char *uri_of(wb_page *page, const char *path) {
  wb_text uri = {.context = page->context};
  wb_text_printf(&uri, "%s", *path == '/' ? "file://" : "");
  for (const char *c = path; *c; c++) {
    bool plain =
        (*c >= '0' && *c <= '9') || ((*c | 32) >= 'a' && (*c | 32) <= 'z') || strchr("/-._~", *c);
    wb_text_printf(&uri, plain ? "%c" : "%%%02X", (unsigned char)*c);
  }
  return uri.chars;
}

static void put_location(wb_page *page, wb_json *json, wb_location location) {
  if (!location.file || !*location.file || !location.line) return;
  wb_json_open(json, "locations", '[');
  wb_json_open(json, NULL, '{');
  wb_json_open(json, "physicalLocation", '{');
  wb_json_open(json, "artifactLocation", '{');
  wb_json_string(json, "uri", uri_of(page, location.file));
  wb_json_close(json, '}');
  wb_json_open(json, "region", '{');
  wb_json_number(json, "startLine", location.line);
  if (location.column) wb_json_number(json, "startColumn", location.column);
  for (int depth = 0; depth < 3; depth++) wb_json_close(json, '}');
  wb_json_close(json, ']');
}

/* `suppression` is one of SARIF's kinds, or NULL. */
static void put_result(wb_page *page, wb_json *json, rule broken, const char *message,
                       wb_location location, const char *suppression) {
  wb_json_open(json, NULL, '{');
  wb_json_string(json, "ruleId", RULES[broken].id);
  wb_json_string(json, "level", RULES[broken].level);
  put_text(json, "message", message);
  put_location(page, json, location);
  wb_json_raw(json, "suppressions",
              suppression ? WB_PHRASE(page, "[{\"kind\": \"%s\"}]", suppression) : "[]");
  wb_json_close(json, '}');
}

static void put_notes(wb_page *page, wb_json *json, const wb_note *notes, size_t count) {
  for (size_t i = 0; i < count; i++)
    put_result(page, json, NOT_ANALYSED, wb_phrase_note(page, &notes[i]), notes[i].location, NULL);
}

static void put_launch(wb_page *page, wb_json *json, const wb_launch *launch) {
  uint32_t limit = wb_gate_limit(page->report->gate);
  for (size_t i = 0; i < launch->site_count; i++) {
    const wb_site *site = &launch->sites[i];
    uint32_t ways = site->tally.max_ways;
    if (ways <= limit) continue;
    put_result(page, json, site->tally.max_ways_min > limit ? CONFLICT : POSSIBLE_CONFLICT,
               WB_PHRASE(page, "In %s, the %s %s.", launch->kernel, wb_phrase_access(page, site),
                         wb_phrase_full_finding(page, launch, site)),
               site->location,
               ways <= site->allowed_ways    ? "inSource"
               : ways <= site->accepted_ways ? "external"
                                             : NULL);
  }
  put_notes(page, json, launch->notes, launch->note_count);
}

static void compose_sarif(wb_page *page) {
  const wb_result *result = page->result;
  wb_json json = {.text = &page->text};
  wb_json_open(&json, NULL, '{');
  wb_json_string(
      &json, "$schema",
      "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json");
  wb_json_string(&json, "version", "2.1.0");
  wb_json_open(&json, "runs", '[');
  wb_json_open(&json, NULL, '{');
  put_tool(&json);
  wb_json_string(&json, "columnKind", "unicodeCodePoints");
  wb_json_open(&json, "results", '[');
  for (size_t i = 0; i < result->launch_count; i++) put_launch(page, &json, &result->launches[i]);
  put_notes(page, &json, result->skipped, result->skipped_count);
  for (int depth = 0; depth < 4; depth++) wb_json_close(&json, "]}"[depth % 2]);
  wb_text_printf(&page->text, "\n");
}

wb_status wb_report_sarif(const wb_result *result, const wb_report *report) {
  return wb_page_publish(compose_sarif, result, NULL, report);
}
