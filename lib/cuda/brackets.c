/* Finding the ends of things in a list of tokens, with no knowledge of names. */
#include "cuda/token.h"

enum { LONGEST_TEMPLATE_LIST = 1024 };

static char partner(const wb_token *token) {
  char c = token->name->text[0];
  return (char)(c == '(' ? ')' : c == '[' ? ']' : c == '{' ? '}' : 0);
}

void wb_match_brackets(wb_context *context, wb_token *tokens) {
  uint32_t open[WB_MAX_NESTING], depth = 0;
  for (uint32_t i = 0;; i++) {
    const wb_token *token = &tokens[i];
    if (partner(token)) {
      if (depth == WB_MAX_NESTING)
        wb_fail(context, WB_LIMIT, &token->position, "brackets nest deeper than the limit of %d",
                WB_MAX_NESTING);
      open[depth++] = i;
    }
    if (!wb_closes(token)) continue;
    if (!depth && token->kind == WB_TOKEN_END) return;
    if (!depth)
      wb_fail(context, WB_BAD_INPUT, &token->position, "this `%s` closes nothing",
              token->name->text);
    wb_token *opener = &tokens[open[--depth]];
    if (partner(opener) != token->name->text[0])
      wb_fail(context, WB_BAD_INPUT, &opener->position, "this `%s` has no `%c` to close it",
              opener->name->text, partner(opener));
    opener->reach = i - open[depth];
  }
}

const wb_token *wb_after_angles(const wb_token *token) {
  if (!wb_is(token, "<")) return NULL;
  uint32_t depth = 1;
  for (uint32_t i = 0; i < LONGEST_TEMPLATE_LIST; i++) {
    const wb_token *before = token;
    token = wb_after(token);
    if (wb_closes(token) || wb_is(token, ";")) break;
    if (wb_is(token, "<") && before->kind == WB_TOKEN_NAME) depth++;
    if (wb_is(token, ">") && !--depth) return token + 1;
  }
  return NULL;
}

const wb_token *wb_item_end(const wb_token *token) {
  while (!wb_closes(token) && !wb_is(token, ",") && !wb_is(token, ";")) {
    const wb_token *past = token->kind == WB_TOKEN_NAME ? wb_after_angles(token + 1) : NULL;
    token = past && past->kind != WB_TOKEN_NUMBER ? past : wb_after(token);
  }
  return token;
}

const wb_token *wb_statement_end(const wb_token *token) {
  while (!wb_closes(token) && !wb_is(token, ";")) token = wb_after(token);
  return token;
}

const wb_token *wb_after_attributes(const wb_token *token) {
  for (;;) {
    if (token->name->word == WB_WORD_ATTRIBUTE)
      token = token[1].reach ? wb_after(token + 1) : token + 1;
    else if (wb_is(token, "[") && wb_is(token + 1, "["))
      token = wb_after(token);
    else
      return token;
  }
}

const wb_token *wb_after_path(const wb_token *token, const wb_token **last) {
  *last = NULL;
  if (wb_is(token, "::")) token++;
  while (wb_is_identifier(token)) {
    *last = token++;
    const wb_token *past = wb_after_angles(token);
    if (past) token = past;
    if (!wb_is(token, "::")) break;
    token += 1 + wb_is(token + 1, "template");
  }
  return token;
}

uint32_t wb_count_items(const wb_token *bracket) {
  uint32_t count = 0;
  for (const wb_token *token = bracket + 1; !wb_closes(token); count++) {
    token = wb_item_end(token);
    token += !wb_closes(token);
  }
  return count;
}
