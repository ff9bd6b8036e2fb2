/* Wording that several reports share. The strings live as long as the page. */
#ifndef WB_REPORT_PHRASES_H
#define WB_REPORT_PHRASES_H

#include "report/page.h"

/* "4096", "32..4096", or "32+" if unbounded. */
const char *wb_phrase_range(wb_page *page, uint64_t least, uint64_t most, bool unbounded);
#define WB_FIGURE(page, tally, field)                                                              \
  wb_phrase_range(page, (tally)->field##_min, (tally)->field, (tally)->unbounded)
/* "1 request", "2 requests". */
const char *wb_phrase_count(wb_page *page, uint64_t count, const char *noun);
/* "1 wavefront", "32 to 1024 wavefronts", "at least 32 wavefronts". */
const char *wb_phrase_wavefronts(wb_page *page, const wb_tally *tally);
/* "32,8", as --block takes it. */
const char *wb_phrase_shape(wb_page *page, wb_dim3 shape);
/* "tile.cu:14:3", less what is not known. */
const char *wb_phrase_location(wb_page *page, wb_location location);

/* An expression has no array or line worth naming. */
bool wb_is_expression(const wb_site *site);
/* "load of `tile`", or for an expression "load". */
const char *wb_phrase_access(wb_page *page, const wb_site *site);
/* "is 32-way: it costs 1024 wavefronts where 32 would do". */
const char *wb_phrase_finding(wb_page *page, const wb_site *site);
/* Two lanes that clash, with their threads, addresses and bank. NULL if none are known. */
const char *wb_phrase_clash(wb_page *page, const wb_launch *launch, const wb_site *site);
/* What makes the site's counts a range. NULL if they are exact. */
const char *wb_phrase_doubt(wb_page *page, const wb_site *site);
/* The finding, the doubt and the clash as one line. */
const char *wb_phrase_full_finding(wb_page *page, const wb_launch *launch, const wb_site *site);
const char *wb_phrase_note(wb_page *page, const wb_note *note);
/* The command, or else just the options, that would make a partial launch whole. */
const char *wb_phrase_completion(wb_page *page, const wb_launch *launch);

#endif
