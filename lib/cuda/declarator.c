/* Types as they are written: specifiers, then declarators. */
#include "cuda/translator.h"

enum { LARGEST_ALIGNMENT = 1 << 16 };

bool wb_sees_type(wb_translator *t) {
  unsigned word = t->at.token->name->word;
  if (wb_sees_path(t)) return wb_peek_path(t)->symbol->kind == WB_SYMBOL_TYPE;
  return word >= WB_WORD_BASIC && word <= WB_WORD_TYPE;
}

/* After an undeclared name: `Name x`, or `Name *x` followed by what no product would be. */
static bool declarator_follows(const wb_token *token) {
  if (token->kind == WB_TOKEN_NAME) return token->name->word != WB_WORD_RESERVED;
  if (!wb_is_any(token, "* & &&")) return false;
  while (wb_is_any(token, "* & &&") || token->name->word == WB_WORD_SPECIFIER) token++;
  return wb_is_identifier(token) && wb_is_any(token + 1, "= ; , [ :");
}

bool wb_sees_declaration(wb_translator *t) {
  const wb_token *next = t->at.token + 1;
  if (wb_sees_path(t)) {
    const wb_mention *path = wb_peek_path(t);
    wb_symbol_kind kind = path->symbol->kind;
    next = path->end;
    if (kind != WB_SYMBOL_TYPE) return kind == WB_SYMBOL_UNDECLARED && declarator_follows(next);
  } else if (t->at.token->name->word != WB_WORD_BASIC) {
    return wb_sees_type(t);
  }
  if (!wb_is(next, "(")) return !wb_is(next, "{");
  return wb_is_any(next + 1, "* &") && wb_is_any(wb_after(next), "[ ( =");
}

static void read_alignment(wb_translator *t, uint32_t *alignment) {
  const wb_token *open = wb_next(t);
  bool in_angles = t->at.in_angles;
  t->at.in_angles = false;
  uint64_t bytes = wb_sees_type(t) ? wb_alignment_of(t, wb_read_type(t))
                                   : wb_constant_expression(t, "an alignment");
  t->at.in_angles = in_angles;
  if (bytes > LARGEST_ALIGNMENT || bytes & (bytes - 1))
    wb_reject(t, &open->position, "an alignment must be a power of two up to %d",
              LARGEST_ALIGNMENT);
  *alignment = WB_MAX(*alignment, (uint32_t)bytes);
}

void wb_read_attributes(wb_translator *t, uint32_t *alignment) {
  const wb_token *end = wb_after_attributes(t->at.token);
  for (const wb_token *token = t->at.token; token < end; token++) {
    if (wb_is_any(token, "packed __packed__ vector_size __vector_size__ ext_vector_type"))
      wb_unsupported(t, &token->position,
                     wb_format(t->context, "the attribute `%s`", token->name->text));
    if (!wb_is(token + 1, "(") ||
        !wb_is_any(token, "alignas _Alignas __align__ __builtin_align__ aligned __aligned__ align"))
      continue;
    t->at.token = token + 1;
    read_alignment(t, alignment);
    token = wb_after(token + 1) - 1;
  }
  t->at.token = end;
}

/* The words such as `unsigned long int`, in any order. */
typedef struct basic_type {
  const wb_type *core;
  unsigned longs;
  bool is_short, is_signed, is_unsigned, is_seen;
} basic_type;

static void read_basic_word(wb_translator *t, basic_type *basic) {
  if (wb_sees(t, "__int128")) wb_unsupported(t, NULL, "`__int128`");
  const wb_token *token = wb_next(t);
  basic->is_seen = true;
  basic->longs += wb_is(token, "long");
  basic->is_short |= wb_is(token, "short");
  basic->is_signed |= wb_is(token, "signed");
  basic->is_unsigned |= wb_is(token, "unsigned");
  const wb_type *const cores[] = {&wb_void, &wb_bool, &wb_char, &wb_float, &wb_double};
  for (size_t i = 0; i < WB_COUNT_OF(cores); i++)
    if (wb_is(token, cores[i]->name)) basic->core = cores[i];
  if (wb_is(token, "_Bool")) basic->core = &wb_bool;
}

