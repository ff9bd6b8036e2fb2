/* A picture as the members of a JSON object. */
#include "base/bits.h"
#include "report/picture.h"

static void write_cost(wb_json *json, const wb_cost *cost) {
  wb_json_number(json, "wavefronts", cost->wavefronts);
  wb_json_number(json, "wavefronts_min", cost->wavefronts_min);
  wb_json_number(json, "conflicts", cost->conflicts);
  wb_json_number(json, "ways", cost->ways);
  wb_json_string(json, "evidence", wb_evidence_name((wb_evidence)cost->evidence));
}

static void write_lanes(wb_json *json, uint32_t lanes) {
  wb_json_open(json, "lanes", '[');
  WB_EACH_LANE (lane, lanes) wb_json_number(json, NULL, lane);
  wb_json_close(json, ']');
}

static void write_pass(wb_json *json, const wb_picture *picture, uint32_t number) {
  const wb_pass *pass = &picture->schedule.passes[number];
  uint32_t lanes = 0;
  for (uint32_t column = 0; column < picture->columns; column++)
    lanes |= wb_picture_cell(picture, number, column);
  wb_json_open(json, NULL, '{');
  wb_json_number(json, "group", pass->group);
  wb_json_number(json, "part", pass->part);
  wb_json_bool(json, "conflict", pass->turn);
  write_lanes(json, lanes);
  wb_json_close(json, '}');
}

/* A value for each lane, and null for an idle one. */
static void write_by_lane(wb_json *json, const char *key, const wb_picture *picture, bool banks) {
  const wb_schedule *s = &picture->schedule;
  wb_json_open(json, key, '[');
  for (uint32_t lane = 0; lane < 32; lane++)
    if (s->lanes >> lane & 1)
      wb_json_number(json, NULL, banks ? s->bank_of[lane][0] : picture->request->address[lane]);
    else
      wb_json_raw(json, NULL, "null");
  wb_json_close(json, ']');
}

void wb_picture_json(wb_json *json, const wb_picture *picture) {
  const wb_schedule *s = &picture->schedule;
  wb_json_string(json, "arch", picture->arch->name);
  wb_json_string(json, "op", wb_op_name((wb_op)picture->request->op));
  wb_json_number(json, "width", picture->request->width);
  write_cost(json, &s->cost);
  wb_json_string(json, "origin", picture->origin);
  wb_json_string(json, "rule", picture->rule);
  wb_json_string(json, "caveat", picture->caveat);
  write_by_lane(json, "addresses", picture, false);
  if (s->banks) write_by_lane(json, "banks", picture, true);
  wb_json_number(json, "group_lanes", s->group_lanes);
  wb_json_open(json, "passes", '[');
  for (uint32_t pass = 0; pass < s->pass_count; pass++) write_pass(json, picture, pass);
  wb_json_close(json, ']');
}
