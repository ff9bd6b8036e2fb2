/* Reading a layout as CuTe prints it. */
#include "base/bits.h"
#include "base/text.h"
#include "warpbank/prove.h"

#include <stdlib.h>
#include <string.h>

enum { DEEPEST_TUPLE = 32, MOST_EXTENTS = 64 };

/* One leaf of the shape, and the top-level mode that it is in. */
typedef struct extent {
  long size, stride;
  uint32_t mode;
} extent;

typedef struct reader {
  wb_context *context;
  wb_file file;
  const char *at, *coordinates;
  bool swizzled;
  long bits, base, shift, offset;
  extent extents[MOST_EXTENTS];
  uint32_t count, modes;
  wb_text index;
} reader;

static _Noreturn void refuse(const reader *r, const char *wanted) {
  uint32_t offset = (uint32_t)(r->at - r->file.text);
  wb_fail(r->context, WB_BAD_INPUT, &(wb_position){&r->file, 1, offset + 1, offset, 1},
          "expected %s", wanted);
}

static bool accept(reader *r, const char *word) {
  r->at += strspn(r->at, " \t\r\n");
  bool found = !strncmp(r->at, word, strlen(word));
  r->at += found ? strlen(word) : 0;
  return found;
}

static void expect(reader *r, const char *word) {
  if (!accept(r, word)) refuse(r, wb_format(r->context, "`%s`", word));
}

/* number: "_"? integer */
static long number(reader *r, long least) {
  accept(r, "_");
  char *end;
  long value = strtol(r->at, &end, 10);
  if (end == r->at || value < least || value > 1 << 30)
    refuse(r, wb_format(r->context, "a number from %ld to 2^30", least));
  r->at = end;
  return value;
}

/* swizzle: ("Swizzle" | "Sw" | "S") "<" B "," M "," S ">" "o" (("smem_ptr[" bits "b](" ... ")" |
 * offset) "o")? */
static void read_swizzle(reader *r) {
  if (!(r->swizzled = accept(r, "Swizzle") || accept(r, "Sw") || accept(r, "S"))) return;
  expect(r, "<");
  r->bits = number(r, 0);
  expect(r, ",");
  r->base = number(r, 0);
  expect(r, ",");
  r->shift = number(r, -31);
  expect(r, ">");
  expect(r, "o");
  if (accept(r, "smem_ptr[")) {
    /* This swizzle acts on byte addresses. */
    r->base -= (long)wb_trailing_zeros((uint64_t)number(r, 8) / 8);
    expect(r, "b](");
    r->at += strcspn(r->at, ")");
    expect(r, ")");
    expect(r, "o");
  } else if (r->at[strcspn(r->at, "o(:")] == 'o') {
    r->offset = number(r, 0);
    expect(r, "o");
  }
}

/* tuple: number | "(" tuple ("," tuple)* ")". `outline` gets its nesting, to compare. */
static void read_tuple(reader *r, bool is_shape, int depth, wb_text *outline) {
  if (!accept(r, "(")) {
    if (r->count == MOST_EXTENTS) refuse(r, "at most 64 extents");
    extent *next = &r->extents[r->count++];
    if (is_shape)
      *next = (extent){number(r, 1), 0, r->modes};
    else
      next->stride = number(r, -(1 << 30));
    wb_text_append(outline, "n", 1);
    return;
  }
  if (depth == DEEPEST_TUPLE) refuse(r, "at most 32 levels of brackets");
  wb_text_append(outline, "(", 1);
  read_tuple(r, is_shape, depth + 1, outline);
  while (accept(r, ",")) {
    r->modes += is_shape && !depth;
    read_tuple(r, is_shape, depth + 1, outline);
  }
  expect(r, ")");
  wb_text_append(outline, ")", 1);
}

static void read_layout(reader *r) {
  wb_text shape = {.context = r->context}, strides = shape;
  read_swizzle(r);
  read_tuple(r, true, 0, &shape);
  r->modes++;
  expect(r, ":");
  const char *start = r->at;
  r->count = 0;
  read_tuple(r, false, 0, &strides);
  if (accept(r, "") && *r->at) refuse(r, "the end of the layout");
  r->at = start;
  if (strcmp(shape.chars, strides.chars)) refuse(r, "strides that nest as the shape does");
}

static size_t coordinate_length(const char *text) {
  size_t length = 0;
  for (int depth = 0; text[length] && (depth || text[length] != ','); length++)
    depth += (text[length] == '(') - (text[length] == ')');
  return length;
}

/* Within a mode the first extent varies fastest, and the last is not wrapped. */
static void write_sum(reader *r) {
  const char *coordinate = r->coordinates;
  uint32_t given = 1;
  for (const char *rest = coordinate; *(rest += coordinate_length(rest)); rest++) given++;
  if (given != 1 && given != r->modes)
    wb_fail(r->context, WB_BAD_INPUT, NULL,
            "the layout has %u modes, but the index has %u coordinates", r->modes, given);
  long long below = 1;
  for (uint32_t i = 0; i < r->count; i++) {
    bool ends_mode =
        i + 1 == r->count || (given > 1 && r->extents[i + 1].mode != r->extents[i].mode);
    wb_text_printf(&r->index, "%s(%.*s)", i ? " + " : "", (int)coordinate_length(coordinate),
                   coordinate);
    if (below > 1) wb_text_printf(&r->index, " / %lld", below);
    if (!ends_mode) wb_text_printf(&r->index, " %% %ld", r->extents[i].size);
    wb_text_printf(&r->index, " * %ld", r->extents[i].stride);
    below = ends_mode ? 1 : WB_MIN(below * r->extents[i].size, 1LL << 32);
    if (ends_mode) coordinate += coordinate_length(coordinate) + 1;
    if (ends_mode && i + 1 < r->count) coordinate += strspn(coordinate, " ");
  }
}

static void translate(void *argument) {
  reader *r = argument;
  read_layout(r);
  if (r->swizzled) wb_text_printf(&r->index, "swizzle(%ld, %ld, %ld, ", r->bits, r->base, r->shift);
  write_sum(r);
  if (r->offset) wb_text_printf(&r->index, " + %ld", r->offset);
  if (r->swizzled) wb_text_append(&r->index, ")", 1);
}

wb_status wb_layout_index(const char *layout, const char *coordinates, char *index, size_t size,
                          wb_error *error) {
  wb_context context;
  wb_context_open(&context, NULL, error);
  reader r = {&context,
              {"--layout", layout, (uint32_t)strlen(layout)},
              layout,
              coordinates,
              .index.context = &context};
  wb_status status = wb_try(&context, translate, &r);
  if (!status && r.index.length >= size)
    status = wb_error_set(error, WB_LIMIT, NULL, "the index needs %zu bytes", r.index.length + 1);
  if (!status) memcpy(index, r.index.chars, r.index.length + 1);
  wb_context_clear(&context);
  return status;
}
