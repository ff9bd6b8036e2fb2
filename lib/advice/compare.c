/* The last check on a patch: each request must have moved just as the layout says. */
#include "advice/rewrite.h"

static bool is_to(const wb_site *site, const wb_subject *subject) {
  wb_location a = site->storage.location, b = subject->fix.array.location;
  return a.line == b.line && a.column == b.column && !strcmp(a.file, b.file);
}

/* Another instantiation's rows may be of another length, which a swizzle's helper does not know. */
static void move_in_other_rows(const wb_layout *layout, uint32_t known_length, uint32_t length,
                               wb_request *request) {
  WB_EACH_LANE (lane, request->mask) {
    uint32_t unit = layout->unit, index = request->address[lane] / unit;
    uint32_t known = index / length * known_length + index % length;
    uint32_t flipped = wb_layout_place(layout, known * unit) / unit ^ known;
    request->address[lane] += ((index ^ flipped) - index) * unit;
  }
}

static void move(const wb_subject *subject, wb_layout layout, const wb_array *array,
                 wb_request *request) {
  if (layout.kind != WB_LAYOUT_PADDED_ELEMENTS) layout.unit = array->element_bytes;
  if (layout.kind == WB_LAYOUT_PADDED_ROWS || layout.kind == WB_LAYOUT_SWAPPED) {
    layout.period = array->row_length;
    layout.rows = array->bytes / layout.unit / layout.period;
  }
  if (wb_layout_is_xor(&layout) && array->row_length != subject->fix.array.row_length)
    move_in_other_rows(&layout, subject->fix.array.row_length, array->row_length, request);
  else
    wb_layout_move(&layout, &(wb_request[]){*request}[0], request);
}

/* A hash of the requests to arrays of the subject's name, whatever their order. */
static uint64_t fingerprint(const wb_subject *subject, const wb_layout *layout,
                            const wb_launch *launch) {
  uint64_t sum = 0;
  for (const wb_site *site = launch->sites; site < launch->sites + launch->site_count; site++) {
    if (strcmp(site->array, subject->fix.name) != 0) continue;
    sum += site->tally.requests_min;
    for (size_t i = 0; i < site->request_count; i++) {
      wb_counted_request counted = wb_request_in_array(site, i);
      if (layout && is_to(site, subject)) move(subject, *layout, &site->storage, &counted.request);
      sum += counted.times * wb_hash_request(&counted.request);
    }
  }
  return sum;
}

bool wb_moves_as_chosen(const wb_subject *subject, const wb_layout_choice *choice,
                        const wb_launch *original, const wb_launch *patched) {
  if (!original->site_count || !patched->site_count)
    return original->site_count == patched->site_count;
  uint64_t found = fingerprint(subject, NULL, patched);
  /* A helper leaves all in place where its condition fails, or the rows do not suit it. */
  return found == fingerprint(subject, &choice->layout, original) ||
         found == fingerprint(subject, NULL, original);
}
