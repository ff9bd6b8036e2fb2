/* The text of the function that maps an array's indices. */
#include "advice/rewrite.h"

/* The same terms as functions of the row alone, if they are. */
static bool in_terms_of_row(const wb_helper *helper, wb_layout *layout) {
  uint32_t column_bits = wb_trailing_zeros(helper->row_length);
  *layout = *helper->layout;
  for (wb_xor_term *term = layout->terms; term < layout->terms + layout->term_count; term++) {
    if (wb_trailing_zeros(term->mask) + term->shift < column_bits) return false;
    uint32_t short_by = column_bits - WB_MIN(term->shift, column_bits);
    *term = (wb_xor_term){term->shift + short_by - column_bits, term->mask >> short_by,
                          term->factor << short_by};
  }
  return wb_is_power_of_two(helper->row_length);
}

static const char *new_index(wb_context *context, const wb_helper *helper) {
  if (!helper->row_length) return wb_layout_code(context, helper->layout, "i");
  wb_layout by_row;
  const char *flat = wb_format(context, "(row * %u + i)", helper->row_length);
  return wb_format(context, "i ^ %s",
                   in_terms_of_row(helper, &by_row)
                       ? wb_layout_terms(context, &by_row, "row")
                       : wb_layout_terms(context, helper->layout, flat));
}

static void put_head(wb_text *text, const wb_helper *helper, const char *step) {
  wb_text_printf(text, "%sstatic __device__ inline unsigned %s(%sunsigned i%s%s) {\n",
                 helper->checks_columns ? "template <unsigned COLUMNS>\n" : "", helper->name,
                 helper->row_length ? "unsigned row, " : "", step,
                 helper->is_conditional ? ", bool moves" : "");
}

static const char *call_of(wb_context *context, const wb_helper *helper, const char *index) {
  return wb_format(context, "%s%s(%s%s%s)", helper->name, helper->checks_columns ? "<COLUMNS>" : "",
                   helper->row_length ? "row, " : "", index,
                   helper->is_conditional ? ", moves" : "");
}

/* nvcc does not see through an XOR that neighbours stay neighbours, and would stop merging them. */
static void put_run_overload(wb_text *text, const wb_helper *helper) {
  wb_context *context = text->context;
  uint32_t run = helper->run;
  wb_text_printf(text,
                 "// The same for i + step, in a form that lets the compiler merge accesses.\n");
  put_head(text, helper, ", unsigned step");
  wb_text_printf(text, "  return i %% %u ? %s : %s + step %% %u;\n}\n", run,
                 call_of(context, helper, "i + step"),
                 call_of(context, helper, wb_format(context, "i + step / %u * %u", run, run)), run);
}

const char *wb_helper_text(wb_context *context, const wb_helper *helper) {
  wb_text text = {.context = context};
  wb_text_printf(&text, "// Where %s i of `%s` is kept, to spread it over the banks.\n",
                 helper->row_length ? "column" : "element", helper->array);
  put_head(&text, helper, "");
  if (helper->checks_columns)
    wb_text_printf(&text, "  if (COLUMNS %% %u) return i;\n", wb_layout_block(helper->layout));
  if (helper->is_conditional) wb_text_printf(&text, "  if (!moves) return i;\n");
  wb_text_printf(&text, "  return %s;\n}\n", new_index(context, helper));
  if (helper->run) put_run_overload(&text, helper);
  wb_text_printf(&text, "\n");
  return text.chars;
}
