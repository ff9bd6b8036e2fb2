/* Defining variables, in each kind of memory. */
#include "cuda/translator.h"

enum { LARGEST_IMAGE = 16 << 20 };

static const wb_type *core_of(const wb_type *type) {
  while (type->kind == WB_TYPE_POINTER || type->kind == WB_TYPE_REFERENCE) type = type->base;
  return type;
}

static const wb_type *replace_auto(wb_translator *t, const wb_type *pattern, const wb_type *type) {
  if (pattern->kind == WB_TYPE_POINTER && type->kind == WB_TYPE_POINTER)
    type = wb_pointer_to(t, replace_auto(t, pattern->base, type->base));
  return wb_qualified(t, type, pattern->qualifiers);
}

const wb_type *wb_deduce_auto(wb_translator *t, const wb_type *type, wb_operand operand) {
  if (core_of(type)->kind != WB_TYPE_AUTO) return type;
  if (operand.list) wb_unsupported(t, &operand.list->position, "`auto` from a list in braces");
  if (type->kind != WB_TYPE_REFERENCE) return replace_auto(t, type, wb_decayed(t, operand.type));
  const wb_type *base = replace_auto(t, type->base, operand.type);
  bool is_lvalue = operand.is_place && !operand.is_temporary;
  return is_lvalue ? wb_reference_to(t, base, false) : base;
}

wb_operand wb_referent(wb_translator *t, const wb_type *type, wb_operand operand) {
  uint32_t offset = 0;
  const wb_type *given = operand.type;
  bool binds = wb_plain(type) == wb_plain(given) || type->kind == WB_TYPE_ARRAY ||
               type->kind == WB_TYPE_UNKNOWN || given->kind == WB_TYPE_UNKNOWN ||
               (type->kind == WB_TYPE_POINTER && given->kind == WB_TYPE_POINTER) ||
               (type->kind == WB_TYPE_RECORD && given->kind == WB_TYPE_RECORD &&
                wb_holds_part(t, given->record, type->record, &offset));
  if (binds && operand.is_place) {
    operand = wb_part(t, operand, type, offset);
  } else {
    wb_operand place = wb_temporary(t, type, &operand.position);
    wb_initialize_from(t, place, operand);
    operand = place;
  }
  operand.is_temporary = false;
  return operand;
}

static wb_symbol *declare(wb_translator *t, wb_scope *scope, const wb_declarator *declarator,
                          wb_operand operand) {
  return wb_declare(t, scope, declarator->name ? declarator->name->name : NULL, WB_SYMBOL_VALUE,
                    operand);
}

static bool is_const_scalar(const wb_type *type) {
  return type->qualifiers == WB_IS_CONST && !wb_is_aggregate(type) && type->kind != WB_TYPE_UNKNOWN;
}

static wb_object *object_of(const wb_translator *t, wb_value address) {
  uint64_t offset;
  return &t->ir.function->objects.items[wb_ir_object_at(t->ir.function, address, &offset)];
}

static wb_operand new_variable(wb_translator *t, const wb_declarator *declarator,
                               const wb_position *at) {
  const wb_type *type = declarator->type;
  wb_operand place = wb_new_local(t, type, declarator->name ? declarator->name->name->text : "",
                                  declarator->name ? &declarator->name->position : at);
  wb_object *object = object_of(t, place.value);
  object->alignment = WB_MAX(object->alignment, declarator->alignment);
  return place;
}

/* An array whose length is undeclared has a stand-in size, so no place in it is known. */
static const wb_symbol *declare_local(wb_translator *t, wb_scope *scope,
                                      const wb_declarator *declarator, wb_operand place) {
  wb_symbol *symbol = declare(t, scope, declarator, place);
  if (place.type->kind == WB_TYPE_ARRAY) symbol->unknowns = wb_size_unknowns(t, place.type);
  return symbol;
}

