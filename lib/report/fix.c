/* A fix as text. */
#include "warpbank/fix.h"
#include "report/phrases.h"

#include <inttypes.h>
#include <string.h>

enum { MOST_CHOICES_SHOWN = 3 };

static const char *verdict_of(const wb_fix *fix) {
  switch (fix->outcome) {
  case WB_FIX_NEEDLESS: return "Nothing to fix: there is no conflict";
  case WB_FIX_FOUND: return fix->patched ? "A patch lowers the cost" : "A layout lowers the cost";
  case WB_FIX_ADVICE: return "No patch can be shown safe, but a layout would lower the cost";
  case WB_FIX_NONE: return "No layout helps";
  default: return "Cannot tell what would help";
  }
}

static const char *figures(wb_page *page, const wb_array_cost *cost) {
  return WB_PHRASE(page, "%s, %s", wb_phrase_count(page, cost->wavefronts, "wavefront"),
                   wb_phrase_count(page, cost->conflicts, "conflict"));
}

static const char *price(wb_page *page, const wb_array_fix *array, const wb_layout_choice *choice) {
  if (!choice->extra_bytes) return "no extra bytes";
  const char *bytes = wb_phrase_count(page, choice->extra_bytes, "extra byte");
  uint32_t before = array->before.blocks_per_sm, after = choice->after.blocks_per_sm;
  if (after == before) return bytes;
  return WB_PHRASE(page, "%s, blocks on an SM fall from %u to %u", bytes, before, after);
}

static void put_choice(wb_page *page, const wb_array_fix *array, size_t index) {
  const wb_layout_choice *choice = &array->choices[index];
  uint32_t unit = choice->layout.unit;
  WB_PARAGRAPH(page, 2, "%zu. %s%s%s: %s, %s%s", index + 1, choice->summary,
               choice->condition ? " where " : "", choice->condition ? choice->condition : "",
               figures(page, &choice->after), price(page, array, choice),
               choice->applied ? " (in the patch)" : "");
  WB_LINE(page, "     i -> %s, where i counts %s", choice->code,
          unit == 1 ? "bytes" : WB_PHRASE(page, "%u-byte units", unit));
  if (choice->cute) WB_LINE(page, "     CuTe: %s", choice->cute);
  if (!choice->obstacle) return;
  bool repeats = index && choice[-1].obstacle && !strcmp(choice[-1].obstacle, choice->obstacle);
  WB_PARAGRAPH(page, 5, "No patch: %s.", repeats ? "as above" : choice->obstacle);
}

static void put_array(wb_page *page, const wb_array_fix *array) {
  const char *name = array->array.location.line
                         ? WB_PHRASE(page, "`%s` in %s (%s)", array->name, array->kernel,
                                     wb_phrase_location(page, array->array.location))
                         : WB_PHRASE(page, "%s memory", array->name);
  wb_page_line(page, "");
  WB_PARAGRAPH(page, 0, "Now, %s: %s%s", name, array->exact ? "" : "at worst ",
               figures(page, &array->before));
  for (size_t i = 0; i < array->choice_count; i++)
    if (i < MOST_CHOICES_SHOWN || array->choices[i].applied) put_choice(page, array, i);
  if (array->assumption) wb_page_paragraph(page, 2, array->assumption);
  if (array->remark) wb_page_paragraph(page, 2, array->remark);
}

static void compose(wb_page *page) {
  const wb_fix *fix = page->subject;
  WB_LINE(page, "%s on %s.", verdict_of(fix), fix->arch);
  for (size_t i = 0; i < fix->array_count; i++) put_array(page, &fix->arrays[i]);
  if (fix->omission_count) wb_page_line(page, "");
  for (size_t i = 0; i < fix->omission_count; i++)
    WB_PARAGRAPH(page, 0, "Left out, in %s", fix->omissions[i]);
}

wb_status wb_report_fix(const wb_fix *fix, const wb_report *report) {
  return wb_page_publish(compose, NULL, fix, report);
}
