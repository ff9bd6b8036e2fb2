/* A result as JSON. */
#include "report/figures.h"
#include "report/json_writer.h"
#include "report/phrases.h"

#include <inttypes.h>

static void put_number_or_null(wb_json *json, const char *key, uint64_t count, bool is_null) {
  if (is_null)
    wb_json_string(json, key, NULL);
  else
    wb_json_number(json, key, count);
}

static void put_tally(wb_json *json, const wb_tally *tally) {
  put_number_or_null(json, "requests", tally->requests, tally->unbounded);
  put_number_or_null(json, "wavefronts", tally->wavefronts, tally->unbounded);
  wb_json_number(json, "wavefronts_min", tally->wavefronts_min);
  put_number_or_null(json, "conflicts", tally->conflicts, tally->unbounded);
  if (tally->exact && tally->bytes_wanted) wb_json_number(json, "excessive", tally->excessive);
  put_number_or_null(json, "cycles", tally->cycles, tally->unbounded);
  wb_json_number(json, "max_ways", tally->max_ways);
  wb_json_bool(json, "exact", tally->exact);
  wb_json_number(json, "requests_min", tally->requests_min);
  wb_json_number(json, "conflicts_min", tally->conflicts_min);
  wb_json_number(json, "max_ways_min", tally->max_ways_min);
}

static void put_totals(wb_json *json, const wb_tally totals[WB_KIND_COUNT]) {
  static const char *const keys[WB_KIND_COUNT] = {"shared_load", "shared_store", "shared_atomic",
                                                  "constant_load"};
  wb_json_open(json, "totals", '{');
  for (int kind = 0; kind < WB_KIND_COUNT; kind++) {
    wb_json_open(json, keys[kind], '{');
    put_tally(json, &totals[kind]);
    wb_json_close(json, '}');
  }
  wb_json_close(json, '}');
}

static void put_numbers(wb_json *json, const char *key, const uint32_t *numbers, size_t count) {
  wb_json_open(json, key, '[');
  for (size_t i = 0; i < count; i++) wb_json_number(json, NULL, numbers[i]);
  wb_json_close(json, ']');
}

static void put_dim3(wb_json *json, const char *key, wb_dim3 value) {
  put_numbers(json, key, (uint32_t[]){value.x, value.y, value.z}, 3);
}

static void put_location(wb_json *json, wb_location location) {
  wb_json_string(json, "file", location.file);
  wb_json_number(json, "line", location.line);
  wb_json_number(json, "column", location.column);
}

static void put_worst_request(wb_json *json, const wb_arch *arch, const wb_site *site) {
  wb_clash clash;
  wb_json_open(json, "worst", '{');
  put_dim3(json, "block", site->worst_block);
  wb_json_number(json, "warp", site->worst_warp);
  if (wb_request_clash(arch, &site->worst, &clash)) {
    put_numbers(json, "lanes", (uint32_t[]){clash.lanes[0], clash.lanes[1]}, 2);
    if (site->op != WB_LOAD_CONSTANT) wb_json_number(json, "bank", clash.bank);
  }
  wb_json_open(json, "addresses", '[');
  for (uint32_t lane = 0, used = wb_lanes_used(&site->worst); lane < 32; lane++)
    put_number_or_null(json, NULL, site->worst.address[lane], !(used >> lane & 1));
  wb_json_close(json, ']');
  wb_json_close(json, '}');
}

static void put_site(wb_json *json, const wb_arch *arch, const wb_site *site) {
  wb_json_open(json, NULL, '{');
  put_location(json, site->location);
  wb_json_string(json, "array", site->array);
  wb_json_string(json, "text", site->text);
  wb_json_string(json, "op", wb_op_name(site->op));
  wb_json_number(json, "width", site->width);
  put_tally(json, &site->tally);
  wb_json_string(json, "evidence", wb_evidence_name(site->evidence));
  if (wb_is_excused(site, 1)) wb_json_bool(json, "allowed", true);
  if (site->rewrite) wb_json_string(json, "rewrite", site->rewrite);
  if (site->doubt) {
    wb_json_open(json, "doubt", '{');
    wb_json_string(json, "cause", site->doubt);
    put_location(json, site->doubt_location);
    wb_json_close(json, '}');
  }
  if (site->worst.mask) put_worst_request(json, arch, site);
  wb_json_close(json, '}');
}

