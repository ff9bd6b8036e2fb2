/* A source from end to end: read it, choose its launches, and compile and run each. */
#include "analysis/choose.h"
#include "analysis/compiled.h"
#include "analysis/owner.h"
#include "base/bits.h"
#include "base/file.h"
#include "base/text.h"
#include "cuda/cuda.h"
#include "ir/passes.h"
#include "ptx/ptx.h"

#include <errno.h>
#include <string.h>

typedef struct analysis {
  const wb_source *source;
  const wb_options *options;
  wb_context *home;
  wb_module *module;
  const wb_arch *arch;
  bool *argument_used;
} analysis;

static const wb_file *read_source(wb_context *context, const wb_source *source) {
  if (source->text)
    return wb_file_from_text(context, source->path ? source->path : "<source>", source->text,
                             source->length ? source->length : strlen(source->text));
  if (!source->path)
    wb_fail(context, WB_BAD_INPUT, NULL, "the source has neither a path nor a text");
  const wb_file *file = wb_file_read(context, source->path);
  if (!file) wb_fail(context, WB_IO, NULL, "cannot read %s: %s", source->path, strerror(errno));
  return file;
}

static bool is_ptx(const wb_source *source) {
  const char *suffix = source->path ? strrchr(source->path, '.') : NULL;
  return source->is_ptx || (suffix && !strcmp(suffix, ".ptx"));
}

static const wb_arch *choose_arch(wb_context *context, const analysis *job, const char *target) {
  if (job->options->arch) return job->options->arch;
  const wb_arch *arch = wb_arch_find(target ? target : "sm_90");
  if (!arch)
    wb_fail(context, WB_BAD_INPUT, NULL, "the PTX's target %s is not known: give --arch", target);
  return arch;
}

static void open_module(analysis *job, wb_context *context) {
  const wb_file *file = read_source(context, job->source);
  job->module = is_ptx(job->source) ? wb_ptx_open(context, file) : NULL;
  job->arch = choose_arch(context, job, job->module ? job->module->target : NULL);
  if (!job->module && job->source->compile)
    job->module =
        wb_open_compiled(context, file, job->source, job->arch->capability, job->options->kernel);
  if (!job->module) job->module = wb_cuda_open(context, file, job->source, job->arch->capability);
  if (!job->module->kernels.count)
    wb_fail(context, WB_BAD_INPUT, NULL, "%s has no kernel", file->name);
}

static bool reads_grid(const wb_function *function) {
  WB_EACH (value, function->instructions) {
    const wb_instruction *x = wb_ir_at(function, value);
    if (x->opcode == WB_IR_INPUT &&
        (x->immediate / 3 == WB_INPUT_BLOCK / 3 || x->immediate / 3 == WB_INPUT_GRID_SIZE / 3))
      return true;
  }
  return false;
}

static void require_room(const wb_function *function, const wb_run *run, const wb_position *at) {
  uint64_t bytes = run->dynamic_bytes
                       ? (uint64_t)function->dynamic_shared_offset + run->dynamic_bytes
                       : function->static_shared_bytes;
  if (bytes > run->arch->shared_bytes_per_block)
    wb_fail(function->context, WB_BAD_INPUT, at,
            "%s needs %llu bytes of shared memory, and %s allows a block %u", function->name,
            (unsigned long long)bytes, run->arch->name, run->arch->shared_bytes_per_block);
}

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

static void analyse_launch(const analysis *job, wb_context *context, const wb_stated_launch *stated,
                           wb_launch *launch) {
  const wb_options *options = job->options;
  const wb_kernel_entry *kernel = &job->module->kernels.items[stated->entry];
  wb_run run =
      wb_run_of(context, job->arch, options, stated->grid, stated->block, &stated->position);
  run.dynamic_bytes = stated->shared_bytes;
  run.unknown_grid = !stated->grid.x && !options->block.x;
  wb_function *function = job->module->build(job->module, context, stated->kernel);
  bool lacks_grid = !stated->grid.x && (run.unknown_grid || reads_grid(function));
  wb_ir_compile(function, &(wb_compile_options){
                              .assembler = options->as_written ? WB_ASSEMBLER_UNCHECKED
                                                               : (wb_assembler)job->arch->assembler,
                              .from_ptx = job->module->is_ptx,
                              .is_fragment = kernel->is_fragment});
  require_room(function, &run, &kernel->position);
  wb_arguments arguments = wb_bind_arguments(function, stated, options, job->argument_used);
  run.arguments = arguments.bindings;
  run.contents = arguments.contents;
  const wb_program *program = wb_program_make(function, arguments.has_contents);
  wb_assume_pointers(program, arguments.bindings);
  const wb_site_count *counts = wb_engine_run(context, program, &run);
  wb_notes notes = {0};
  wb_describe_launch(job->home, context, program, &run, counts, launch, &notes);
  uint32_t complete = notes.count;
  if (lacks_grid)
    WB_PUSH(job->home, notes,
            (wb_note){WB_NOTE_MISSING, "--grid", "the grid is not given",
                      wb_location_of(job->home, &kernel->position)});
  if (!is_exact(launch)) note_missing_arguments(job->home, program, &run, counts, &notes);
  if (run.unknown_grid && program->reads_block_index)
    launch->other_blocks_max_ways = ways_in_any_block(program, run);
  launch->partial = notes.count > complete;
  launch->notes = notes.items;
  launch->note_count = notes.count;
}

static void fill_result(wb_context *home, wb_context *scratch, void *object, const void *argument) {
  analysis job = *(const analysis *)argument;
  job.home = home;
  job.argument_used = WB_NEW(scratch, bool, job.options->argument_count);
  open_module(&job, scratch);
  wb_choice choice = wb_choose_launches(home, scratch, job.module, job.options);
  wb_launch *launches = WB_NEW(home, wb_launch, choice.launches.count);
  wb_context *context = wb_context_child(scratch);
  WB_EACH (i, choice.launches) {
    analyse_launch(&job, context, &choice.launches.items[i], &launches[i]);
    wb_context_clear(context);
  }
  for (size_t i = 0; choice.launches.count && i < job.options->argument_count; i++)
    if (!job.argument_used[i])
      wb_fail(home, WB_BAD_INPUT, NULL, "no kernel analysed has a parameter `%s`",
              job.options->arguments[i].name);
  wb_result *result = object;
  *result = (wb_result){.launches = launches,
                        .launch_count = choice.launches.count,
                        .skipped = choice.skipped.items,
                        .skipped_count = choice.skipped.count};
  wb_finish_result(home, result, job.arch);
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
