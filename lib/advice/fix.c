/* wb_fix_find: search for each array, patch the source, and say what came of it. */
#include "advice/subject.h"
#include "analysis/owner.h"

typedef struct job {
  const wb_result *result;
  const wb_source *source;
  const wb_options *options;
} job;

typedef WB_LIST(const char *) sentences;

static void list_omissions(wb_context *home, const wb_result *result, wb_fix *fix) {
  sentences all = {0};
  for (size_t i = 0; i < result->skipped_count; i++)
    WB_PUSH(home, all,
            wb_format(home, "%s: %s", result->skipped[i].name, result->skipped[i].message));
  for (size_t i = 0; i < result->launch_count; i++) {
    const wb_launch *launch = &result->launches[i];
    for (size_t note = 0; note < launch->note_count; note++)
      WB_PUSH(home, all, wb_format(home, "%s: %s", launch->kernel, launch->notes[note].message));
  }
  fix->omissions = all.items;
  fix->omission_count = all.count;
}

static wb_array_fix publish(wb_context *home, const wb_subject *subject) {
  wb_array_fix array = subject->fix;
  array.name = wb_copy_string(home, array.name);
  array.kernel = wb_copy_string(home, array.kernel);
  array.array.location.file = wb_copy_string(home, array.array.location.file);
  array.assumption = wb_copy_string(home, array.assumption);
  array.remark = wb_remark_on(home, subject);
  wb_layout_choice *choices = WB_NEW(home, wb_layout_choice, subject->choices.count);
  WB_EACH (i, subject->choices) {
    wb_layout_choice choice = subject->choices.items[i];
    if (choice.after.wavefronts >= array.before.wavefronts) continue;
    choice.condition = wb_copy_string(home, choice.condition);
    choice.obstacle = wb_copy_string(home, choice.obstacle);
    wb_layout_describe(home, &choice);
    choices[array.choice_count++] = choice;
  }
  array.choices = choices;
  return array;
}

static wb_fix_outcome outcome_of(const wb_fix *fix, const wb_result *result) {
  bool has_choice = false, has_obstacle = false, exact = true;
  for (size_t i = 0; i < fix->array_count; i++) {
    const wb_array_fix *array = &fix->arrays[i];
    has_choice |= array->choice_count > 0;
    has_obstacle |= array->choice_count && array->choices[0].obstacle;
    exact &= array->exact;
  }
  if (has_choice) return fix->patched || !has_obstacle ? WB_FIX_FOUND : WB_FIX_ADVICE;
  if (fix->array_count) return exact ? WB_FIX_NONE : WB_FIX_UNKNOWN;
  bool has_requests = false;
  for (int kind = 0; kind < WB_KIND_COUNT; kind++)
    has_requests |= result->totals[kind].requests > 0;
  bool is_clean =
      has_requests ? wb_result_check(result, &(wb_gate){0}) == WB_PASS : !fix->omission_count;
  return is_clean ? WB_FIX_NEEDLESS : WB_FIX_UNKNOWN;
}

static void fill_fix(wb_context *home, wb_context *scratch, void *object, const void *argument) {
  const job *given = argument;
  const wb_result *result = given->result;
  wb_fix *fix = object;
  if (!result) wb_fail(home, WB_BAD_INPUT, NULL, "a fix needs a result");
  wb_subjects subjects = wb_find_subjects(scratch, result);
  WB_EACH (i, subjects) {
    wb_add_choices(scratch, &result->arch, &subjects.items[i], NULL);
    wb_rank_choices(&subjects.items[i]);
  }
  if (given->source && subjects.count)
    wb_patch_source(home, scratch, result, given->source, given->options, subjects, fix);
  wb_array_fix *arrays = WB_NEW(home, wb_array_fix, subjects.count);
  WB_EACH (i, subjects) arrays[i] = publish(home, &subjects.items[i]);
  fix->arch = wb_copy_string(home, result->arch.name);
  fix->arrays = arrays;
  fix->array_count = subjects.count;
  list_omissions(home, result, fix);
  fix->outcome = outcome_of(fix, result);
}

wb_status wb_fix_find(const wb_result *result, const wb_source *source, const wb_options *options,
                      wb_fix **fix, wb_error *error) {
  job given = {result, source, options ? options : &(wb_options){0}};
  void *made;
  wb_status status =
      wb_owner_make(sizeof **fix, fill_fix, &given, given.options->allocator, &made, error);
  *fix = made;
  return status;
}

void wb_fix_free(wb_fix *fix) { wb_owner_free(fix); }