const wb_symbol *wb_bind(wb_translator *t, wb_scope *scope, wb_declarator declarator,
                         wb_operand operand) {
  const wb_type *type = declarator.type = wb_deduce_auto(t, declarator.type, operand);
  if (type->kind == WB_TYPE_REFERENCE)
    return declare(t, scope, &declarator, wb_referent(t, type->base, operand));
  if (operand.type->kind == WB_TYPE_FUNCTION) return declare(t, scope, &declarator, operand);
  /* A constant needs no memory, unless a goto might make a loop that it outlives. */
  if (is_const_scalar(type)) {
    uint64_t number;
    operand = wb_convert(t, operand, type);
    if (!t->at.frame || !t->at.frame->labels || wb_ir_known(&t->ir, operand.value, &number))
      return declare(t, scope, &declarator, operand);
  }
  wb_operand place = operand;
  if (!operand.is_temporary || wb_plain(type) != operand.type || declarator.alignment) {
    place = new_variable(t, &declarator, &operand.position);
    wb_initialize_from(t, place, operand);
  }
  place.type = type;
  place.is_temporary = false;
  return declare_local(t, scope, &declarator, place);
}

/* "=" assignment | "(" assignment ")" | "{" assignment? "}" */
static wb_operand read_single_initializer(wb_translator *t, const wb_type *type) {
  bool has_sign = wb_accept(t, "=");
  const char *closer = !has_sign && wb_accept(t, "(") ? ")" : NULL;
  if (!closer && core_of(type)->kind == WB_TYPE_AUTO && wb_accept(t, "{")) closer = "}";
  if (!has_sign && !closer && !wb_sees(t, "{")) wb_unexpected(t, "an initialiser");
  t->at.wants_place = type->kind == WB_TYPE_REFERENCE;
  wb_operand operand = wb_assignment(t);
  t->at.wants_place = false;
  if (closer) wb_expect(t, closer);
  return operand;
}

static bool sees_initializer(const wb_translator *t) { return wb_is_any(t->at.token, "= ( {"); }

static void record_shape(wb_translator *t, const wb_type *type, wb_object *object) {
  for (; type->kind == WB_TYPE_ARRAY; type = type->base)
    if (object->dimensions++) object->row_length = type->count;
  object->element_size = wb_size_of(t, type);
  object->element_alignment = wb_alignment_of(t, type);
}

static wb_value new_static(wb_translator *t, const wb_declarator *declarator, wb_space space) {
  const wb_type *type = declarator->type;
  bool is_dynamic = space == WB_SPACE_SHARED && declarator->flags & WB_IS_EXTERN;
  wb_object object = {.name = declarator->name->name->text,
                      .position = *wb_shown(t, &declarator->name->position),
                      .space = space,
                      .size = is_dynamic ? 0 : wb_size_of(t, type),
                      .alignment = WB_MAX(declarator->alignment, wb_alignment_of(t, type)),
                      .dynamic = is_dynamic};
  if (space == WB_SPACE_SHARED) record_shape(t, type, &object);
  return wb_ir_object(&t->ir, &object);
}

/* Works out a static object's first bytes, from `given` or else from the tokens. */
static void initialize_image(wb_translator *t, wb_operand place, const wb_operand *given) {
  uint32_t size = object_of(t, place.value)->size;
  if (size > LARGEST_IMAGE) {
    t->at.token = wb_item_end(t->at.token);
    return;
  }
  wb_spend(t, size / 64);
  object_of(t, place.value)->initial = WB_NEW(t->context, uint8_t, size + 1);
  bool writes_images = t->at.writes_images;
  t->at.writes_images = true;
  if (given)
    wb_initialize_from(t, place, *given);
  else
    wb_initialize(t, place);
  t->at.writes_images = writes_images;
}

