/* Times a pattern, a trace or random requests on the GPU. While the GPU is in use, an error goes
 * back as a status, so that everything is released before the exit. */
#include "verify.h"

#include <errno.h>
#include <string.h>

enum { BATCH = 1 << 15, MOST_RANDOM = 1000000000 };

typedef struct batch {
  wb_request requests[BATCH];
  wb_trace_line lines[BATCH];
  wb_cost costs[BATCH];
  wb_gpu_timing timings[BATCH];
  size_t count;
} batch;

typedef struct verifier {
  command *command;
  wb_gpu *gpu;
  wb_result *analysis; /* of a pattern */
  FILE *trace;
  uint64_t random, seed;
  wb_result listed; /* of a trace or of random requests */
  output_file output;
  verification found;
  wb_error error;
  bool gpu_failed;
} verifier;

static bool names_trace(const char *path) {
  if (!path || !strcmp(path, "-")) return false;
  const char *suffix = strrchr(path, '.');
  return !suffix || (strcmp(suffix, ".cu") && strcmp(suffix, ".cuh") && strcmp(suffix, ".ptx"));
}

static void require_one_subject(const command *command, bool is_random) {
  if (is_random && command->operand) fail("give --random or a file, not both");
  if (!is_random && option_value(command, OPTION_SEED)) fail("--seed applies to --random");
  if (!is_random && !command->operand && !option_value(command, OPTION_EXPRESSION))
    fail("`verify` needs a file, - for standard input, -e INDEX or --random N");
  if (!is_random && !names_trace(command->operand)) return;
  for (size_t i = 0; i < command->setting_count; i++) {
    const option *option = &option_table[command->settings[i].id];
    if (!(option->groups & (GROUP_COMMON | GROUP_GPU)))
      fail("%s applies to a pattern, not to %s", option->name, is_random ? "--random" : "a trace");
  }
}

/* As if --arch had named the device's generation. */
static void default_to_device(command *command, const wb_gpu_device *device) {
  if (option_value(command, OPTION_ARCH)) return;
  if (!device->arch)
    fail("the %s is sm_%u, which warpbank does not know: give a generation to test with --arch",
         device->name, (unsigned)device->capability);
  setting *settings = allocate(command, command->setting_count + 1, sizeof *settings);
  memcpy(settings, command->settings, command->setting_count * sizeof *settings);
  settings[command->setting_count++] = (setting){OPTION_ARCH, device->arch->name};
  command->settings = settings;
}

static wb_status from_gpu(verifier *v, wb_status status) {
  v->gpu_failed |= status == WB_IO || status == WB_UNSUPPORTED;
  return status;
}

static void record(verifier *v, const wb_request *request, const wb_cost *cost,
                   const wb_gpu_timing *timing) {
  if (timing->cycles < 0) return;
  verification *found = &v->found;
  if (!wb_cycles_agree(cost, timing->cycles) && found->difference_count < MOST_DIFFERENCES_SHOWN)
    found->differences[found->difference_count++] = (difference){*request, *cost, timing->cycles};
  if (!v->output.stream) return;
  char line[WB_TRACE_LINE_BYTES];
  wb_trace_format(request, &(wb_trace_figures){-1, -1, timing->cycles}, line);
  fputs(line, v->output.stream);
}

static wb_status verify_site(verifier *v, const wb_launch *launch, const wb_site *site) {
  const wb_arch *arch = &v->analysis->arch;
  verified_access *access = &v->found.accesses[v->found.access_count++];
  *access = (verified_access){.launch = launch, .site = site, .op = site->op, .width = site->width};
  wb_gpu_timing *timings = allocate(v->command, site->request_count, sizeof *timings);
  wb_status status =
      from_gpu(v, wb_gpu_verify_site(v->gpu, arch, site, timings, &access->comparison, &v->error));
  for (size_t i = 0; i < site->request_count && !status; i++) {
    wb_cost cost;
    wb_cost_one(arch, &site->requests[i].request, &cost);
    record(v, &site->requests[i].request, &cost, &timings[i]);
  }
  return status;
}

static wb_status verify_pattern(verifier *v) {
  const wb_launch *launches = v->analysis->launches, *end = launches + v->analysis->launch_count;
  size_t sites = 0;
  for (const wb_launch *launch = launches; launch < end; launch++) sites += launch->site_count;
  v->found.accesses = allocate(v->command, sites, sizeof *v->found.accesses);
  wb_status status = WB_OK;
  for (const wb_launch *launch = launches; launch < end; launch++)
    for (size_t i = 0; i < launch->site_count && !status; i++)
      status = verify_site(v, launch, &launch->sites[i]);
  return status;
}

static verified_access *access_of(verifier *v, const wb_request *request) {
  verified_access *access = &v->found.accesses[request->op * WIDTH_COUNT];
  for (uint32_t width = request->width; width > 1; width /= 2) access++;
  access->op = (wb_op)request->op;
  access->width = request->width;
  return access;
}

static wb_status refuse_request(verifier *v, const batch *batch) {
  size_t i = 0;
  while (!batch->costs[i].invalid) i++;
  wb_request_check(&v->listed.arch, &batch->requests[i], &v->error);
  if (v->trace) snprintf(v->error.file, sizeof v->error.file, "%s", v->command->operand);
  v->error.line = (uint32_t)batch->lines[i].number;
  return WB_BAD_REQUEST;
}

