#include "report/picture.h"

#include "base/bits.h"
#include "report/phrases.h"

static void fill_cells(wb_picture *picture) {
  const wb_schedule *s = &picture->schedule;
  uint32_t in_pass[WB_MAX_PASSES] = {0};
  WB_EACH_LANE (lane, s->lanes)
    for (uint32_t piece = 0; piece < s->pieces; piece++)
      in_pass[s->pass_of[lane][piece]] |= 1u << lane;
  WB_EACH_LANE (lane, s->lanes)
    for (uint32_t piece = 0; piece < s->pieces; piece++) {
      uint32_t pass = s->pass_of[lane][piece], column = s->banks ? s->bank_of[lane][piece] : lane;
      uint32_t *cell = &picture->cells[pass * picture->columns + column];
      *cell |= s->banks ? 1u << lane : in_pass[pass];
      picture->has_sharing |= wb_popcount(*cell) > 1;
    }
}

static bool shares_rows(const wb_picture *picture) {
  const uint32_t *address = picture->request->address, word = picture->arch->bank_bytes;
  for (uint32_t i = 0; i < picture->schedule.pass_count * picture->columns; i++)
    WB_EACH_LANE (lane, picture->cells[i])
      if (address[lane] / word != address[wb_trailing_zeros(picture->cells[i])] / word) return true;
  return false;
}

static const char *counted(wb_page *page, uint32_t least, uint32_t most, const char *noun) {
  const char *worst = wb_phrase_count(page, most, noun);
  return least == most ? worst : WB_PHRASE(page, "%u to %s", least, worst);
}

static const char *headline(wb_page *page, const wb_picture *picture) {
  const wb_cost *cost = &picture->schedule.cost;
  const char *ways = cost->ways <= 1 ? "No conflict"
                     : cost->ways_min == cost->ways
                         ? WB_PHRASE(page, "%d-way conflict", cost->ways)
                         : WB_PHRASE(page, "%d-way to %d-way", cost->ways_min, cost->ways);
  return WB_PHRASE(page, "%s: %s for one %d-byte %s on %s (%s)", ways,
                   counted(page, cost->wavefronts_min, cost->wavefronts, "wavefront"),
                   picture->request->width, wb_op_name((wb_op)picture->request->op),
                   picture->arch->name, wb_evidence_name((wb_evidence)cost->evidence));
}

wb_picture *wb_picture_make(wb_page *page, const wb_arch *arch, const wb_request *request) {
  wb_picture *picture = WB_NEW(page->context, wb_picture, 1);
  const wb_schedule *schedule = &picture->schedule;
  if (wb_request_schedule(arch, request, &picture->schedule))
    wb_fail(page->context, WB_BAD_REQUEST, NULL, "the request is not valid");
  picture->arch = arch;
  picture->request = request;
  picture->columns = schedule->banks ? schedule->banks : 32;
  picture->cells = WB_NEW(page->context, uint32_t, schedule->pass_count * picture->columns + 1);
  picture->has_idle = schedule->lanes != UINT32_MAX;
  fill_cells(picture);
  picture->shares_rows = shares_rows(picture);
  picture->headline = headline(page, picture);
  picture->rule = wb_picture_rule(page, picture);
  return picture;
}

uint32_t wb_picture_label(const wb_picture *picture, uint32_t lanes, uint32_t column) {
  return picture->schedule.banks ? wb_trailing_zeros(lanes) : column;
}

const char *wb_picture_heading(wb_page *page, const wb_picture *picture, uint32_t pass) {
  const wb_schedule *s = &picture->schedule;
  const wb_pass *start = &s->passes[pass];
  if (start->turn || (s->group_lanes == 32 && s->parts == 1)) return NULL;
  uint32_t turns = 1, first = start->group * s->group_lanes;
  uint32_t bytes = picture->request->width / s->parts, byte = start->part * bytes;
  while (pass + turns < s->pass_count && start[turns].turn) turns++;
  return WB_PHRASE(page, "%s%s: %s",
                   s->group_lanes > 1
                       ? WB_PHRASE(page, "lanes %u-%u", first, first + s->group_lanes - 1)
                       : WB_PHRASE(page, "lane %u", first),
                   s->parts > 1 ? WB_PHRASE(page, ", bytes %u-%u", byte, byte + bytes - 1) : "",
                   wb_phrase_count(page, turns, "pass"));
}

const char *wb_picture_sharing(const wb_picture *picture) {
  wb_kind kind = wb_op_kind((wb_op)picture->request->op);
  if (picture->shares_rows) return "one row";
  return kind == WB_SHARED_LOAD || kind == WB_CONSTANT_LOAD ? "broadcast" : "merged";
}