static wb_symbol *make_static(wb_translator *t, wb_declarator declarator, bool is_global) {
  uint32_t flags = declarator.flags;
  bool has_value = sees_initializer(t), is_host = !(flags & (WB_IS_CONSTANT | WB_IS_DEVICE));
  wb_space space = flags & WB_IS_SHARED     ? WB_SPACE_SHARED
                   : flags & WB_IS_CONSTANT ? WB_SPACE_CONSTANT
                                            : WB_SPACE_GLOBAL;
  wb_operand given = {0};
  if (space == WB_SPACE_SHARED && has_value)
    wb_reject(t, NULL, "a __shared__ variable cannot have an initialiser");
  if (core_of(declarator.type)->kind == WB_TYPE_AUTO || declarator.type->kind == WB_TYPE_REFERENCE)
    given = read_single_initializer(t, declarator.type);
  if (given.type) declarator.type = wb_deduce_auto(t, declarator.type, given);
  if (declarator.type->kind == WB_TYPE_REFERENCE)
    wb_unsupported(t, &declarator.name->position, "a static reference");
  bool is_const = wb_innermost(declarator.type)->qualifiers == WB_IS_CONST;
  if (has_value && is_const_scalar(declarator.type)) {
    if (!given.type) given = read_single_initializer(t, declarator.type);
    wb_symbol *symbol = declare(t, NULL, &declarator, wb_convert(t, given, declarator.type));
    if (wb_ir_is_leaf(wb_ir_at(t->ir.function, symbol->operand.value)->opcode)) return symbol;
    if ((symbol->unknowns = wb_unknowns_in(t, symbol->operand.value))) return symbol;
    given = symbol->operand;
  }
  wb_operand place =
      wb_place(declarator.type, new_static(t, &declarator, space), declarator.name->position);
  bool is_host_local = t->in_host && !is_global;
  if (has_value ||
      (is_host_local && declarator.type->record && declarator.type->record->needs_construction))
    initialize_image(t, place, given.type ? &given : NULL);
  /* No kernel can write a host variable, but the host can. */
  wb_object *object = object_of(t, place.value);
  object->immutable = is_const || (is_host && is_global && !t->in_host);
  if (t->in_host && is_global && !is_const) object->initial = NULL;
  wb_symbol *symbol = declare(t, NULL, &declarator, place);
  if (space != WB_SPACE_GLOBAL) symbol->unknowns = wb_size_unknowns(t, place.type);
  return symbol;
}

/* One object for each instantiation of its function, however often that is inlined. */
static void define_static(wb_translator *t, wb_declarator declarator, bool is_global) {
  void **cell = wb_memo_pair(t, t->at.frame ? t->at.frame->instance : t->at.scope, declarator.name);
  if (*cell) {
    t->at.token = wb_item_end(t->at.token);
  } else {
    wb_aside aside = wb_step_aside(t, t->at.token, t->at.scope);
    wb_symbol *symbol = make_static(t, declarator, is_global);
    symbol->is_static = true;
    *cell = symbol;
    aside.state.token = t->at.token;
    wb_step_back(t, &aside);
  }
  wb_declare_alias(t, t->at.scope, *cell, declarator.name->name);
}

static void define_local(wb_translator *t, wb_declarator declarator) {
  const wb_type *type = declarator.type;
  wb_value address;
  if (core_of(type)->kind == WB_TYPE_AUTO || type->kind == WB_TYPE_REFERENCE ||
      (is_const_scalar(type) && sees_initializer(t))) {
    wb_operand operand =
        wb_bind(t, t->at.scope, declarator, read_single_initializer(t, type))->operand;
    address = operand.is_place && type->kind != WB_TYPE_REFERENCE ? operand.value : 0;
  } else {
    wb_operand place = new_variable(t, &declarator, NULL);
    declare_local(t, t->at.scope, &declarator, place);
    wb_initialize(t, place);
    address = place.value;
  }
  if (address && declarator.flags & WB_IS_CONSTEXPR) object_of(t, address)->immutable = true;
}

