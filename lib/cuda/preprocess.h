/* The preprocessor: directives.c reads the files, and macro.c expands what they hold. */
#ifndef WB_CUDA_PREPROCESS_H
#define WB_CUDA_PREPROCESS_H

#include "cuda/translator.h"

/* The name of the file that a source's extra declarations stand in. */
#define WB_DECLARATIONS_FILE "--declare"

typedef struct wb_macro {
  WB_LIST(const wb_name *) parameters;
  wb_tokens body;
  bool takes_arguments, is_variadic, is_expanding;
} wb_macro;

/* Tokens to read before the file's next. */
typedef struct wb_expansion {
  wb_tokens tokens;
  uint32_t next;
  wb_macro *macro; /* NULL for an argument or directive, which ends as a file does */
} wb_expansion;

typedef struct wb_open_file {
  wb_lexer lexer;
  uint32_t conditions; /* those open when it was entered */
} wb_open_file;

typedef struct wb_open_condition {
  wb_position position;
  bool is_taken, has_else;
} wb_open_condition;

typedef struct wb_preprocessor {
  wb_context *context, *scratch; /* scratch: for expansions in progress */
  wb_unit *unit;
  const wb_source *source;
  WB_LIST(wb_open_file) files;
  WB_LIST(wb_open_condition) conditions;
  WB_LIST(wb_expansion) expansions;
  wb_tokens pending;   /* from the file, read ahead; the last comes first */
  wb_names read_files; /* by path */
  wb_indices packings;
  uint32_t collecting, outer_files; /* calls whose arguments are being read; files of options */
  uint32_t work, expanded, depth, counter;
  uint8_t packing;
} wb_preprocessor;

/* The tokens of the declarations and the file, with their brackets matched. */
const wb_token *wb_preprocess(wb_unit *unit, const wb_file *file, const wb_source *source,
                              uint32_t capability, wb_positions *launch_comments);

/* The files' next token, after any directives. */
wb_token wb_file_token(wb_preprocessor *p);
/* The next token that is no macro. */
wb_token wb_expanded_token(wb_preprocessor *p);
wb_tokens wb_expand_all(wb_preprocessor *p, wb_tokens tokens);
/* `line` follows "#define". */
void wb_define_macro(wb_preprocessor *p, wb_tokens line, const wb_position *at);
wb_token wb_made_token(wb_preprocessor *p, const char *text, const wb_position *at);
void wb_count_work(wb_preprocessor *p, uint32_t work, const wb_position *at);

#endif
