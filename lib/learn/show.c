/* What the student sees: the list, a question, and the verdict on an answer. */
#include "base/bits.h"
#include "learn/lesson.h"
#include "report/picture.h"

#include <string.h>

typedef struct subject {
  wb_picture_format format;
  const wb_lesson *lesson;
  wb_lesson *const *lessons;
  size_t count;
  const char *answer;
  wb_grade grade;
  wb_context *context;
} subject;

static wb_json open_object(wb_page *page) {
  wb_json json = {.text = &page->text};
  wb_json_open(&json, NULL, '{');
  wb_json_number(&json, "schema", WB_JSON_SCHEMA);
  return json;
}

static void close_object(wb_page *page, wb_json *json) {
  wb_json_close(json, '}');
  wb_page_line(page, "");
}

static void describe(wb_json *json, const wb_lesson *lesson) {
  wb_json_string(json, "name", lesson->name);
  wb_json_string(json, "title", lesson->title);
  wb_json_string(json, "arch", lesson->arch.name);
  wb_json_string(json, "ask", wb_ask_names[lesson->ask]);
  wb_json_string(json, "question", lesson->question);
}

static void list_as_json(wb_page *page) {
  const subject *s = page->subject;
  wb_json json = open_object(page);
  wb_json_open(&json, "lessons", '[');
  for (size_t i = 0; i < s->count; i++) {
    wb_json_open(&json, NULL, '{');
    describe(&json, s->lessons[i]);
    wb_json_close(&json, '}');
  }
  wb_json_close(&json, ']');
  close_object(page, &json);
}

static void list_as_text(wb_page *page) {
  const subject *s = page->subject;
  int width = 0;
  for (size_t i = 0; i < s->count; i++) width = WB_MAX(width, (int)strlen(s->lessons[i]->name));
  for (size_t i = 0; i < s->count; i++)
    WB_LINE(page, "%3zu  %-*s  %s", i + 1, width, s->lessons[i]->name, s->lessons[i]->title);
}

wb_status wb_lesson_list(wb_lesson *const *lessons, size_t count, wb_picture_format format,
                         const wb_report *report) {
  return wb_page_publish(format == WB_PICTURE_JSON ? list_as_json : list_as_text, NULL,
                         &(subject){.lessons = lessons, .count = count}, report);
}

static void ask_as_json(wb_page *page) {
  wb_json json = open_object(page);
  describe(&json, page->subject);
  close_object(page, &json);
}

static void ask_as_text(wb_page *page) {
  const wb_lesson *lesson = page->subject;
  WB_PARAGRAPH(page, 0, "%s (on %s)", lesson->title, lesson->arch.name);
  wb_page_line(page, "");
  wb_page_paragraph(page, 0, lesson->question);
  wb_page_line(page, "");
  wb_page_line(page, lesson->ask == WB_ASK_EXPRESSION ? "Answer with a C expression."
                                                      : "Answer with a whole number.");
}

wb_status wb_lesson_ask(const wb_lesson *lesson, wb_picture_format format,
                        const wb_report *report) {
  return wb_page_publish(format == WB_PICTURE_JSON ? ask_as_json : ask_as_text, NULL, lesson,
                         report);
}

/* NULL if the answer did not get as far as a cost. */
static const wb_picture *picture_of(wb_page *page, const subject *s) {
  if (!s->grade.has_cost || !s->grade.worst.mask) return NULL;
  wb_picture *picture = wb_picture_make(page, &s->lesson->arch, &s->grade.worst);
  if (s->grade.worst_name)
    picture->origin = WB_PHRASE(page, "the worst request of %s", s->grade.worst_name);
  return picture;
}

static void grade_as_json(wb_page *page) {
  const subject *s = page->subject;
  const wb_picture *picture = picture_of(page, s);
  wb_json json = open_object(page);
  wb_json_string(&json, "name", s->lesson->name);
  wb_json_string(&json, "answer", s->answer);
  wb_json_bool(&json, "correct", s->grade.right);
  wb_json_string(&json, "reason", s->grade.reason);
  wb_json_string(&json, s->grade.right ? "why" : "hint",
                 s->grade.right ? s->lesson->why : s->lesson->hint);
  if (picture) {
    wb_json_number(&json, "ways", s->grade.total.max_ways);
    wb_json_number(&json, "wavefronts", s->grade.total.wavefronts);
    wb_json_number(&json, "conflicts", s->grade.total.conflicts);
    wb_json_open(&json, "worst", '{');
    wb_picture_json(&json, picture);
    wb_json_close(&json, '}');
  }
  close_object(page, &json);
}

/* The verdict comes last, where it stays in sight under a tall picture. */
static void grade_as_text(wb_page *page) {
  const subject *s = page->subject;
  const wb_picture *picture = picture_of(page, s);
  if (picture) {
    wb_picture_text(page, picture, s->format == WB_PICTURE_COLOUR);
    wb_page_line(page, "");
  }
  WB_PARAGRAPH(page, 0, "%s. %s", s->grade.right ? "Right" : "Wrong", s->grade.reason);
  if (s->grade.right && s->lesson->why) wb_page_paragraph(page, 0, s->lesson->why);
  if (!s->grade.right && s->lesson->hint) WB_PARAGRAPH(page, 0, "Hint: %s", s->lesson->hint);
}

static void judge_subject(void *argument) {
  subject *s = argument;
  s->grade = wb_judge(s->context, s->lesson, s->answer);
}

wb_status wb_lesson_grade(const wb_lesson *lesson, const char *answer, wb_picture_format format,
                          const wb_report *report, bool *right, wb_error *error) {
  *right = false;
  if (!lesson || !answer) return wb_error_set(error, WB_BAD_INPUT, NULL, "no answer was given");
  wb_context context;
  wb_context_open(&context, lesson->allocator, error);
  subject s = {.format = format, .lesson = lesson, .answer = answer, .context = &context};
  wb_status status = wb_try(&context, judge_subject, &s);
  if (!status && report) {
    status = wb_page_publish(format == WB_PICTURE_JSON ? grade_as_json : grade_as_text, NULL, &s,
                             report);
    if (status) wb_error_set(error, status, NULL, "the verdict could not be written");
  }
  *right = !status && s.grade.right;
  wb_context_clear(&context);
  return status;
}
