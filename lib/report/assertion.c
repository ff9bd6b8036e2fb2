/* Behind warpbank_assert.h: costs the subject, judges the claim, and words a failure. */
#include "report/assertion.h"

#include "base/bits.h"
#include "report/figures.h"
#include "report/phrases.h"

#include <stdio.h>

/* A subject's one access in its launch. */
typedef struct trial {
  const wb_subject *subject;
  wb_claim claim;
  uint64_t figure;
  const wb_arch *arch;
  wb_launch launch;
  wb_site site;
  wb_error error;
} trial;

static wb_status cost_expression(trial *trial) {
  const wb_subject *subject = trial->subject;
  wb_pattern *pattern;
  wb_status status = wb_subject_compile(subject, &pattern, &trial->error);
  if (status) return status;
  wb_options options = {.arch = trial->arch, .grid = subject->grid, .block = subject->block};
  wb_result *result;
  status = wb_pattern_analyze(pattern, &options, NULL, &result, &trial->error);
  wb_pattern_free(pattern);
  if (status) return status;
  if (result->launches->site_count) trial->site = *result->launches->sites;
  /* The strings go with the result. */
  trial->site.array = trial->site.text = trial->site.doubt = trial->site.location.file = NULL;
  wb_result_free(result);
  return WB_OK;
}

static wb_status ask_thread(trial *trial, wb_thread thread, wb_request *request) {
  const wb_subject *subject = trial->subject;
  wb_dim3 place = wb_shape_point(trial->launch.block, (uint64_t)thread.tid);
  thread.x = (int)place.x, thread.y = (int)place.y, thread.z = (int)place.z;
  int index = subject->function(&thread);
  if (index == WB_IDLE) return WB_OK;
  int64_t address = (int64_t)index * (subject->element ? subject->element : request->width);
  if (address < 0 || address > UINT32_MAX)
    return wb_error_set(&trial->error, WB_BAD_REQUEST, NULL,
                        "thread (%d,%d,%d) has index %d, which is outside the memory", thread.x,
                        thread.y, thread.z, index);
  request->address[thread.lane] = (uint32_t)address;
  request->mask |= 1u << thread.lane;
  return WB_OK;
}

static wb_status cost_warp(trial *trial, wb_thread thread) {
  wb_site *site = &trial->site;
  wb_request request = {.op = (uint8_t)site->op, .width = (uint8_t)site->width};
  int threads = (int)wb_shape_size(trial->launch.block);
  for (thread.lane = 0; thread.lane < 32; thread.lane++) {
    thread.tid = thread.warp * 32 + thread.lane;
    if (thread.tid < threads && ask_thread(trial, thread, &request)) return trial->error.status;
  }
  if (!request.mask) return WB_OK;
  wb_cost cost;
  if (wb_cost_one(trial->arch, &request, &cost)) {
    wb_status status = wb_request_check(trial->arch, &request, &trial->error);
    return wb_error_set(&trial->error, status, NULL, "warp %d: %s", thread.warp,
                        trial->error.message);
  }
  if (cost.ways > site->tally.max_ways) {
    site->worst = request;
    site->worst_block = thread.block;
    site->worst_warp = (uint32_t)thread.warp;
  }
  wb_tally_request(&site->tally, &cost);
  return WB_OK;
}

static const char *fault_in_function_subject(const trial *trial) {
  const wb_subject *subject = trial->subject;
  wb_dim3 block = wb_shape_filled(trial->launch.block);
  if (subject->condition || subject->loops->name || *subject->defines)
    return "`condition`, `loops` and `defines` go with `index`; a function has WB_IDLE and `steps`";
  if ((uint32_t)subject->op >= WB_OP_COUNT || subject->width > 16 || subject->steps < 0)
    return "`op`, `width` or `steps` is out of range";
  if ((double)block.x * block.y * block.z > trial->arch->threads_per_block)
    return "the block has more threads than the generation allows";
  return NULL;
}

