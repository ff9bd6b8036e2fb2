/* A CUDA source as tokens, both as the compiler sees it and as it is written. */
#ifndef WB_ADVICE_LISTING_H
#define WB_ADVICE_LISTING_H

#include "cuda/preprocess.h"

typedef struct wb_listing {
  wb_context *context;
  const wb_file *file;
  wb_unit unit;
  const wb_token *tokens, *end; /* preprocessed */
  uint32_t *enclosing;          /* by token: its innermost open bracket's index + 1, or 0 */
  wb_declarations functions;
  wb_tokens written;             /* with directives and the code that they leave out */
  uint32_t *copies;              /* by written token: how often the compiler sees it */
  wb_token_list idle_subscripts; /* names before a [ in macros that are never used */
} wb_listing;

/* From `first` to `last`, inclusive. */
typedef struct wb_stretch {
  const wb_token *first, *last;
} wb_stretch;

wb_listing *wb_listing_open(wb_context *context, const wb_file *file, const wb_source *source,
                            uint32_t capability);
/* The bracket around a token, or a closing bracket's partner; NULL at the top level. */
const wb_token *wb_enclosing(const wb_listing *listing, const wb_token *token);
/* The end of the scope of a name that is declared here, as a variable or a parameter. */
const wb_token *wb_scope_end(const wb_listing *listing, const wb_token *name);
const wb_declaration *wb_function_around(const wb_listing *listing, const wb_token *token);
/* The same token as written; NULL if that is in another file, or a macro pastes it together. */
const wb_token *wb_as_written(const wb_listing *listing, const wb_token *token);
/* The first written token that starts at or after a position in the file. */
const wb_token *wb_written_from(const wb_listing *listing, const wb_position *at);
/* What is inside a written [...]; `first` is NULL if `open` is no such bracket. */
wb_stretch wb_written_subscript(const wb_token *open);
const char *wb_written_text(const wb_listing *listing, wb_stretch written);
/* Whether a stretch has an operator, outside brackets, that binds less tightly than +. */
bool wb_is_looser_than_sum(wb_stretch stretch);

/* A written token's slot in a table. */
static inline void **wb_written_slot(const wb_listing *listing, wb_names *table,
                                     const wb_token *written) {
  return wb_names_slot(listing->context, table, (const char *)&written->position.offset,
                       sizeof written->position.offset);
}
static inline wb_stretch wb_inside(const wb_token *open) {
  return (wb_stretch){open + 1, open + open->reach - 1};
}
/* The name, as opposed to a member that is spelt the same. */
static inline bool wb_mentions(const wb_token *token, const wb_name *name) {
  return token->name == name && !wb_is_any(token - 1, ". ->");
}

#endif
