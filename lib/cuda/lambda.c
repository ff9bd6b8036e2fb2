/* A lambda is an empty struct with an operator(). What it captures lives in its scope, which
 * serves because every call is inlined. */
#include "cuda/translator.h"

static void capture(wb_translator *t, wb_scope *captured, const wb_token *name, bool copies) {
  if (wb_own_symbol(captured, name->name)) return;
  const wb_symbol *symbol = NULL;
  for (const wb_scope *scope = t->at.scope; !symbol && !scope->index; scope = scope->parent)
    symbol = wb_own_symbol(scope, name->name);
  if (!symbol) return;
  wb_operand operand = symbol->operand;
  bool is_automatic = symbol->kind == WB_SYMBOL_VALUE && operand.is_place && !symbol->is_static;
  if (copies && is_automatic && !symbol->unknowns)
    wb_bind(t, captured, (wb_declarator){.type = operand.type, .name = name}, operand);
  else
    wb_declare_alias(t, captured, symbol, name->name);
}

/* "[" ("=" | "&" | "this" | "&"? name ("=" value)?),* "]". True if the default is to copy. */
static bool read_captures(wb_translator *t, wb_scope *captured) {
  bool copies = false;
  wb_next(t);
  for (; !wb_accept(t, "]"); wb_accept(t, ",")) {
    bool by_reference = wb_accept(t, "&");
    if (wb_accept(t, "=")) {
      copies = true;
    } else if (wb_is_identifier(t->at.token) && wb_is(t->at.token + 1, "=")) {
      wb_declarator declarator = {.type =
                                      by_reference ? wb_reference_to(t, &wb_auto, false) : &wb_auto,
                                  .name = wb_next(t)};
      wb_next(t);
      wb_bind(t, captured, declarator, wb_assignment(t));
    } else if (wb_is_identifier(t->at.token)) {
      capture(t, captured, wb_next(t), !by_reference);
    } else if (!by_reference) {
      wb_accept(t, "*");
      wb_expect(t, "this");
    }
  }
  return copies;
}

static wb_declaration *read_call_operator(wb_translator *t) {
  wb_declaration *function = WB_NEW(t->context, wb_declaration, 1);
  *function = (wb_declaration){.kind = WB_DECLARED_FUNCTION,
                               .specifiers = WB_IS_DEVICE,
                               .name = wb_name_of(t, "operator()"),
                               .at = t->at.token};
  const wb_token *token = t->at.token;
  if (wb_is(token, "<") && wb_after_angles(token))
    token = wb_after_angles(function->header = token);
  while (token->name->word == WB_WORD_SPECIFIER) token++;
  function->parameters = wb_is(token, "(") ? token : wb_tokens_of(t, "a lambda", "(){}");
  while (!wb_closes(token) && !wb_is_any(token, "{ ;")) token = wb_after(token);
  t->at.token = function->body = token;
  if (!wb_sees(t, "{")) wb_unexpected(t, "a lambda's body");
  t->at.token = wb_after(token);
  return function;
}

wb_operand wb_lambda(wb_translator *t) {
  const wb_token *first = t->at.token;
  wb_scope *captured = wb_new_scope(t, t->at.scope);
  bool copies = read_captures(t, captured);
  const wb_declaration *function = read_call_operator(t);
  wb_spend(t, function->body->reach / 4);
  for (const wb_token *token = function->body; token < t->at.token; token++)
    if (wb_is_identifier(token) && !wb_is_any(token - 1, ". -> ::"))
      capture(t, captured, token, copies);
  wb_record *record = wb_new_record(t, captured, "a lambda", first);
  *record = (wb_record){.type = record->type,
                        .keyword = first,
                        .scope = record->scope,
                        .size = 1,
                        .alignment = 1,
                        .is_laid_out = true,
                        .is_closure = true};
  record->scope->index = WB_NEW(t->context, wb_index, 1);
  wb_declare(t, record->scope, function->name, WB_SYMBOL_FUNCTIONS, (wb_operand){0})->declarations =
      function;
  return wb_temporary(t, &record->type, &first->position);
}
