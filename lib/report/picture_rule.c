/* The sentence that names the rule at work: how the lanes are grouped, and why they wait. */
#include "base/bits.h"
#include "model/rule.h"
#include "report/picture.h"

#include <ctype.h>

/* NULL if the whole warp goes at once. */
static const char *grouping(wb_page *page, const wb_picture *picture) {
  const wb_schedule *s = &picture->schedule;
  uint32_t op = picture->request->op, width = picture->request->width;
  const char *by = s->group_lanes == 16   ? "by half-warps"
                   : s->group_lanes == 32 ? "as a whole warp"
                                          : WB_PHRASE(page, "in groups of %u", s->group_lanes);
  if (op >= WB_LDMATRIX_X1 && op <= WB_STMATRIX_X4 && s->group_lanes == 8)
    return "each matrix is a group of 8 lanes, a row for each";
  if (s->paired) return WB_PHRASE(page, "lanes that pair up on their addresses are served %s", by);
  if (s->parts > 1)
    return WB_PHRASE(page, "lanes are served %s, %u bytes at a time", by, width / s->parts);
  if (s->group_lanes == 32) return NULL;
  if (s->group_lanes == picture->arch->group_lanes)
    return WB_PHRASE(page, "lanes are served %s", by);
  return WB_PHRASE(page, "lanes of %u bytes are served %s", width, by);
}

/* The first two lanes of the longest queue, as drawn. False if no lane waits. */
static bool find_clash(const wb_schedule *s, wb_clash *clash) {
  const wb_pass *last = s->passes;
  for (uint32_t i = 0; i < s->pass_count; i++)
    if (s->passes[i].turn > last->turn) last = &s->passes[i];
  uint32_t deepest = (uint32_t)(last - s->passes), first = deepest - last->turn;
  for (uint32_t i = 32 * s->pieces; i--;)
    if (s->lanes >> i / s->pieces & 1 && s->pass_of[i / s->pieces][i % s->pieces] == deepest)
      clash->bank = s->bank_of[i / s->pieces][i % s->pieces];
  for (uint32_t i = 32 * s->pieces; i--;) {
    uint32_t lane = i / s->pieces, turn = s->pass_of[lane][i % s->pieces] - first;
    if (s->lanes >> lane & 1 && turn < 2 && s->bank_of[lane][i % s->pieces] == clash->bank)
      clash->lanes[turn] = (uint8_t)lane;
  }
  return last->turn;
}

static const char *why_lanes_wait(wb_page *page, const wb_picture *picture, const wb_rule *rule,
                                  wb_clash clash) {
  const uint32_t a = clash.lanes[0], b = clash.lanes[1], *address = picture->request->address;
  const char *lanes = WB_PHRASE(page, "lanes %u and %u", a, b);
  const char *bytes = WB_PHRASE(page, "(bytes %u and %u)", address[a], address[b]);
  if (!picture->schedule.banks)
    return WB_PHRASE(page, "constant memory serves one address a pass, and %s differ %s", lanes,
                     bytes);
  if (a == b)
    return WB_PHRASE(page, "a bank delivers one word a pass, and lane %u wants several of bank %d",
                     a, clash.bank);
  if (wb_rule_cell(rule, address[a]) == wb_rule_cell(rule, address[b]))
    return WB_PHRASE(page, "%s, so %s take turns in bank %d even on one word",
                     rule->one_broadcast ? "a pass broadcasts only one word"
                                         : "this operation does not merge lanes",
                     lanes, clash.bank);
  if (!rule->cell_shift)
    return WB_PHRASE(page, "stores merge only at one address, and %s differ in bank %d %s", lanes,
                     clash.bank, bytes);
  if (rule->twin)
    return WB_PHRASE(page,
                     "a bank delivers its two words of one %u-byte row in a pass, but %s want "
                     "different rows of bank %d %s",
                     wb_arch_pass_bytes(picture->arch), lanes, clash.bank, bytes);
  return WB_PHRASE(page,
                   "a bank delivers one %sword a pass, but %s want different words of bank %d %s",
                   picture->arch->bank_bytes == 8 ? "8-byte " : "", lanes, clash.bank, bytes);
}

static const char *why_none_waits(wb_page *page, const wb_picture *picture, bool grouped) {
  const char *each = grouped ? "within a group " : "";
  if (!picture->schedule.banks)
    return WB_PHRASE(page, "%severy lane reads one address, which constant memory broadcasts",
                     each);
  if (!picture->has_sharing)
    return WB_PHRASE(page, "%sno two lanes use the same bank, so one pass serves them all", each);
  if (picture->shares_rows)
    return WB_PHRASE(
        page, "%slanes that meet in a bank want words of one %u-byte row, which share a pass", each,
        wb_arch_pass_bytes(picture->arch));
  return WB_PHRASE(page, "%slanes that meet in a bank want the same word, which is %s in one pass",
                   each, wb_picture_sharing(picture));
}

/* What the cost has beyond the passes that are drawn. */
static const char *remainder_of_cost(const wb_picture *picture, const wb_rule *rule) {
  const wb_cost *cost = &picture->schedule.cost;
  bool open = cost->wavefronts_min != cost->wavefronts;
  if (rule->extra) return "; a 16-byte access mostly takes one more pass, which is not drawn";
  if (rule->one_broadcast && open) return "; the hardware picks the order, and this is the slowest";
  if (rule->turns == 1) return "";
  return open ? "; each pass of a compare-and-swap is 2 wavefronts, and retries can add more"
              : "; each pass of a compare-and-swap is 2 wavefronts";
}

const char *wb_picture_rule(wb_page *page, const wb_picture *picture) {
  wb_rule rule;
  wb_clash clash = {{0}, 0};
  const wb_request *request = picture->request;
  if (!picture->schedule.lanes || !wb_rule_find(picture->arch, request->op, request->width, &rule))
    return "No lane is active, so the request costs nothing.";
  const char *groups = grouping(page, picture);
  const char *reason = find_clash(&picture->schedule, &clash)
                           ? why_lanes_wait(page, picture, &rule, clash)
                           : why_none_waits(page, picture, groups);
  char *sentence = WB_PHRASE(page, "%s%s%s%s.", groups ? groups : "", groups ? "; " : "", reason,
                             remainder_of_cost(picture, &rule));
  sentence[0] = (char)toupper((unsigned char)sentence[0]);
  return sentence;
}
