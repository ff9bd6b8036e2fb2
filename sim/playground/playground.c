/* Turns the page's form into library calls. Each run has a WebAssembly instance to itself, which is
 * then thrown away, so nothing here is freed. */
#include "warpbank.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#ifdef __wasm__
#define IMPORT(name) __attribute__((import_name(name)))
#else
#define IMPORT(name)
#endif

/* A copy of a field of the form; empty if there is none of that name. */
IMPORT("field") char *page_field(const char *name);
IMPORT("show") bool page_show(void *panel, const char *text, size_t length);

enum { MOST_ITEMS = 16 };

static wb_report to_panel(char *panel) { return (wb_report){.write = page_show, .user = panel}; }

static void show(char *panel, const char *text) { page_show(panel, text, strlen(text)); }

static bool refuse(wb_error *error, const char *field, const char *wanted) {
  *error = (wb_error){.status = WB_BAD_INPUT};
  snprintf(error->message, sizeof error->message, "`%s` needs %s", field, wanted);
  return false;
}

static bool is_blank(const char *text) { return !text[strspn(text, " \t\r\n")]; }

static const char *optional(const char *field) {
  const char *text = page_field(field);
  return is_blank(text) ? NULL : text;
}

/* Cuts a field into the items that are not blank. */
static bool read_items(const char *field, const char *separators, char *items[MOST_ITEMS],
                       size_t *count, wb_error *error) {
  *count = 0;
  for (char *item = strtok(page_field(field), separators); item; item = strtok(NULL, separators)) {
    if (is_blank(item)) continue;
    if (*count == MOST_ITEMS) return refuse(error, field, "at most 16 items");
    items[(*count)++] = item;
  }
  return true;
}

static bool read_number(const char *text, uint32_t *number) {
  char *end;
  unsigned long long value = strtoull(text, &end, 10);
  *number = (uint32_t)value;
  return isdigit((unsigned char)*text) && is_blank(end) && value <= UINT32_MAX;
}

static bool read_shape(const char *field, wb_dim3 *shape, wb_error *error) {
  char *items[MOST_ITEMS];
  size_t count;
  uint32_t sizes[3] = {0};
  if (!read_items(field, ", ", items, &count, error)) return false;
  for (size_t i = 0; i < count; i++)
    if (i >= 3 || !read_number(items[i], &sizes[i]) || !sizes[i])
      return refuse(error, field, "one to three sizes above 0, such as 32,8");
  *shape = (wb_dim3){sizes[0], sizes[1], sizes[2]};
  return true;
}

static bool read_bytes(const char *field, uint32_t *bytes, wb_error *error) {
  const char *text = optional(field);
  return !text || read_number(text, bytes) || refuse(error, field, "a number of bytes");
}

/* Ends `text` at the separator, and returns what follows it; NULL if there is none. */
static char *cut(char *text, const char *separator) {
  char *at = text ? strstr(text, separator) : NULL;
  if (!at) return NULL;
  *at = 0;
  return at + strlen(separator);
}

static bool read_loops(wb_loop loops[MOST_ITEMS], size_t *count, wb_error *error) {
  char *items[MOST_ITEMS];
  if (!read_items("for", " ", items, count, error)) return false;
  for (size_t i = 0; i < *count; i++) {
    char *first = cut(items[i], "=");
    loops[i] = (wb_loop){items[i], first, cut(first, "..")};
    if (!loops[i].last) return refuse(error, "for", "loops such as i=0..7 k=0..3");
  }
  return true;
}

static bool read_arguments(wb_argument arguments[MOST_ITEMS], size_t *count, wb_error *error) {
  char *items[MOST_ITEMS];
  if (!read_items("args", ", ", items, count, error)) return false;
  for (size_t i = 0; i < *count; i++) {
    arguments[i] = (wb_argument){.name = items[i], .value = cut(items[i], "=")};
    if (!arguments[i].value) return refuse(error, "args", "values such as n=1024 data=zeros");
  }
  return true;
}

/* Each line is an access to the same array. */
static bool analyze_index(const wb_options *options, wb_result **result, wb_error *error) {
  wb_loop loops[MOST_ITEMS];
  wb_access accesses[MOST_ITEMS], access = {.condition = optional("if"), .loops = loops};
  char *lines[MOST_ITEMS], *op = page_field("op");
  size_t count;
  if (!wb_op_find(op, strlen(op), &access.op)) return refuse(error, "op", "an operation");
  if (!read_bytes("width", &access.width, error) ||
      !read_bytes("element", &access.element, error) ||
      !read_loops(loops, &access.loop_count, error) ||
      !read_items("index", "\r\n", lines, &count, error))
    return false;
  if (!count) return refuse(error, "index", "an expression, such as lane * 2");
  for (size_t i = 0; i < count; i++) {
    accesses[i] = access;
    accesses[i].index = lines[i];
  }
  wb_pattern *pattern;
  return !wb_pattern_compile(accesses, count, NULL, 0, NULL, &pattern, error) &&
         !wb_pattern_analyze(pattern, options, NULL, result, error);
}

static bool read_options(wb_options *options, wb_argument arguments[MOST_ITEMS], wb_error *error) {
  *options = (wb_options){.arch = wb_arch_find(page_field("arch")),
                          .kernel = optional("kernel"),
                          .arguments = arguments,
                          .keep_requests = true};
  if (!options->arch) return refuse(error, "arch", "a generation, such as sm_90");
  return read_shape("block", &options->block, error) && read_shape("grid", &options->grid, error) &&
         read_bytes("smem", &options->shared_bytes, error) &&
         read_arguments(arguments, &options->argument_count, error);
}

static void show_picture(const wb_result *result) {
  const wb_report report = to_panel("picture");
  wb_error error;
  if (wb_explain_result(result, NULL, WB_PICTURE_SVG, &report, &error))
    show("no-picture", error.message);
}

static void show_fix(const wb_result *result, const wb_source *source, const wb_options *options) {
  const wb_report report = to_panel("fix");
  wb_fix *fix;
  wb_error error = {.message = "out of memory"};
  if (wb_fix_find(result, source, options, &fix, &error) || wb_report_fix(fix, &report)) {
    show("fix", error.message);
  } else if (fix->diff) {
    show("diff", fix->diff);
    show("patched", fix->patched);
  }
}

static bool show_all(wb_error *error) {
  wb_argument arguments[MOST_ITEMS];
  wb_options options;
  wb_result *result;
  const wb_source source = {.path = "kernel.cu", .text = page_field("source")};
  const bool is_kernel = !strcmp(page_field("kind"), "kernel");
  if (!read_options(&options, arguments, error)) return false;
  if (!(is_kernel ? !wb_analyze(&source, &options, &result, error)
                  : analyze_index(&options, &result, error)))
    return false;
  const wb_report report = to_panel("report");
  if (wb_report_text(result, &report)) return refuse(error, "report", "more memory");
  show_picture(result);
  show_fix(result, is_kernel ? &source : NULL, &options);
  return true;
}

void run(void) {
  const wb_report report = to_panel("error");
  wb_error error;
  if (!show_all(&error)) wb_report_error(&error, &report);
}

/* The choices of the form's menus. */
void list(void) {
  for (size_t i = 0; wb_arch_at(i); i++) show("arch", wb_arch_at(i)->name);
  for (int op = 0; op < WB_OP_COUNT; op++) show("op", wb_op_name((wb_op)op));
}