static const wb_type *basic_type_of(const basic_type *basic) {
  bool is_unsigned = basic->is_unsigned;
  if (basic->core == &wb_char && (basic->is_signed || is_unsigned))
    return is_unsigned ? &wb_unsigned_char : &wb_signed_char;
  if (basic->core) return basic->core;
  if (basic->is_short) return is_unsigned ? &wb_unsigned_short : &wb_short;
  if (basic->longs > 1) return is_unsigned ? &wb_unsigned_long_long : &wb_long_long;
  if (basic->longs) return is_unsigned ? &wb_unsigned_long : &wb_long;
  return is_unsigned ? &wb_unsigned : &wb_int;
}

/* "decltype" "(" expression ")" */
const wb_type *wb_read_decltype(wb_translator *t) {
  wb_next(t);
  const wb_token *open = t->at.token;
  wb_expect(t, "(");
  if (wb_accept(t, "auto") && wb_accept(t, ")")) return wb_reference_to(t, &wb_auto, true);
  wb_operand operand = wb_unevaluated(t, wb_expression);
  bool is_name = wb_is_identifier(t->at.token - 1) && !wb_is(open + 1, "*");
  wb_expect(t, ")");
  bool is_lvalue = operand.is_place && !operand.is_temporary && wb_is(open - 1, "decltype");
  return is_lvalue && !is_name ? wb_reference_to(t, operand.type, false) : operand.type;
}

/* Whether what follows an undeclared name shows it to be a macro rather than the type. */
static bool type_follows(wb_translator *t) {
  const wb_token *token = t->at.token, *last;
  while (token->name->word == WB_WORD_SPECIFIER || token->name->word == WB_WORD_ATTRIBUTE)
    token = token->name->word == WB_WORD_SPECIFIER ? token + 1 : wb_after_attributes(token);
  if (token->name->word >= WB_WORD_BASIC && token->name->word <= WB_WORD_TYPE) return true;
  token = wb_after_path(token, &last);
  return last && (wb_is_identifier(token) || wb_is_any(token, "* & operator"));
}

static void read_named_type(wb_translator *t, wb_specifiers *specifiers) {
  wb_mention path = wb_read_path(t);
  if (path.symbol->kind == WB_SYMBOL_TYPE) {
    specifiers->type = path.symbol->operand.type;
    return;
  }
  if (path.symbol->kind == WB_SYMBOL_TEMPLATE)
    wb_unsupported(t, &path.last->position, "a class template without its arguments");
  if (path.symbol->kind != WB_SYMBOL_UNDECLARED)
    wb_reject(t, &path.last->position, "`%s` is not a type", path.last->name->text);
  if (wb_sees(t, "(") && wb_after(t->at.token)->kind == WB_TOKEN_NAME)
    t->at.token = wb_after(t->at.token);
  *(type_follows(t) ? &specifiers->stray : &specifiers->type) = wb_undeclared_type(t, &path);
}

static bool read_specifier(wb_translator *t, wb_specifiers *specifiers, basic_type *basic) {
  wb_read_attributes(t, &specifiers->alignment);
  unsigned word = t->at.token->name->word;
  if (word == WB_WORD_SPECIFIER || t->at.token->kind == WB_TOKEN_STRING)
    specifiers->flags |= wb_next(t)->name->detail;
  else if (word == WB_WORD_BASIC && !specifiers->type)
    read_basic_word(t, basic);
  else if (specifiers->type || basic->is_seen)
    return false;
  else if (word == WB_WORD_TAG)
    specifiers->type = wb_read_tag(t);
  else if (wb_accept(t, "auto"))
    specifiers->type = &wb_auto;
  else if (word == WB_WORD_TYPE && !wb_sees(t, "typename") && !wb_sees_path(t))
    specifiers->type = wb_read_decltype(t);
  else if (wb_accept(t, "typename") || wb_sees_path(t))
    read_named_type(t, specifiers);
  else
    wb_unexpected(t, "a type");
  return true;
}

wb_specifiers wb_read_specifiers(wb_translator *t) {
  wb_specifiers specifiers = {0};
  basic_type basic = {0};
  wb_descend(t);
  while (read_specifier(t, &specifiers, &basic)) continue;
  t->at.depth--;
  if (basic.is_seen) specifiers.type = basic_type_of(&basic);
  specifiers.type = wb_qualified(t, specifiers.type, specifiers.flags);
  return specifiers;
}

