/* How many blocks fit on an SM, and whether a measured bandwidth is near the card's ceiling. */
#include "command.h"

#include <inttypes.h>
#include <stdlib.h>

/* A kernel that moves this share of the ceiling is taken to be bound by it. */
static const double BOUND_SHARE = 0.6;

typedef struct question {
  const wb_arch *arch;
  wb_card card; /* no SMs if there is none */
  wb_block_needs needs;
  wb_occupancy occupancy;
  uint32_t width;
  double seen; /* bytes a second; 0 if not given */
} question;

static const char *const resource_phrases[WB_RESOURCE_COUNT] = {"warps per SM", "blocks per SM",
                                                                "registers", "shared memory"};

static uint32_t chosen_threads(const command *command) {
  wb_dim3 block = option_shape(command, OPTION_BLOCK);
  double threads = (double)block.x * block.y * block.z;
  return threads < UINT32_MAX ? (uint32_t)threads : UINT32_MAX;
}

static wb_card chosen_card(const command *command) {
  const wb_card *named = wb_card_find(option_value(command, OPTION_ARCH));
  wb_card card = named ? *named : (wb_card){.name = "card"};
  uint32_t sms = (uint32_t)option_number(command, OPTION_SMS, 1, 100000);
  uint32_t megahertz = (uint32_t)option_number(command, OPTION_CLOCK, 1, 100000);
  if (sms) card.sms = sms;
  if (megahertz) card.megahertz = megahertz;
  if (!card.sms != !card.megahertz)
    fail("--sms and --clock go together, unless --arch names a card");
  return card;
}

static double seen_bandwidth(const command *command, const wb_card *card) {
  const char *text = option_value(command, OPTION_SEEN);
  if (!text) return 0;
  char *end;
  double gigabytes = strtod(text, &end);
  if (*end || !(gigabytes > 0 && gigabytes < 1e9))
    fail("--seen needs a number of GB/s, not `%s`", text);
  if (!card->sms) fail("--seen needs a card: name one with --arch, or give --sms and --clock");
  return gigabytes * 1e9;
}

static question read_question(command *command) {
  question q = {.arch = chosen_arch(command, DEFAULT_ARCH), .card = chosen_card(command)};
  q.needs = (wb_block_needs){chosen_threads(command),
                             (uint32_t)option_number(command, OPTION_REGS, 0, UINT32_MAX),
                             (uint32_t)option_number(command, OPTION_SMEM, 0, UINT32_MAX)};
  q.width = (uint32_t)option_number(command, OPTION_WIDTH, 1, 16);
  if (q.width & (q.width - 1)) fail("--width is 1, 2, 4, 8 or 16");
  q.seen = seen_bandwidth(command, &q.card);
  wb_error error;
  bool has_block = q.needs.threads || q.needs.registers || q.needs.shared_bytes;
  if (has_block && !q.needs.threads) fail("--regs and --smem need --block");
  if (has_block && wb_occupancy_of(q.arch, &q.needs, &q.occupancy, &error)) fail_with(&error);
  return q;
}

static double ceiling(const question *q, uint32_t width) {
  return wb_card_bandwidth(&q->card, q->arch, width);
}

/* Without --width, against 4-byte accesses, unless the figure shows that they were wider. */
static double share_of_ceiling(const question *q) {
  return q->seen / ceiling(q, q->width || q->seen > ceiling(q, 4) ? q->width : 4);
}

static void print_limiters(const question *q, bool json) {
  const char *separator = "";
  for (wb_resource r = WB_RESOURCE_WARPS; r < WB_RESOURCE_COUNT; r++) {
    if (q->occupancy.allowed[r] != q->occupancy.blocks) continue;
    printf(json ? "%s\"%s\"" : "%s%s", separator, json ? wb_resource_name(r) : resource_phrases[r]);
    separator = json ? ", " : " and ";
  }
}

static void print_occupancy(const question *q) {
  const wb_occupancy *o = &q->occupancy;
  if (o->blocks)
    printf("Occupancy %.3g%%: %" PRIu32 " of %" PRIu32 " warps on each SM, limited by ",
           100 * o->fraction, o->warps, q->arch->warps_per_sm);
  else
    printf("Occupancy 0%%: such a block cannot launch, for lack of ");
  print_limiters(q, false);
  puts(".\n\n  resource        blocks that it allows");
  for (wb_resource r = WB_RESOURCE_WARPS; r < WB_RESOURCE_COUNT; r++) {
    printf("  %-15s ", resource_phrases[r]);
    if (o->allowed[r] != WB_UNLIMITED)
      printf("%" PRIu32 "\n", o->allowed[r]);
    else
      printf("not counted: give %s\n", r == WB_RESOURCE_REGISTERS ? "--regs" : "--smem");
  }
  if (o->blocks && q->needs.shared_bytes > 48 * 1024)
    puts(
        "\nMore than 48 KiB a block must be dynamic, and needs an opt-in by cudaFuncSetAttribute.");
  putchar('\n');
}

