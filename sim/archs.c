/* Lists the generations and cards. Their names are plain ASCII, and need no escapes in JSON. */
#include "command.h"

#include <inttypes.h>
#include <string.h>

enum { COLUMNS = 100, CARDS_COLUMN = 58 };

/* The next card from `*index` on that is of this generation, or NULL. */
static const wb_card *next_card(const wb_arch *arch, size_t *index) {
  for (const wb_card *card; (card = wb_card_at((*index)++));)
    if (!strcmp(card->arch, arch->name)) return card;
  return NULL;
}

static void print_row(const wb_arch *arch) {
  int column =
      printf("%-8s %5" PRIu32 " %10" PRIu32 " %5" PRIu32 " %10" PRIu32 "  %s", arch->name,
             arch->banks, arch->bank_bytes, arch->group_lanes, arch->shared_bytes_per_block / 1024,
             wb_evidence_name((wb_evidence)arch->evidence));
  size_t index = 0;
  for (const wb_card *card; (card = next_card(arch, &index));) {
    if (column > CARDS_COLUMN) column += printf(",");
    if (column + (int)strlen(card->name) + 2 > COLUMNS) putchar('\n'), column = 0;
    column += printf("%*s%s", column < CARDS_COLUMN ? CARDS_COLUMN - column : 1, "", card->name);
  }
  putchar('\n');
}

static void print_object(const wb_arch *arch, bool is_first) {
  printf("%s\n {\"name\": \"%s\", \"capability\": %" PRIu32 ", \"banks\": %" PRIu32
         ", \"bank_bytes\": %" PRIu32 ", \"group_lanes\": %" PRIu32
         ", \"threads_per_block\": %" PRIu32 ", \"shared_bytes_per_block\": %" PRIu32
         ", \"evidence\": \"%s\", \"cards\": [",
         is_first ? "" : ",", arch->name, arch->capability, arch->banks, arch->bank_bytes,
         arch->group_lanes, arch->threads_per_block, arch->shared_bytes_per_block,
         wb_evidence_name((wb_evidence)arch->evidence));
  size_t index = 0;
  const char *comma = "";
  for (const wb_card *card; (card = next_card(arch, &index)); comma = ", ")
    printf("%s{\"name\": \"%s\", \"sms\": %" PRIu32 ", \"megahertz\": %" PRIu32 "}", comma,
           card->name, card->sms, card->megahertz);
  printf("]}");
}

static exit_status run_archs(command *command) {
  bool json = option_value(command, OPTION_JSON);
  const wb_arch *only = names_arch(command) ? chosen_arch(command, DEFAULT_ARCH) : NULL;
  if (json)
    printf("{\"schema\": 1, \"archs\": [");
  else
    printf("%-*scards\n", CARDS_COLUMN, "name     banks bank bytes lanes shared KiB  evidence");
  const wb_arch *arch = only ? only : wb_arch_at(0);
  for (size_t next = 1; arch; arch = only ? NULL : wb_arch_at(next++))
    json ? print_object(arch, next == 1) : print_row(arch);
  if (json) puts("]}");
  return STATUS_DONE;
}

const verb archs_verb = {
    .name = "archs",
    .groups = GROUP_COMMON,
    .summary = "the generations and cards that --arch knows",
    .details = "Lists each generation, or the one that --arch names: its banks, the lanes served\n"
               "together, a block's shared memory, what its rules rest on, and its cards.",
    .run = run_archs};
