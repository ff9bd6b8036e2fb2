#include "report/phrases.h"

#include "report/figures.h"

#include <inttypes.h>
#include <string.h>

const char *wb_phrase_range(wb_page *page, uint64_t least, uint64_t most, bool unbounded) {
  if (unbounded) return WB_PHRASE(page, "%" PRIu64 "+", least);
  if (least == most) return WB_PHRASE(page, "%" PRIu64, most);
  return WB_PHRASE(page, "%" PRIu64 "..%" PRIu64, least, most);
}

const char *wb_phrase_count(wb_page *page, uint64_t count, const char *noun) {
  const char *plural = noun[strlen(noun) - 1] == 's' ? "es" : "s";
  return WB_PHRASE(page, "%" PRIu64 " %s%s", count, noun, count == 1 ? "" : plural);
}

const char *wb_phrase_wavefronts(wb_page *page, const wb_tally *tally) {
  if (tally->unbounded && !tally->wavefronts_min) return "an unknown number of wavefronts";
  if (tally->unbounded)
    return WB_PHRASE(page, "at least %s",
                     wb_phrase_count(page, tally->wavefronts_min, "wavefront"));
  if (tally->wavefronts_min == tally->wavefronts)
    return wb_phrase_count(page, tally->wavefronts, "wavefront");
  return WB_PHRASE(page, "%" PRIu64 " to %" PRIu64 " wavefronts", tally->wavefronts_min,
                   tally->wavefronts);
}

static uint32_t dimensions(wb_dim3 shape) { return shape.z > 1 ? 3 : shape.y > 1 ? 2 : 1; }

static const char *coordinates(wb_page *page, wb_dim3 point, uint32_t count) {
  if (count == 1) return WB_PHRASE(page, "%" PRIu32, point.x);
  if (count == 2) return WB_PHRASE(page, "%" PRIu32 ",%" PRIu32, point.x, point.y);
  return WB_PHRASE(page, "%" PRIu32 ",%" PRIu32 ",%" PRIu32, point.x, point.y, point.z);
}

const char *wb_phrase_shape(wb_page *page, wb_dim3 shape) {
  return coordinates(page, wb_shape_filled(shape), dimensions(shape));
}

static const char *point_within(wb_page *page, wb_dim3 point, wb_dim3 shape) {
  const char *text = coordinates(page, point, dimensions(shape));
  return dimensions(shape) == 1 ? text : WB_PHRASE(page, "(%s)", text);
}

const char *wb_phrase_location(wb_page *page, wb_location location) {
  const char *file = location.file && *location.file ? location.file : "<input>";
  if (!location.line) return file;
  if (!location.column) return WB_PHRASE(page, "%s:%" PRIu32, file, location.line);
  return WB_PHRASE(page, "%s:%" PRIu32 ":%" PRIu32, file, location.line, location.column);
}

bool wb_is_expression(const wb_site *site) {
  return site->location.file && !strcmp(site->location.file, "-e");
}

const char *wb_phrase_access(wb_page *page, const wb_site *site) {
  static const char *const nouns[WB_KIND_COUNT] = {"load", "store", "atomic", "constant load"};
  static const char *const links[WB_KIND_COUNT] = {"of", "to", "on", "of"};
  wb_kind kind = wb_op_kind(site->op);
  if (wb_is_expression(site) && page->result->launches->site_count > 1)
    return WB_PHRASE(page, "%s at `%s`", nouns[kind],
                     wb_page_clip(page, site->text, WB_PAGE_COLUMNS / 2));
  if (wb_is_expression(site) || !site->array || !*site->array) return nouns[kind];
  return WB_PHRASE(page, "%s %s `%s`", nouns[kind], links[kind], site->array);
}

static const char *degree(wb_page *page, const wb_tally *tally) {
  if (tally->max_ways_min == tally->max_ways || tally->max_ways == 1)
    return WB_PHRASE(page, "is %" PRIu32 "-way", tally->max_ways);
  if (tally->max_ways_min <= 1)
    return WB_PHRASE(page, "may be up to %" PRIu32 "-way", tally->max_ways);
  return WB_PHRASE(page, "is %" PRIu32 "-way to %" PRIu32 "-way", tally->max_ways_min,
                   tally->max_ways);
}

const char *wb_phrase_finding(wb_page *page, const wb_site *site) {
  const wb_tally *tally = &site->tally;
  const char *cost =
      WB_PHRASE(page, "%s: it costs %s", degree(page, tally), wb_phrase_wavefronts(page, tally));
  uint64_t pass = wb_cost_of_pass(&page->result->arch, site->op).wavefronts;
  uint64_t ideal = tally->wavefronts - tally->conflicts * pass;
  if (tally->unbounded || !tally->conflicts ||
      ideal != tally->wavefronts_min - tally->conflicts_min * pass)
    return cost;
  return WB_PHRASE(page, "%s where %" PRIu64 " would do", cost, ideal);
}

static const char *thread_name(wb_page *page, wb_dim3 block, uint32_t warp, uint32_t lane) {
  return point_within(page, wb_shape_point(block, warp * 32ull + lane), block);
}