static void print_limits(const wb_arch *a) {
  printf("An SM of %s holds %" PRIu32 " warps, %" PRIu32 " blocks, %" PRIu32
         " registers and %" PRIu32 " KiB of shared memory.\n",
         a->name, a->warps_per_sm, a->blocks_per_sm, a->registers_per_sm,
         a->shared_bytes_per_sm / 1024);
  printf("A block can have %" PRIu32 " threads, %" PRIu32 " registers (%" PRIu32
         " a thread) and %" PRIu32 " KiB.\n",
         a->threads_per_block, a->registers_per_block, a->registers_per_thread,
         a->shared_bytes_per_block / 1024);
}

static void print_ceiling(const question *q) {
  uint32_t narrow = q->width ? q->width : 4;
  double best = wb_arch_bytes_per_clock(q->arch, 0),
         share = wb_arch_bytes_per_clock(q->arch, narrow) / best;
  if (q->card.sms)
    printf("Shared bandwidth ceiling of the %s: %.0f GB/s (%" PRIu32 " SMs at %" PRIu32
           " MHz, %g bytes a clock each).\n",
           q->card.name, ceiling(q, 0) / 1e9, q->card.sms, q->card.megahertz, best);
  else
    printf("Shared bandwidth ceiling: %g bytes a clock on each SM. Name a card for GB/s.\n", best);
  if (share == 1) return;
  printf("With %" PRIu32 "-byte accesses it is %g%% of that", narrow, 100 * share);
  if (q->card.sms) printf(": %.0f GB/s", ceiling(q, narrow) / 1e9);
  puts(".");
}

static void print_verdict(const question *q) {
  double share = share_of_ceiling(q);
  printf("Bound by shared bandwidth? %s: %g GB/s is %.0f%% of the %.0f GB/s within reach.\n",
         share < BOUND_SHARE ? "No" : "Yes", q->seen / 1e9, 100 * share, q->seen / share / 1e9);
  if (share > 1)
    puts("That is above the ceiling: check the clock, and whether broadcasts were counted per "
         "lane.");
  if (share < BOUND_SHARE)
    puts("Conflicts lower what is within reach: `warpbank analyze` counts them.");
  putchar('\n');
}

static void print_text(const question *q) {
  if (q->seen > 0) print_verdict(q);
  if (q->needs.threads) print_occupancy(q);
  print_limits(q->arch);
  print_ceiling(q);
}

static void print_json_occupancy(const question *q) {
  const wb_occupancy *o = &q->occupancy;
  printf(",\n \"occupancy\": %.6g, \"blocks\": %" PRIu32 ", \"warps\": %" PRIu32
         ", \"limited_by\": [",
         o->fraction, o->blocks, o->warps);
  print_limiters(q, true);
  printf("], \"blocks_allowed\": {");
  for (wb_resource r = WB_RESOURCE_WARPS; r < WB_RESOURCE_COUNT; r++) {
    printf("%s\"%s\": ", r ? ", " : "", wb_resource_name(r));
    o->allowed[r] == WB_UNLIMITED ? printf("null") : printf("%" PRIu32, o->allowed[r]);
  }
  putchar('}');
}

/* The names of generations and cards are plain ASCII, and need no escapes. */
static void print_json(const question *q) {
  const wb_arch *a = q->arch;
  printf("{\"schema\": 1, \"arch\": \"%s\", \"bytes_per_clock\": %g,\n \"limits\": "
         "{\"warps_per_sm\": %" PRIu32 ", \"blocks_per_sm\": %" PRIu32
         ", \"registers_per_sm\": %" PRIu32 ", \"shared_bytes_per_sm\": %" PRIu32 "}",
         a->name, wb_arch_bytes_per_clock(a, 0), a->warps_per_sm, a->blocks_per_sm,
         a->registers_per_sm, a->shared_bytes_per_sm);
  if (q->needs.threads) print_json_occupancy(q);
  if (q->card.sms)
    printf(",\n \"card\": \"%s\", \"sms\": %" PRIu32 ", \"megahertz\": %" PRIu32
           ", \"ceiling_gb_per_s\": %.1f, \"ceiling_at_width_gb_per_s\": %.1f",
           q->card.name, q->card.sms, q->card.megahertz, ceiling(q, 0) / 1e9,
           ceiling(q, q->width ? q->width : 4) / 1e9);
  if (q->seen > 0)
    printf(",\n \"share_of_ceiling\": %.4g, \"bound\": %s", share_of_ceiling(q),
           share_of_ceiling(q) < BOUND_SHARE ? "false" : "true");
  puts("}");
}

static exit_status run_occupancy(command *command) {
  question q = read_question(command);
  option_value(command, OPTION_JSON) ? print_json(&q) : print_text(&q);
  return STATUS_DONE;
}

const verb occupancy_verb = {
    .name = "occupancy",
    .groups = GROUP_OCCUPANCY | GROUP_COMMON,
    .summary = "blocks that fit on an SM, and the shared bandwidth ceiling",
    .details =
        "Gives a generation's limits, the occupancy of a block and what limits it, and a card's\n"
        "shared bandwidth ceiling. With --seen, says whether a kernel is bound by that:\n\n"
        "  warpbank occupancy --arch K20c --block 32 --smem 2048 --seen 210",
    .run = run_occupancy};
