/* Exercises that check an answer by simulation. docs/teaching.md describes their files. */
#ifndef WARPBANK_LEARN_H
#define WARPBANK_LEARN_H

#include "explain.h"

WB_BEGIN_API

typedef struct wb_lesson wb_lesson;

/* Reads an exercise, and checks that its own solution is right. `path` names it in errors, and
 * less its directory, number and suffix in reports. Free the lesson with wb_lesson_free. */
WB_API wb_status wb_lesson_read(const char *path, const char *text, size_t length,
                                const wb_allocator *allocator, wb_lesson **lesson, wb_error *error);
WB_API void wb_lesson_free(wb_lesson *lesson);
WB_API const char *wb_lesson_name(const wb_lesson *lesson);

/* These three write JSON for WB_PICTURE_JSON, and otherwise text. */
WB_API wb_status wb_lesson_list(wb_lesson *const *lessons, size_t count, wb_picture_format format,
                                const wb_report *report);
WB_API wb_status wb_lesson_ask(const wb_lesson *lesson, wb_picture_format format,
                               const wb_report *report);
/* Says whether the answer is right, and why. `report` may be NULL. A wrong answer is WB_OK; one
 * that cannot be evaluated is an error. */
WB_API wb_status wb_lesson_grade(const wb_lesson *lesson, const char *answer,
                                 wb_picture_format format, const wb_report *report, bool *right,
                                 wb_error *error);

WB_END_API

#endif