static void put_notes(wb_json *json, const char *key, const wb_note *notes, size_t count) {
  static const char *const kinds[] = {[WB_NOTE_UNMODELLED] = "unmodelled",
                                      [WB_NOTE_UNKNOWN_SPACE] = "unknown_space",
                                      [WB_NOTE_UNSEEN_CALL] = "unseen_call",
                                      [WB_NOTE_MISSING] = "missing",
                                      [WB_NOTE_SKIPPED] = "skipped"};
  wb_json_open(json, key, '[');
  for (size_t i = 0; i < count; i++) {
    wb_json_open(json, NULL, '{');
    wb_json_string(json, "kind", kinds[notes[i].kind]);
    wb_json_string(json, "name", notes[i].name);
    wb_json_string(json, "message", notes[i].message);
    put_location(json, notes[i].location);
    wb_json_close(json, '}');
  }
  wb_json_close(json, ']');
}

/* Written from integers, since %f follows the host program's locale. */
static const char *efficiency(wb_page *page, const wb_launch *launch) {
  double fraction;
  if (!wb_shared_efficiency(&page->result->arch, launch->totals, &fraction)) return "null";
  uint64_t millionths = (uint64_t)(fraction * 2e6 + 1) / 2;
  return WB_PHRASE(page, "%" PRIu64 ".%06" PRIu64, millionths / 1000000, millionths % 1000000);
}

static void put_launch(wb_page *page, wb_json *json, const wb_launch *launch) {
  wb_json_open(json, NULL, '{');
  wb_json_string(json, "kernel", launch->kernel);
  put_dim3(json, "grid", wb_shape_filled(launch->grid));
  put_dim3(json, "block", wb_shape_filled(launch->block));
  wb_json_number(json, "static_shared_bytes", launch->static_shared_bytes);
  wb_json_number(json, "dynamic_shared_bytes", launch->dynamic_shared_bytes);
  wb_json_raw(json, "shared_efficiency", efficiency(page, launch));
  wb_json_bool(json, "partial", launch->partial);
  if (launch->partial) wb_json_string(json, "command", wb_phrase_completion(page, launch));
  if (launch->other_blocks_max_ways)
    wb_json_number(json, "other_blocks_max_ways", launch->other_blocks_max_ways);
  put_totals(json, launch->totals);
  wb_json_open(json, "sites", '[');
  for (size_t i = 0; i < launch->site_count; i++)
    put_site(json, &page->result->arch, &launch->sites[i]);
  wb_json_close(json, ']');
  put_notes(json, "notes", launch->notes, launch->note_count);
  wb_json_close(json, '}');
}

static void put_verdict(wb_json *json, const wb_result *result, const wb_gate *gate) {
  static const char *const names[] = {
      [WB_PASS] = "pass", [WB_FAIL] = "fail", [WB_UNDECIDED] = "undecided"};
  wb_json_string(json, "verdict", names[wb_result_check(result, gate)]);
}

void wb_json_result(wb_page *page, wb_json *json) {
  const wb_result *result = page->result;
  wb_json_number(json, "schema", WB_JSON_SCHEMA);
  wb_json_string(json, "arch", result->arch.name);
  wb_json_string(json, "evidence", wb_evidence_name(result->evidence));
  if (page->report->gate) put_verdict(json, result, page->report->gate);
  put_totals(json, result->totals);
  wb_json_open(json, "launches", '[');
  for (size_t i = 0; i < result->launch_count; i++) put_launch(page, json, &result->launches[i]);
  wb_json_close(json, ']');
  put_notes(json, "skipped", result->skipped, result->skipped_count);
}

static void compose_json(wb_page *page) {
  if (!page->report->members_only) wb_text_printf(&page->text, "{");
  wb_json_result(page, &(wb_json){.text = &page->text, .depth = 1});
  if (!page->report->members_only) wb_text_printf(&page->text, "}\n");
}

wb_status wb_report_json(const wb_result *result, const wb_report *report) {
  return wb_page_publish(compose_json, result, NULL, report);
}