static wb_status verify_batch(verifier *v, batch *batch) {
  if (wb_cost_many(&v->listed.arch, batch->requests, batch->count, batch->costs))
    return refuse_request(v, batch);
  wb_status status =
      from_gpu(v, wb_gpu_time(v->gpu, batch->requests, batch->count, batch->timings, &v->error));
  for (size_t i = 0; i < batch->count && !status; i++) {
    const wb_request *request = &batch->requests[i];
    const wb_cost *cost = &batch->costs[i];
    wb_tally_request(&v->listed.totals[wb_op_kind((wb_op)request->op)], cost);
    if (cost->evidence > v->listed.evidence) v->listed.evidence = (wb_evidence)cost->evidence;
    wb_gpu_compare(&access_of(v, request)->comparison, cost, &batch->timings[i], 1);
    record(v, request, cost, &batch->timings[i]);
  }
  return status;
}

static wb_status fill_batch(verifier *v, wb_trace *trace, batch *batch) {
  if (trace)
    return wb_trace_read(trace, batch->requests, batch->lines, BATCH, &batch->count, &v->error);
  for (batch->count = 0; batch->count < BATCH && v->random; v->random--)
    wb_gpu_random_request(v->gpu, &v->listed.arch, &v->seed, &batch->requests[batch->count++]);
  return WB_OK;
}

static wb_status verify_list(verifier *v) {
  batch *batch = allocate(v->command, 1, sizeof *batch);
  v->found.access_count = WB_OP_COUNT * WIDTH_COUNT;
  v->found.accesses = allocate(v->command, v->found.access_count, sizeof *v->found.accesses);
  wb_trace *trace = NULL;
  wb_status status =
      v->trace ? wb_trace_open(v->trace, v->command->operand, NULL, &trace, &v->error) : WB_OK;
  while (!status && !(status = fill_batch(v, trace, batch)) && batch->count)
    status = verify_batch(v, batch);
  if (trace) wb_trace_close(trace);
  return status;
}

static void prepare(verifier *v) {
  v->found.device = *wb_gpu_describe(v->gpu);
  default_to_device(v->command, &v->found.device);
  v->listed.arch = *chosen_arch(v->command, NULL);
  for (int kind = 0; kind < WB_KIND_COUNT; kind++) v->listed.totals[kind].exact = true;
  if (names_trace(v->command->operand))
    v->trace = open_input(v->command->operand);
  else if (!v->random)
    v->analysis = analyze_pattern(v->command);
  v->found.result = v->analysis ? v->analysis : &v->listed;
}

static wb_status output_failed(verifier *v) {
  v->error = (wb_error){.status = WB_IO};
  snprintf(v->error.message, sizeof v->error.message, "cannot write %s: %s", v->output.path,
           strerror(errno));
  return WB_IO;
}

static wb_status begin_saving(verifier *v) {
  const char *path = option_value(v->command, OPTION_OUTPUT);
  if (!path) return WB_OK;
  if (!begin_output_file(v->command, path, &v->output)) return output_failed(v);
  fprintf(v->output.stream, "# Timed by warpbank " WB_VERSION " on: %s (sm_%u)\n",
          v->found.device.name, (unsigned)v->found.device.capability);
  return WB_OK;
}

static wb_status measure(verifier *v) {
  wb_status status = begin_saving(v);
  if (!status) status = v->analysis ? verify_pattern(v) : verify_list(v);
  if (status)
    wb_gpu_close(v->gpu, NULL);
  else
    status = from_gpu(v, wb_gpu_close(v->gpu, &v->error));
  if (v->output.stream && !end_output_file(&v->output, !status) && !status)
    status = output_failed(v);
  if (v->trace) close_input(v->trace, v->command->operand);
  return status;
}

static wb_verdict sum_up(verification *found) {
  for (size_t i = 0; i < found->access_count; i++) {
    const wb_gpu_comparison *part = &found->accesses[i].comparison;
    found->total.agreed += part->agreed;
    found->total.differed += part->differed;
    found->total.unsteady += part->unsteady;
    found->total.unverified += part->unverified;
  }
  return wb_gpu_verdict(&found->total);
}

static exit_status report(verifier *v, wb_status status) {
  wb_verdict verdict = sum_up(&v->found);
  wb_status written = WB_OK;
  if (!status && option_value(v->command, OPTION_JSON))
    written = print_verification_json(&v->found);
  else if (!status)
    print_verification(v->command, &v->found);
  if (v->analysis) wb_result_free(v->analysis);
  require_written(written);
  if (status && !v->gpu_failed) fail_with(&v->error);
  if (status) fprintf(stderr, "warpbank: cannot verify: %s\n", v->error.message);
  if (status || verdict == WB_UNDECIDED) return STATUS_UNDECIDED;
  return verdict == WB_FAIL ? STATUS_FAILED : STATUS_DONE;
}

static exit_status run_verify(command *command) {
  verifier v = {.command = command,
                .random = option_number(command, OPTION_RANDOM, 1, MOST_RANDOM),
                .seed = option_number(command, OPTION_SEED, 0, UINT64_MAX)};
  require_one_subject(command, v.random);
  chosen_arch(command, DEFAULT_ARCH); /* a bad name is an error with or without a GPU */
  wb_status status = from_gpu(&v, wb_gpu_open(NULL, &v.gpu, &v.error));
  if (status) return report(&v, status);
  prepare(&v);
  return report(&v, measure(&v));
}

const verb verify_verb = {
    .name = "verify",
    .operand_name = "PATTERN",
    .groups = GROUPS_OF_A_PATTERN | GROUP_GPU,
    .keeps_requests = true,
    .summary = "the prediction beside a measurement on your GPU",
    .details =
        "Times the requests of a pattern, of a trace (any file but .cu, .cuh and .ptx) or of\n"
        "--random on the first GPU, whose generation is the default for --arch. Exits 1 if one\n"
        "differs from the model by more than 4% + 0.2 cycles, and 3 if there is no GPU, if it is\n"
        "too busy, or if nothing could be timed.",
    .run = run_verify};
