/* A layout in words, in C and in CuTe's notation. */
#include "advice/layout.h"

const char *wb_layout_terms(wb_context *context, const wb_layout *layout, const char *name) {
  wb_text text = {.context = context};
  for (uint32_t i = 0; i < layout->term_count; i++) {
    wb_xor_term term = layout->terms[i];
    const char *shifted = term.shift ? wb_format(context, "(%s >> %u)", name, term.shift) : name;
    const char *bits = wb_format(context, "(%s & %u)", shifted, term.mask);
    if (term.factor > 1) bits = wb_format(context, "(%s * %u)", bits, term.factor);
    wb_text_printf(&text, "%s%s", i ? " ^ " : "", bits);
  }
  return text.chars;
}

const char *wb_layout_code(wb_context *context, const wb_layout *layout, const char *name) {
  uint32_t period = layout->period;
  if (wb_layout_is_xor(layout))
    return wb_format(context, "%s ^ %s", name, wb_layout_terms(context, layout, name));
  if (layout->kind >= WB_LAYOUT_SWAPPED)
    return wb_format(context, "%s %% %u * %u + %s / %u", name, period, layout->rows, name, period);
  if (layout->spare == 1) return wb_format(context, "%s + %s / %u", name, name, period);
  return wb_format(context, "%s + %s / %u * %u", name, name, period, layout->spare);
}

static const char *summary_of(wb_context *context, const wb_layout *layout) {
  uint32_t unit = layout->unit, period = layout->period, padded = period + layout->spare;
  switch (layout->kind) {
  case WB_LAYOUT_SWIZZLE: return "swizzle";
  case WB_LAYOUT_XOR: return "XOR map";
  case WB_LAYOUT_PADDED_ROWS: return wb_format(context, "pad rows from %u to %u", period, padded);
  case WB_LAYOUT_PADDED_ELEMENTS:
    return wb_format(context, "pad elements from %u to %u bytes", period * unit, padded * unit);
  case WB_LAYOUT_SPARE:
    return wb_format(context, "pad by %u after every %u", layout->spare, period);
  case WB_LAYOUT_SWAPPED: return "swap the dimensions";
  default: return "split into an array for each member";
  }
}

static const char *cute_name(wb_context *context, const wb_layout *layout) {
  wb_xor_term term = layout->terms[0];
  if (layout->kind == WB_LAYOUT_SWIZZLE)
    return wb_format(context, "Swizzle<%u,%u,%u>", wb_popcount(term.mask),
                     wb_trailing_zeros(term.mask), term.shift);
  if (layout->kind == WB_LAYOUT_PADDED_ROWS)
    return wb_format(context, "(%u,%u):(%u,1)", layout->rows, layout->period,
                     layout->period + layout->spare);
  if (layout->kind < WB_LAYOUT_SWAPPED) return NULL;
  return wb_format(context, "(%u,%u):(1,%u)", layout->rows, layout->period, layout->rows);
}

void wb_layout_describe(wb_context *context, wb_layout_choice *choice) {
  choice->summary = summary_of(context, &choice->layout);
  choice->code = wb_layout_code(context, &choice->layout, "i");
  choice->cute = cute_name(context, &choice->layout);
}