/* Why lanes can clash although they want the same word. */
static const char *same_word_rule(const wb_arch *arch, const wb_request *request, wb_clash clash) {
  wb_op op = (wb_op)request->op;
  bool same_word = request->address[clash.lanes[0]] / 4 == request->address[clash.lanes[1]] / 4;
  if (!same_word || op == WB_LOAD_CONSTANT) return "";
  if (op == WB_LOAD && arch->features & WB_ONE_BROADCAST)
    return " (a pass broadcasts only one word)";
  return op == WB_LOAD ? "" : " (they take turns even on one word)";
}

const char *wb_phrase_clash(wb_page *page, const wb_launch *launch, const wb_site *site) {
  wb_clash clash;
  if (!site->worst.mask || !wb_request_clash(&page->result->arch, &site->worst, &clash))
    return NULL;
  uint32_t a = clash.lanes[0], b = clash.lanes[1], warp = site->worst_warp;
  const char *place = wb_op_kind(site->op) == WB_CONSTANT_LOAD
                          ? "the constant cache"
                          : WB_PHRASE(page, "bank %d", clash.bank);
  const char *block =
      wb_shape_size(launch->grid) > 1
          ? WB_PHRASE(page, " of block %s", point_within(page, site->worst_block, launch->grid))
          : "";
  return WB_PHRASE(page,
                   "lanes %" PRIu32 " and %" PRIu32 " clash in %s: threads %s and %s%s, at bytes "
                   "%" PRIu32 " and %" PRIu32 "%s",
                   a, b, place, thread_name(page, launch->block, warp, a),
                   thread_name(page, launch->block, warp, b), block, site->worst.address[a],
                   site->worst.address[b],
                   same_word_rule(&page->result->arch, &site->worst, clash));
}

const char *wb_phrase_doubt(wb_page *page, const wb_site *site) {
  if (site->tally.exact || !wb_tally_has_requests(&site->tally)) return NULL;
  if (!site->doubt) return "the rule for this generation leaves the cost open";
  if (!site->doubt_location.line) return WB_PHRASE(page, "the cost depends on %s", site->doubt);
  return WB_PHRASE(page, "the cost depends on %s (%s)", site->doubt,
                   wb_phrase_location(page, site->doubt_location));
}

const char *wb_phrase_full_finding(wb_page *page, const wb_launch *launch, const wb_site *site) {
  const char *doubt = wb_phrase_doubt(page, site), *clash = wb_phrase_clash(page, launch, site);
  return WB_PHRASE(page, "%s%s%s%s%s", wb_phrase_finding(page, site), doubt ? "; " : "",
                   doubt ? doubt : "", clash ? "; " : "", clash ? clash : "");
}

const char *wb_phrase_note(wb_page *page, const wb_note *note) {
  static const struct {
    const char *before, *after;
  } wording[] = {
      [WB_NOTE_UNMODELLED] = {"", " touches shared memory, and is not modelled"},
      [WB_NOTE_UNKNOWN_SPACE] = {"", " is not declared, and may be shared memory"},
      [WB_NOTE_UNSEEN_CALL] = {"the call to ", " is not followed"},
      [WB_NOTE_MISSING] = {"the launch needs ", ""},
      [WB_NOTE_SKIPPED] = {"kernel ", " was not analysed"},
  };
  bool explained = note->kind != WB_NOTE_MISSING && note->message && *note->message;
  if (explained && strchr(note->message, '`')) return note->message; /* it names its subject */
  return WB_PHRASE(page, "%s`%s`%s%s%s", wording[note->kind].before, note->name ? note->name : "",
                   wording[note->kind].after, explained ? ": " : "",
                   explained ? note->message : "");
}

/* Adds each missing option with a word to replace. Returns whether the grid is among them. */
static bool add_missing_options(wb_page *page, wb_text *line, const wb_launch *launch) {
  bool lacks_grid = false;
  for (size_t i = 0; i < launch->note_count; i++) {
    const char *option = launch->notes[i].name;
    if (launch->notes[i].kind != WB_NOTE_MISSING) continue;
    const char *space = strchr(option, ' ');
    bool is_grid = !strcmp(option, "--grid");
    lacks_grid |= is_grid;
    if (space)
      wb_text_printf(line, " %.*s %s=VALUE", (int)(space - option), option,
                     wb_page_shell_word(page, space + 1));
    else
      wb_text_printf(line, " %s %s", option, is_grid ? "X,Y,Z" : "VALUE");
  }
  return lacks_grid;
}

const char *wb_phrase_completion(wb_page *page, const wb_launch *launch) {
  wb_text line = {.context = page->context};
  for (size_t i = 0; i < page->report->command_length; i++)
    wb_text_printf(&line, "%s ", wb_page_shell_word(page, page->report->command[i]));
  if (launch->kernel && *launch->kernel)
    wb_text_printf(&line, "--kernel %s ", wb_page_shell_word(page, launch->kernel));
  wb_text_printf(&line, "--block %s", wb_phrase_shape(page, launch->block));
  if (launch->dynamic_shared_bytes)
    wb_text_printf(&line, " --smem %" PRIu32, launch->dynamic_shared_bytes);
  if (!add_missing_options(page, &line, launch))
    wb_text_printf(&line, " --grid %s", wb_phrase_shape(page, launch->grid));
  return line.chars;
}
