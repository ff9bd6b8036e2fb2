/* --help, from the tables of verbs and options. */
#include "command.h"

enum { HELP_COLUMN = 26 };

static void print_entry(FILE *stream, const char *name, const char *operand, const char *help) {
  int used = fprintf(stream, "  %s %s", name, operand ? operand : "");
  fprintf(stream, "%*s%s\n", HELP_COLUMN - used, "", help);
}

void print_overview(FILE *stream, const verb *const *verbs, size_t count) {
  fputs("usage: warpbank VERB [OPTIONS]\n\n"
        "What CUDA shared-memory and constant-memory accesses cost, with no GPU.\n\n",
        stream);
  for (size_t i = 0; i < count; i++)
    print_entry(stream, verbs[i]->name, verbs[i]->operand_name, verbs[i]->summary);
  fputs("\nPATTERN is a .cu, .cuh or .ptx file, - for standard input, or -e INDEX:\n\n"
        "  warpbank analyze -e 'threadIdx.x*32 + threadIdx.y' --block 32,32\n"
        "  warpbank check transpose.cu --block 32,8\n\n"
        "`warpbank VERB --help` lists a verb's options; `warpbank --version` shows the version.\n"
        "Exit status: 0 done or passed, 1 failed, 2 bad usage or input, 3 undecided.\n",
        stream);
}

void print_verb_help(const verb *verb) {
  static const struct {
    option_group group;
    const char *title;
  } sections[] = {
      {GROUP_EXPRESSION, "Expressions (an option binds to the -e before it, or to all if it comes "
                         "first)"},
      {GROUP_SOURCE, "CUDA or PTX, from a file or from - (standard input)"},
      {GROUP_LAUNCH, "Launch"},
      {GROUP_EXPLAIN, "Picture"},
      {GROUP_PAGE, "Page"},
      {GROUP_LEARN, "Exercises"},
      {GROUP_SWEEP, "Tables"},
      {GROUP_PROOF, "Symbols"},
      {GROUP_GATE, "Gate"},
      {GROUP_FIX, "Fixing"},
      {GROUP_CHECK, "Several files, and CI"},
      {GROUP_TRACE, "Traces"},
      {GROUP_GPU, "Measuring"},
      {GROUP_OCCUPANCY, "Block and card"},
      {GROUP_COMMON, "General"},
  };
  printf("usage: warpbank %s %s%s[OPTIONS]\n\n%s\n", verb->name,
         verb->operand_name ? verb->operand_name : "", verb->operand_name ? " " : "",
         verb->details);
  for (size_t i = 0; i < COUNT_OF(sections); i++) {
    if (!(verb->groups & sections[i].group)) continue;
    printf("\n%s:\n", sections[i].title);
    for (const option *option = option_table; option < option_table + OPTION_COUNT; option++)
      if (option->groups & sections[i].group)
        print_entry(stdout, option->name, option->value_name, option->help);
  }
}
