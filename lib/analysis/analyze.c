/* Counting each launch of a source. */
#include "analysis/owner.h"
#include "analysis/prepare.h"
#include "base/bits.h"
#include "base/text.h"

typedef struct analysis {
  const wb_source *source;
  const wb_options *options;
} analysis;

typedef struct counting {
  wb_context *home;
  WB_LIST(wb_launch) launches;
} counting;

static bool is_a_cause(const wb_program *program, const wb_site_count *counts, wb_value value) {
  WB_EACH (i, program->sites)
    if (wb_cause_value(counts[i].cause) == value) return true;
  return false;
}

static void note_missing_arguments(wb_context *home, const wb_program *program, const wb_run *run,
                                   const wb_site_count *counts, wb_notes *notes) {
  const wb_function *function = program->function;
  WB_EACH (i, program->fixed) {
    wb_value value = program->fixed.items[i].value;
    const wb_instruction *x = wb_ir_at(function, value);
    if (x->opcode != WB_IR_ARGUMENT || run->arguments[x->immediate].known) continue;
    const wb_parameter *parameter = &function->parameters.items[x->immediate];
    if (parameter->object && !is_a_cause(program, counts, value)) continue;
    WB_PUSH(home, *notes,
            (wb_note){WB_NOTE_MISSING, wb_format(home, "--arg %s", parameter->name),
                      wb_format(home, "the argument `%s` is not given", parameter->name),
                      wb_location_of(home, &function->labels.items[parameter->label].position)});
  }
}

static uint32_t ways_in_any_block(const wb_program *program, wb_run run) {
  run.unknown_block = true;
  const wb_site_count *counts = wb_engine_run(program->function->context, program, &run);
  uint32_t ways = 0;
  WB_EACH (i, program->sites) ways = WB_MAX(ways, counts[i].tally.max_ways);
  return ways;
}

static bool is_exact(const wb_launch *launch) {
  for (size_t i = 0; i < launch->site_count; i++)
    if (!launch->sites[i].tally.exact) return false;
  return true;
}

static void count_launch(void *user, const wb_prepared *prepared) {
  counting *job = user;
  const wb_program *program = prepared->program;
  const wb_run *run = &prepared->run;
  const wb_site_count *counts = wb_engine_run(prepared->context, program, run);
  wb_launch launch;
  wb_notes notes = {0};
  wb_describe_launch(job->home, prepared->context, program, run, counts, &launch, &notes);
  uint32_t complete = notes.count;
  if (prepared->lacks_grid)
    WB_PUSH(job->home, notes,
            (wb_note){WB_NOTE_MISSING, "--grid", "the grid is not given",
                      wb_location_of(job->home, prepared->position)});
  if (!is_exact(&launch)) note_missing_arguments(job->home, program, run, counts, &notes);
  if (run->unknown_grid && program->reads_block_index)
    launch.other_blocks_max_ways = ways_in_any_block(program, *run);
  launch.partial = notes.count > complete;
  launch.notes = notes.items;
  launch.note_count = notes.count;
  WB_PUSH(job->home, job->launches, launch);
}

/* With nothing counted, the undeclared names are the whole answer. */
static void refuse_if_only_undeclared(wb_context *home, const wb_launch *launch) {
  wb_text names = {.context = home};
  wb_location first = {0};
  for (size_t i = 0; !launch->site_count && i < launch->note_count; i++) {
    if (launch->notes[i].kind != WB_NOTE_UNKNOWN_SPACE) continue;
    if (!names.length) first = launch->notes[i].location;
    wb_text_printf(&names, "%s%s", names.length ? ", " : "", launch->notes[i].name);
  }
  if (names.length)
    wb_fail(home, WB_BAD_INPUT,
            &(wb_position){&(wb_file){first.file, NULL, 0}, first.line, first.column, 0, 0},
            "nothing says which memory these are in: %s; supply them with --declare, as in "
            "'__shared__ float NAME[1024]'",
            names.chars);
}

static void fill_result(wb_context *home, wb_context *scratch, void *object, const void *argument) {
  const analysis *asked = argument;
  counting job = {.home = home};
  wb_notes skipped;
  const wb_arch *arch = wb_prepare_launches(home, scratch, asked->source, asked->options,
                                            count_launch, &job, &skipped);
  if (job.launches.count == 1 && !skipped.count)
    refuse_if_only_undeclared(home, job.launches.items);
  wb_result *result = object;
  *result = (wb_result){.launches = job.launches.items,
                        .launch_count = job.launches.count,
                        .skipped = skipped.items,
                        .skipped_count = skipped.count};
  wb_finish_result(home, result, arch);
}

wb_status wb_analyze(const wb_source *source, const wb_options *options, wb_result **result,
                     wb_error *error) {
  analysis job = {.source = source, .options = options ? options : &(wb_options){0}};
  void *made;
  wb_status status =
      wb_owner_make(sizeof **result, fill_result, &job, job.options->allocator, &made, error);
  *result = made;
  return status;
}

void wb_result_free(wb_result *result) { wb_owner_free(result); }