const wb_type *wb_read_pointers(wb_translator *t, const wb_type *type) {
  while (wb_is_any(t->at.token, "* & &&")) {
    const wb_token *token = wb_next(t);
    type =
        wb_is(token, "*") ? wb_pointer_to(t, type) : wb_reference_to(t, type, wb_is(token, "&&"));
    /* Of two names in a row, the first is `restrict` under some macro. */
    while (t->at.token->name->word == WB_WORD_SPECIFIER ||
           (wb_is_identifier(t->at.token) && wb_is_identifier(t->at.token + 1)))
      type = wb_qualified(t, type, wb_next(t)->name->detail);
  }
  return type;
}

static wb_type read_length(wb_translator *t, uint64_t *length) {
  wb_type array = {.kind = WB_TYPE_ARRAY, .count = 1};
  if (wb_sees(t, "]")) return array;
  if (wb_is_identifier(t->at.token) && wb_is(t->at.token + 1, "]") &&
      (array.blank = wb_blank_value(t)))
    return array;
  wb_operand operand = wb_folded_expression(t);
  if (wb_is_number(t, operand, length)) {
    if (*length >> 63) wb_reject(t, &operand.position, "an array's length is negative");
  } else if (!(array.unknowns = wb_unknowns_in(t, operand.value))) {
    wb_reject_unknowns(t, &operand.position, "an array's length", NULL);
  }
  return array;
}

/* ("[" length? "]")* */
static const wb_type *read_dimensions(wb_translator *t, const wb_type *element) {
  if (!wb_sees(t, "[") || wb_is(t->at.token + 1, "[")) return element;
  wb_state saved = wb_visit(t, t->at.token + 1, t->at.scope);
  uint64_t length = 0;
  wb_type array = read_length(t, &length);
  wb_expect(t, "]");
  array.base = read_dimensions(t, element);
  saved.token = t->at.token;
  t->at = saved;
  if (array.blank || array.unknowns) return wb_duplicate(t->context, &array, 1, sizeof array);
  return wb_array_of(t, array.base, length);
}

/* declarator: pointers (name | "(" declarator ")")? dimensions */
static void read_declarator(wb_translator *t, wb_declarator *declarator) {
  declarator->type = wb_read_pointers(t, declarator->type);
  wb_read_attributes(t, &declarator->alignment);
  const wb_token *token = t->at.token;
  if (wb_is(token, "(") && wb_is_any(token + 1, "* &")) {
    t->at.token = wb_after(token);
    bool is_function = wb_sees(t, "(");
    if (is_function) t->at.token = wb_after(t->at.token);
    declarator->type = is_function ? &wb_void : read_dimensions(t, declarator->type);
    wb_state saved = wb_visit(t, token + 1, t->at.scope);
    read_declarator(t, declarator);
    wb_expect(t, ")");
    t->at = saved;
    return;
  }
  if (wb_is_identifier(token)) t->at.token = wb_after_path(token, &declarator->name);
  wb_read_attributes(t, &declarator->alignment);
  declarator->type = read_dimensions(t, declarator->type);
}

wb_declarator wb_read_declarator(wb_translator *t, const wb_specifiers *specifiers) {
  wb_declarator declarator = {specifiers->type, NULL, specifiers->flags, specifiers->alignment};
  read_declarator(t, &declarator);
  wb_read_attributes(t, &declarator.alignment);
  if (specifiers->stray && declarator.name)
    wb_reject(t, &declarator.name->position, "nothing declares %s, so where `%s` lies is unknown",
              t->ir.function->labels.items[specifiers->stray->unknowns->label].name,
              declarator.name->name->text);
  if (declarator.flags & WB_IS_CONSTEXPR)
    declarator.type = wb_qualified(t, declarator.type, WB_IS_CONST);
  return declarator;
}

const wb_type *wb_read_type(wb_translator *t) {
  wb_specifiers specifiers = wb_read_specifiers(t);
  wb_declarator declarator = wb_read_declarator(t, &specifiers);
  if (declarator.name) wb_reject(t, &declarator.name->position, "expected the type to end here");
  return wb_aligned(t, declarator.type, declarator.alignment);
}

wb_declarator wb_read_indexed(wb_translator *t, const wb_declaration *declaration) {
  t->at.token = declaration->start;
  wb_specifiers specifiers = wb_read_specifiers(t);
  if (declaration->declarator) t->at.token = declaration->declarator;
  wb_declarator declarator = wb_read_declarator(t, &specifiers);
  if (declarator.name != declaration->at) wb_unexpected(t, "a declaration's name");
  return declarator;
}
