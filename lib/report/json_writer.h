/* Writes JSON on a page, and keeps track of the commas. A NULL key is for an array's items. */
#ifndef WB_REPORT_JSON_WRITER_H
#define WB_REPORT_JSON_WRITER_H

#include "report/page.h"

enum { WB_JSON_SCHEMA = 1 };

typedef struct wb_json {
  wb_text *text;
  int depth;
  bool after_value;
} wb_json;

/* `bracket` is '{' or '[', and then its partner. */
void wb_json_open(wb_json *json, const char *key, char bracket);
void wb_json_close(wb_json *json, char bracket);
/* A NULL string is null. */
void wb_json_string(wb_json *json, const char *key, const char *string);
void wb_json_number(wb_json *json, const char *key, uint64_t number);
void wb_json_bool(wb_json *json, const char *key, bool truth);
/* `value` is JSON already. */
void wb_json_raw(wb_json *json, const char *key, const char *value);

/* json.c: the members that describe the page's result. */
void wb_json_result(wb_page *page, wb_json *json);

#endif