void wb_define(wb_translator *t, wb_declarator declarator, bool is_global) {
  const wb_type *type = declarator.type;
  if (!declarator.name) wb_unexpected(t, "a name to declare");
  if (declarator.flags & WB_IS_TYPEDEF) {
    wb_declare(t, t->at.scope, declarator.name->name, WB_SYMBOL_TYPE,
               wb_rvalue(wb_aligned(t, type, declarator.alignment), 0));
    return;
  }
  if (type->kind == WB_TYPE_VOID) wb_reject(t, &declarator.name->position, "a variable is void");
  if (type->kind == WB_TYPE_ARRAY && !type->count && sees_initializer(t))
    declarator.type = wb_array_of(t, type->base, wb_initializer_length(t, type->base));
  if (is_global || (t->in_host && !t->at.frame->declaration) ||
      declarator.flags &
          (WB_IS_SHARED | WB_IS_CONSTANT | WB_IS_DEVICE | WB_IS_STATIC | WB_IS_EXTERN)) {
    define_static(t, declarator, is_global);
    return;
  }
  wb_state saved = t->at;
  if (declarator.flags & WB_IS_CONSTEXPR) t->at.constant = true, t->at.dead = false;
  define_local(t, declarator);
  t->at.constant = saved.constant;
  t->at.dead = saved.dead;
}

void wb_redefine(wb_translator *t, wb_declarator declarator, wb_operand operand) {
  wb_operand place = wb_place(declarator.type, new_static(t, &declarator, WB_SPACE_GLOBAL),
                              declarator.name->position);
  initialize_image(t, place, &operand);
  declare(t, t->at.scope, &declarator, place)->is_static = true;
}

/* "auto" "&"? "[" name ("," name)* "]" initializer */
static void define_bindings(wb_translator *t, const wb_type *type) {
  const wb_token *name = t->at.token + 1;
  t->at.token = wb_after(t->at.token);
  wb_operand whole =
      wb_bind(t, NULL, (wb_declarator){.type = type}, read_single_initializer(t, type))->operand;
  const wb_record *record = whole.type->kind == WB_TYPE_RECORD ? whole.type->record : NULL;
  for (uint32_t i = 0; wb_is_identifier(name); name += 1 + wb_is(name + 1, ","), i++) {
    if (whole.type->kind != WB_TYPE_UNKNOWN && (!record || i >= record->fields.count))
      wb_unsupported(t, &name->position, "a structured binding to anything but a struct's fields");
    wb_declare(t, t->at.scope, name->name, WB_SYMBOL_VALUE,
               record ? wb_field(t, whole, record->fields.items[i]) : whole);
  }
}

/* A union with no name puts its members in the scope around it. */
static void define_anonymous(wb_translator *t, const wb_specifiers *specifiers,
                             const wb_token *first) {
  wb_define(t, (wb_declarator){specifiers->type, first, specifiers->flags, specifiers->alignment},
            false);
  wb_operand whole = wb_own_symbol(t->at.scope, first->name)->operand;
  WB_EACH (i, whole.type->record->fields) {
    const wb_symbol *field = whole.type->record->fields.items[i];
    wb_declare(t, t->at.scope, field->name, WB_SYMBOL_VALUE, wb_field(t, whole, field));
  }
}

void wb_declaration_statement(wb_translator *t) {
  const wb_token *first = t->at.token;
  wb_specifiers specifiers = wb_read_specifiers(t);
  const wb_record *record = specifiers.type->record;
  if (wb_sees(t, ";")) {
    if (record && record->is_union && !record->constructor) define_anonymous(t, &specifiers, first);
  } else if (specifiers.type->kind == WB_TYPE_AUTO &&
             wb_is(t->at.token + wb_is_any(t->at.token, "& &&"), "[")) {
    define_bindings(t, wb_read_pointers(t, specifiers.type));
  } else {
    do wb_define(t, wb_read_declarator(t, &specifiers), false);
    while (wb_accept(t, ","));
  }
  wb_expect(t, ";");
}
