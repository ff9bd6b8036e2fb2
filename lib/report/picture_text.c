/* A picture for a terminal: three characters a column. */
#include "base/bits.h"
#include "report/picture.h"

enum { COLUMNS_AT_ONCE = 32 };

typedef struct drawing {
  wb_page *page;
  const wb_picture *picture;
  bool colour;
} drawing;

static void end_row(const drawing *d) { wb_page_line(d->page, ""); }

static void write_cell(const drawing *d, const char *text, uint32_t turn, bool shared) {
  const char *colour = turn ? "\033[1;31m" : shared ? "\033[36m" : "\033[32m";
  wb_text_printf(&d->page->text, "%s%3s%s", d->colour ? colour : "", text,
                 d->colour ? "\033[0m" : "");
}

static void write_number(const drawing *d, uint32_t number, uint32_t turn, bool shared) {
  write_cell(d, WB_PHRASE(d->page, "%s%u", shared ? "*" : "", number), turn, shared);
}

static void write_scale(const drawing *d, const char *name, uint32_t first, uint32_t end) {
  wb_text_printf(&d->page->text, "%s", name);
  for (uint32_t i = first; i < end; i++) wb_text_printf(&d->page->text, "%3u", i);
  end_row(d);
}

/* Under each lane's number, its first bank or its first pass. */
static void write_lanes(const drawing *d, bool banks) {
  const wb_schedule *s = &d->picture->schedule;
  wb_text_printf(&d->page->text, "%s", banks ? "bank" : "pass");
  for (uint32_t lane = 0; lane < 32; lane++) {
    uint32_t turn = s->passes[s->pass_of[lane][0]].turn;
    if (s->lanes >> lane & 1)
      write_number(d, banks ? s->bank_of[lane][0] : turn + 1, turn, false);
    else
      wb_text_printf(&d->page->text, "  -");
  }
  end_row(d);
}

static void write_groups(const drawing *d) {
  uint32_t size = d->picture->schedule.group_lanes;
  if (size == 32) return;
  wb_text_printf(&d->page->text, "group");
  for (uint32_t at = 0; at < 3 * 32 - 1; at++) {
    uint32_t place = at % (3 * size), last = 3 * size - 1;
    wb_text_append(&d->page->text,
                   !place              ? "["
                   : place == last     ? " "
                   : place == last - 1 ? "]"
                                       : "-",
                   1);
  }
  end_row(d);
}

static void write_pass(const drawing *d, uint32_t pass, uint32_t first, uint32_t end) {
  const char *heading = wb_picture_heading(d->page, d->picture, pass);
  uint32_t turn = d->picture->schedule.passes[pass].turn;
  if (heading) wb_page_line(d->page, heading);
  wb_text_printf(&d->page->text, "%3u|", turn + 1);
  for (uint32_t column = first; column < end; column++) {
    uint32_t lanes = wb_picture_cell(d->picture, pass, column);
    bool shared = wb_popcount(lanes) > 1;
    bool is_wide = d->picture->schedule.banks && d->picture->schedule.pieces > 1;
    if (lanes && is_wide && column > first &&
        lanes == wb_picture_cell(d->picture, pass, column - 1))
      write_cell(d, "===", turn, shared);
    else if (lanes)
      write_number(d, wb_picture_label(d->picture, lanes, column), turn, shared);
    else
      wb_text_printf(&d->page->text, "  .");
  }
  end_row(d);
}

static void write_key(const drawing *d) {
  const wb_picture *picture = d->picture;
  const char *sharing =
      WB_PHRASE(d->page, " A star means %s: several lanes at once%s.", wb_picture_sharing(picture),
                picture->schedule.banks ? ", of which the first is shown" : "");
  WB_PARAGRAPH(d->page, 0, "Each row is a pass, and shows the lane%s.%s%s%s",
               picture->schedule.banks ? " that each bank serves" : "s that it serves",
               picture->schedule.cost.conflicts ? " Every pass after the first is a conflict." : "",
               picture->has_sharing ? sharing : "",
               picture->has_idle ? " A dash is an idle lane." : "");
}

void wb_picture_text(wb_page *page, const wb_picture *picture, bool colour) {
  const drawing d = {page, picture, colour};
  const wb_schedule *s = &picture->schedule;
  wb_page_paragraph(page, 0, picture->headline);
  if (picture->origin) wb_page_paragraph(page, 0, picture->origin);
  wb_page_line(page, "");
  write_groups(&d);
  write_scale(&d, "lane", 0, 32);
  if (s->banks) write_lanes(&d, true);
  write_lanes(&d, false);
  for (uint32_t first = 0; first < picture->columns; first += COLUMNS_AT_ONCE) {
    uint32_t end = WB_MIN(first + COLUMNS_AT_ONCE, picture->columns);
    wb_page_line(page, "");
    write_scale(&d, s->banks ? "bank" : "lane", first, end);
    for (uint32_t pass = 0; pass < s->pass_count; pass++) write_pass(&d, pass, first, end);
  }
  wb_page_line(page, "");
  write_key(&d);
  wb_page_line(page, "");
  wb_page_paragraph(page, 0, picture->rule);
  if (picture->caveat) wb_page_paragraph(page, 0, picture->caveat);
}
