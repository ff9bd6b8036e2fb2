/* What surrounds an expression, told from the tokens alone. A doubt is settled in the way that
 * ends in no patch. */
#include "advice/uses.h"

enum { LONGEST_TEMPLATE_LIST = 256 };

/* The < of a template's arguments that end at `close`, or NULL. */
static const wb_token *opening_angle(const wb_listing *listing, const wb_token *close) {
  if (!wb_is(close, ">")) return NULL;
  for (const wb_token *token = close;
       token > listing->tokens && close - token < LONGEST_TEMPLATE_LIST; token--)
    if (token[-1].kind == WB_TOKEN_NAME && wb_after_angles(token) == close + 1) return token;
  return NULL;
}

/* The name or keyword that a ( belongs to, or NULL. */
static const wb_token *owner_of(const wb_listing *listing, const wb_token *open) {
  const wb_token *angle = opening_angle(listing, open - 1), *name = (angle ? angle : open) - 1;
  return name->kind == WB_TOKEN_NAME && !wb_is_any(name, "return else do") ? name : NULL;
}

static bool is_in_parentheses(wb_stretch expression) {
  return wb_is(expression.first - 1, "(") && wb_after(expression.first - 1) == expression.last + 2;
}

wb_stretch wb_with_parentheses(const wb_listing *listing, wb_stretch expression) {
  while (is_in_parentheses(expression) && !owner_of(listing, expression.first - 1) &&
         expression.first[-2].kind != WB_TOKEN_STRING)
    expression = (wb_stretch){expression.first - 1, expression.last + 1};
  return expression;
}

/* The ( of the "(type)" that ends at `close`, or NULL. */
static const wb_token *cast_before(const wb_listing *listing, const wb_token *close) {
  const wb_token *open = wb_is(close, ")") ? wb_enclosing(listing, close) : NULL;
  if (!open || owner_of(listing, open) || open[1].kind != WB_TOKEN_NAME) return NULL;
  if (wb_is_any(close - 1, "* & ] >"))
    return wb_is(close - 1, "]") && !wb_is(wb_enclosing(listing, close - 1) - 1, ")") ? NULL : open;
  for (const wb_token *token = open + 1; token < close; token++)
    if (token->kind != WB_TOKEN_NAME && !wb_is_any(token, ":: *")) return NULL;
  return open;
}

wb_stretch wb_take_cast(const wb_listing *listing, wb_stretch *expression) {
  const wb_token *first = expression->first, *open = cast_before(listing, first - 1);
  if (open && !wb_is_any(expression->last + 1, "[ -> .")) {
    expression->first = open;
    return wb_inside(open);
  }
  const wb_token *keyword = is_in_parentheses(*expression) ? owner_of(listing, first - 1) : NULL;
  if (!keyword || !wb_is_any(keyword, "reinterpret_cast static_cast const_cast"))
    return (wb_stretch){0};
  *expression = (wb_stretch){keyword, expression->last + 1};
  return (wb_stretch){keyword + 2, first - 3};
}

bool wb_has_address_taken(const wb_listing *listing, wb_stretch expression) {
  if (!wb_is(expression.first - 1, "&")) return false;
  const wb_token *before = expression.first - 2;
  if (!wb_is(before, ")"))
    return before->kind == WB_TOKEN_SIGN ? !wb_is(before, "]") : wb_is(before, "return");
  return cast_before(listing, before);
}

bool wb_is_in_declaration(const wb_listing *listing, const wb_token *token) {
  const wb_token *open = wb_enclosing(listing, token);
  if (open && !wb_is(open, "{") && !wb_is_any(open - 1, "for if")) return false;
  while (token > listing->tokens && !token[-1].reach && !wb_is_any(token - 1, "; }"))
    token = wb_closes(token - 1) ? wb_enclosing(listing, token - 1) : token - 1;
  return token->kind == WB_TOKEN_NAME && token->name->word != WB_WORD_RESERVED &&
         (token[1].kind == WB_TOKEN_NAME || wb_is_any(token + 1, "* & :: <"));
}

const wb_token *wb_initialised_by(const wb_listing *listing, wb_stretch expression) {
  const wb_token *name = expression.first - 2;
  if (!wb_is(expression.first - 1, "=") || !wb_is_any(expression.last + 1, "; ,") ||
      !wb_is_identifier(name))
    return NULL;
  return wb_is_in_declaration(listing, name) && !wb_is_any(name - 1, ". -> :: =") ? name : NULL;
}

const wb_token *wb_item_at(const wb_token *open, uint32_t position) {
  const wb_token *token = open + 1;
  for (; position && !wb_closes(token); position--) {
    token = wb_item_end(token);
    token += !wb_closes(token);
  }
  return wb_closes(token) ? NULL : token;
}

wb_passing wb_passing_of(const wb_listing *listing, wb_stretch expression) {
  const wb_token *open = wb_enclosing(listing, expression.first);
  if (!open || !wb_is(open, "(") || !wb_is_any(expression.first - 1, "( ,") ||
      !wb_is_any(expression.last + 1, ") ,"))
    return (wb_passing){0};
  wb_passing passing = {.callee = owner_of(listing, open)};
  passing.call = (wb_stretch){passing.callee, open + open->reach};
  for (const wb_token *token = open + 1; token < expression.first; token = wb_item_end(token) + 1)
    passing.position++;
  return passing;
}

const wb_token *wb_parameter_name(const wb_declaration *function, uint32_t position) {
  const wb_token *first = wb_item_at(function->parameters, position), *name = NULL;
  if (!first) return NULL;
  for (const wb_token *token = first, *end = wb_item_end(first); token < end; token++) {
    if (wb_is_any(token, "= [")) break;
    if (token > first && wb_is_identifier(token)) name = token;
  }
  return name;
}

bool wb_is_pure(wb_stretch index) {
  for (const wb_token *token = index.first; token <= index.last; token++) {
    bool is_call = wb_is(token, "(") && (wb_is_identifier(token - 1) || wb_is(token - 1, ">"));
    bool is_load = wb_is_any(token, "[ ->") ||
                   (wb_is(token, "*") && token[-1].kind == WB_TOKEN_SIGN && !wb_is(token - 1, ")"));
    if (is_call || is_load || wb_is_any(token, "++ -- , {") ||
        token->name->word == WB_WORD_ASSIGNMENT)
      return false;
  }
  return true;
}

uint32_t wb_size_by_name(wb_stretch type) {
  static const char *const names[] = {"half __half nv_bfloat16 __nv_bfloat16 int16_t uint16_t",
                                      ("float int32_t uint32_t half2 __half2 nv_bfloat162 "
                                       "__nv_bfloat162 char4 uchar4 short2 ushort2"),
                                      "double int64_t uint64_t float2 int2 uint2 short4 ushort4",
                                      "float4 int4 uint4 double2 longlong2 ulonglong2"};
  while (type.first < type.last && type.first->name->word == WB_WORD_SPECIFIER) type.first++;
  for (uint32_t i = 0; i < WB_COUNT_OF(names) && type.first == type.last; i++)
    if (wb_is_any(type.first, names[i])) return 2u << i;
  return type.first == type.last && wb_is_any(type.first, "int unsigned") ? 4 : 0;
}
