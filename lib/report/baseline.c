/* Baselines. An access is known by what it says and not by its line, so other edits leave it be. */
#include "warpbank/baseline.h"

#include "base/bits.h"
#include "base/file.h"
#include "base/names.h"
#include "report/figures.h"
#include "report/page.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { VERSION = 1, KEY_FIELDS = 6 };
static const char HEADING[] = "warpbank baseline ";

static void add_field(wb_text *key, const char *field, bool keeps_spaces) {
  for (const char *c = field ? field : ""; *c; c++) {
    unsigned char byte = (unsigned char)*c;
    if (byte < ' ' || byte > '~' || byte == '%')
      wb_text_printf(key, "%%%02X", byte);
    else if (byte != ' ' || keeps_spaces)
      wb_text_append(key, c, 1);
  }
}

static wb_text key_of(wb_context *context, const wb_result *result, const wb_launch *launch,
                      const wb_site *site) {
  const char *file = site->location.file;
  while (!strncmp(file, "./", 2)) file += 2;
  const char *const fields[KEY_FIELDS] = {
      result->arch.name, file, launch->kernel, site->array, wb_op_name(site->op), site->text};
  wb_text key = {.context = context};
  for (int i = 0; i < KEY_FIELDS; i++) {
    wb_text_append(&key, "\t", i != 0);
    add_field(&key, fields[i], fields[i] == file);
  }
  while (key.chars[key.length - 1] == '\t') key.chars[--key.length] = '\0';
  return key;
}

static void compose_baseline(wb_page *page) {
  const wb_result *result = page->result;
  uint32_t limit = wb_gate_limit(page->report->gate);
  wb_text_printf(&page->text, "%s%d\n", HEADING, VERSION);
  for (const wb_launch *launch = result->launches;
       launch != result->launches + result->launch_count; launch++)
    for (size_t i = 0; i < launch->site_count; i++)
      if (launch->sites[i].tally.max_ways > WB_MAX(limit, launch->sites[i].allowed_ways))
        wb_text_printf(&page->text, "%" PRIu32 "\t%s\n", launch->sites[i].tally.max_ways,
                       key_of(page->context, result, launch, &launch->sites[i]).chars);
}

wb_status wb_report_baseline(const wb_result *result, const wb_report *report) {
  return wb_page_publish(compose_baseline, result, NULL, report);
}

typedef struct acceptance {
  wb_context context;
  wb_result *result;
  const char *name, *text;
  size_t length;
  wb_names listed; /* from a key to the ways of each line that has it */
} acceptance;

static void read_heading(acceptance *a, const wb_position *at, const char *line) {
  char *end = NULL;
  unsigned long version =
      strncmp(line, HEADING, strlen(HEADING)) ? 0 : strtoul(line + strlen(HEADING), &end, 10);
  if (!version || end != line + at->length)
    wb_fail(&a->context, WB_BAD_INPUT, at, "this is no baseline: one begins `%s%d`", HEADING,
            VERSION);
  if (version > VERSION)
    wb_fail(&a->context, WB_BAD_INPUT, at, "a baseline of version %lu needs a later warpbank",
            version);
}

static void read_entry(acceptance *a, const wb_position *at, const char *line) {
  char *key;
  unsigned long ways = strtoul(line, &key, 10);
  size_t tabs = 0;
  for (uint32_t i = 0; i < at->length; i++) tabs += line[i] == '\t';
  if (*line < '1' || *line > '9' || ways > UINT16_MAX || *key++ != '\t' || tabs < KEY_FIELDS - 1 ||
      tabs > KEY_FIELDS)
    wb_fail(&a->context, WB_BAD_INPUT, at,
            "expected ways, generation, file, kernel, array, operation and access, between tabs");
  void **slot = wb_names_slot(&a->context, &a->listed, key, (size_t)(line + at->length - key));
  if (!*slot) *slot = WB_NEW(&a->context, wb_indices, 1);
  wb_indices *list = *slot;
  WB_PUSH(&a->context, *list, (uint32_t)ways);
}

static void read_baseline(acceptance *a) {
  const wb_file *file = wb_file_from_text(&a->context, a->name, a->text, a->length);
  bool has_heading = false;
  wb_position at = {file, 1, 1, 0, 0};
  for (; at.offset < file->length; at.line++) {
    const char *line = file->text + at.offset;
    uint32_t length = at.length = (uint32_t)strcspn(line, "\r\n");
    while (at.length && strchr(" \t", line[at.length - 1])) at.length--;
    if (at.length && *line != '#') {
      (has_heading ? read_entry : read_heading)(a, &at, line);
      has_heading = true;
    }
    at.offset += length + 1 + (line[length] == '\r' && line[length + 1] == '\n');
  }
  if (!has_heading) read_heading(a, &(wb_position){file, 1, 1, 0, 0}, "");
}

/* Each line covers one access, so a copy of a known conflict is a new one. */
static void accept_site(wb_indices *list, wb_site *site) {
  uint32_t *best = NULL;
  for (uint32_t i = 0; list && i < list->count; i++)
    if (list->items[i] >= site->tally.max_ways && (!best || list->items[i] < *best))
      best = &list->items[i];
  if (!best) return;
  site->accepted_ways = *best;
  *best = list->items[--list->count];
}

static void accept_all(void *argument) {
  acceptance *a = argument;
  read_baseline(a);
  for (size_t i = 0; i < a->result->launch_count; i++) {
    const wb_launch *launch = &a->result->launches[i];
    for (size_t j = 0; j < launch->site_count; j++) {
      wb_site *site = (wb_site *)&launch->sites[j];
      if (site->tally.max_ways <= WB_MAX(site->allowed_ways, 1u)) continue;
      wb_text key = key_of(&a->context, a->result, launch, site);
      accept_site(wb_names_find(&a->listed, key.chars, key.length), site);
    }
  }
}

wb_status wb_result_accept(wb_result *result, const char *name, const char *baseline, size_t length,
                           const wb_allocator *allocator, wb_error *error) {
  acceptance a = {.result = result, .name = name, .text = baseline, .length = length};
  wb_context_open(&a.context, allocator, error);
  wb_status status = wb_try(&a.context, accept_all, &a);
  wb_context_clear(&a.context);
  return status;
}