static wb_status cost_function(trial *trial) {
  const wb_subject *subject = trial->subject;
  const char *fault = fault_in_function_subject(trial);
  if (fault) return wb_error_set(&trial->error, WB_BAD_INPUT, NULL, "%s", fault);
  uint32_t usual_width = wb_op_widths(trial->arch, subject->op) == 16 ? 16 : 4;
  trial->site.width = subject->width ? subject->width : usual_width;
  int warps = (int)(wb_shape_size(trial->launch.block) + 31) / 32;
  for (uint64_t block = 0; block < wb_shape_size(subject->grid); block++) {
    wb_thread thread = {.block = wb_shape_point(subject->grid, block), .user = subject->user};
    for (thread.step = 0; thread.step < WB_MAX(subject->steps, 1); thread.step++)
      for (thread.warp = 0; thread.warp < warps; thread.warp++)
        if (cost_warp(trial, thread)) return trial->error.status;
  }
  return WB_OK;
}

static wb_status cost_subject(trial *trial) {
  const wb_subject *subject = trial->subject;
  if (!trial->arch)
    return wb_error_set(&trial->error, WB_BAD_INPUT, NULL, "unknown generation or card `%s`",
                        subject->arch);
  if (!subject->index == !subject->function)
    return wb_error_set(&trial->error, WB_BAD_INPUT, NULL, "give either `index` or `function`");
  if (subject->index && (subject->steps || subject->user))
    return wb_error_set(&trial->error, WB_BAD_INPUT, NULL, "`steps` and `user` go with `function`");
  return subject->index ? cost_expression(trial) : cost_function(trial);
}

static bool surely_holds(const trial *trial) {
  const wb_tally *tally = &trial->site.tally;
  if (trial->claim == WB_AT_MOST_WAYS) return tally->requests && tally->max_ways <= trial->figure;
  return !tally->unbounded && tally->wavefronts == trial->figure &&
         tally->wavefronts_min == trial->figure;
}

static void compose_failure(wb_page *page) {
  const trial *trial = page->subject;
  const wb_site *site = &trial->site;
  bool of_ways = trial->claim == WB_AT_MOST_WAYS;
  const char *expected = WB_PHRASE(
      page, "expected %s %s on %s", of_ways ? "at most" : "exactly",
      wb_phrase_count(page, trial->figure, of_ways ? "way" : "wavefront"), trial->arch->name);
  if (!wb_tally_has_requests(&site->tally)) {
    WB_LINE(page, "%s, but no thread makes the access", expected);
    return;
  }
  WB_LINE(page, "%s, but the %s %s", expected, wb_phrase_access(page, site),
          wb_phrase_full_finding(page, &trial->launch, site));
}

typedef struct message_buffer {
  char *chars;
  size_t size;
} message_buffer;

static bool keep_message(void *user, const char *text, size_t length) {
  message_buffer *buffer = user;
  return snprintf(buffer->chars, buffer->size, "%.*s", (int)length - 1, text) >= 0; /* no newline */
}

bool wb_claim_holds(const wb_subject *subject, wb_claim claim, uint64_t figure, char *message,
                    size_t size) {
  trial trial = {subject,
                 claim,
                 figure,
                 wb_arch_find(subject->arch ? subject->arch : "sm_90"),
                 .launch = {.grid = subject->grid,
                            .block = subject->block.x ? subject->block : (wb_dim3){32, 1, 1}},
                 .site = {.op = subject->op, .tally = {.exact = true}}};
  if (size) *message = '\0';
  wb_report report = {.write = keep_message, .user = &(message_buffer){message, size}};
  if (trial.arch && (subject->path || subject->source || subject->symbols->name))
    return wb_whole_claim_holds(subject, subject->arch ? trial.arch : NULL, claim, figure, report);
  if (cost_subject(&trial)) {
    wb_report_error(&trial.error, &report);
    return false;
  }
  if (surely_holds(&trial)) return true;
  wb_page_publish(compose_failure, &(wb_result){.arch = *trial.arch}, &trial, &report);
  return false;
}
