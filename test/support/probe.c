#include "probe.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

static char answer[4096];

__attribute__((format(printf, 1, 2))) static void say(const char *format, ...) {
  size_t used = strlen(answer);
  va_list arguments;
  va_start(arguments, format);
  if (used) answer[used++] = ' ';
  vsnprintf(answer + used, sizeof answer - 1 - used, format, arguments);
  va_end(arguments);
}

static void say_site(const wb_site *site) {
  if (!site->tally.requests) return;
  say("%s:%s%u*%u/%u%s", site->text, wb_op_name(site->op), site->width,
      (unsigned)site->tally.requests, (unsigned)site->tally.wavefronts,
      site->tally.exact ? "" : "?");
}

static void say_value(const wb_site *site) {
  if (site->width != 1 || !site->tally.requests) return;
  if (site->tally.exact)
    say("%d", (int)site->worst.address[3]);
  else
    say("?");
}

static const char *describe(const wb_source *source, const wb_options *options,
                            void (*say_one)(const wb_site *)) {
  wb_result *result;
  wb_error error;
  answer[0] = 0;
  wb_status status = wb_analyze(source, options, &result, &error);
  if (status) {
    say("%s: %s",
        status == WB_UNSUPPORTED ? "unsupported"
        : status == WB_LIMIT     ? "limit"
                                 : "bad",
        error.message);
    return answer;
  }
  for (const wb_launch *one = result->launches; one < result->launches + result->launch_count;
       one++) {
    for (size_t i = 0; i < one->site_count; i++) say_one(&one->sites[i]);
    for (size_t i = 0; i < one->note_count; i++) say("[%s]", one->notes[i].name);
  }
  wb_result_free(result);
  return answer;
}

const char *probe_sites(const wb_source *source, const wb_options *options) {
  return describe(source, options, say_site);
}

static const char *describe_kernel(const probe *code, const char *array,
                                   void (*say_one)(const wb_site *)) {
  static char text[1 << 14];
  snprintf(text, sizeof text,
           "#define SEE(...) seen[__VA_ARGS__] = 0\n%s\n"
           "__global__ void k(int *out) {\n__shared__ %s; int t = threadIdx.x;\n%s\n}",
           code->before, array, code->body);
  wb_options options = {.kernel = "k",
                        .grid = {1, 1, 1},
                        .block = {32, 1, 1},
                        .as_written = true,
                        .work_limit = 100000};
  return describe(&(wb_source){.path = "probe.cu", .text = text}, &options, say_one);
}

const char *probe_accesses(const probe *code) {
  return describe_kernel(code, "alignas(16) int s[1024]", say_site);
}

const char *probe_values(const probe *code) {
  return describe_kernel(code, "volatile char seen[16384]", say_value);
}
