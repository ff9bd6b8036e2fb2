/* Statements other than loops, and the jumps between them. */
#include "cuda/translator.h"

typedef struct wb_switch {
  wb_operand value;
  uint32_t test; /* the open block where the next case is compared */
  uint32_t otherwise;
} wb_switch;

typedef struct wb_goto_label {
  const wb_token *name;
  wb_target target;
  bool is_placed;
  struct wb_goto_label *next;
} wb_goto_label;

wb_target wb_new_target(const wb_translator *t) { return (wb_target){0, t->at.forks}; }

uint32_t wb_target_block(wb_translator *t, wb_target *target) {
  if (!target->block) {
    target->block = wb_ir_new_block(&t->ir);
    t->at.forks++;
  }
  return target->block;
}

void wb_jump_then(wb_translator *t, uint32_t target, uint32_t next) {
  wb_ir_jump(&t->ir, target);
  t->ir.block = next;
}

void wb_go_on_if(wb_translator *t, wb_value condition, uint32_t otherwise, const wb_position *at) {
  uint32_t next = wb_ir_new_block(&t->ir);
  wb_ir_branch(&t->ir, condition, next, otherwise, wb_label_at(t, at, NULL));
  t->ir.block = next;
}

void wb_arrive(wb_translator *t, const wb_target *target) {
  if (t->at.leaving == target) t->at.leaving = NULL;
  if (!target->block) return;
  wb_jump_then(t, target->block, target->block);
  t->at.forks--;
}

static bool is_straight(const wb_translator *t, const wb_target *target) {
  return !target->block && target->forks == t->at.forks;
}

static void jump_to(wb_translator *t, wb_target *target) {
  uint32_t block = wb_target_block(t, target);
  wb_jump_then(t, block, wb_ir_new_block(&t->ir));
}

static void leave_for(wb_translator *t, wb_target *target) {
  if (is_straight(t, target))
    t->at.leaving = target;
  else
    jump_to(t, target);
}

static const wb_token *after_label(const wb_token *token) {
  if (wb_is(token, "case")) {
    for (int colons = 1; colons && !wb_closes(token); token = wb_after(token))
      colons += wb_is(token, "?") - wb_is(token, ":");
    return token;
  }
  bool is_label = (wb_is_identifier(token) || wb_is(token, "default")) && wb_is(token + 1, ":");
  return is_label ? token + 2 : token;
}

const wb_token *wb_after_statement(wb_translator *t, const wb_token *token) {
  for (const wb_token *past; (past = after_label(wb_after_attributes(token))) != token;)
    token = past;
  if (wb_is(token, "{")) return wb_after(token);
  bool is_if = wb_is(token, "if"), is_do = wb_is(token, "do");
  const wb_token *open = token + 1 + (is_if && wb_is(token + 1, "constexpr"));
  wb_spend(t, 1);
  wb_descend(t);
  if (is_do) token = wb_after_statement(t, token + 1);
  if (!is_do && wb_is_any(token, "if for while switch") && wb_is(open, "(")) {
    token = wb_after_statement(t, wb_after(open));
    if (is_if && wb_is(token, "else")) token = wb_after_statement(t, token + 1);
  } else {
    token = wb_statement_end(token);
    token += !wb_closes(token);
  }
  t->at.depth--;
  return token;
}

static void scoped_statement(wb_translator *t) {
  wb_scope *outer = t->at.scope;
  t->at.scope = wb_new_scope(t, outer);
  wb_statement(t);
  t->at.scope = outer;
}

static void statements_until(wb_translator *t, const wb_token *end) {
  while (t->at.token < end && !t->at.leaving) wb_statement(t);
  t->at.token = end + 1;
}

/* "{" statement* "}" */
static void compound_statement(wb_translator *t) {
  wb_scope *outer = t->at.scope;
  const wb_token *open = wb_next(t);
  t->at.scope = wb_new_scope(t, outer);
  statements_until(t, open + open->reach);
  t->at.scope = outer;
}

wb_operand wb_condition(wb_translator *t) {
  const wb_token *token = t->at.token;
  while (!wb_closes(token) && !wb_is_any(token, "= ;")) token = wb_after(token);
  if (!wb_is(token, "=") || !wb_sees_declaration(t)) return wb_expression(t);
  wb_specifiers specifiers = wb_read_specifiers(t);
  wb_declarator declarator = wb_read_declarator(t, &specifiers);
  wb_define(t, declarator, false);
  return wb_symbol_operand(t, wb_own_symbol(t->at.scope, declarator.name->name));
}

/* "(" statement? condition ")" */
static wb_operand parenthesized_condition(wb_translator *t, bool is_constexpr) {
  wb_expect(t, "(");
  if (wb_is(wb_statement_end(t->at.token), ";")) wb_statement(t);
  wb_operand condition = is_constexpr ? wb_folded_expression(t) : wb_condition(t);
  wb_expect(t, ")");
  return condition;
}

/* Whether a jump from outside might land between two tokens. */
static bool has_entry(wb_translator *t, const wb_token *token, const wb_token *end) {
  const wb_frame *frame = t->at.frame;
  if (!frame->labels && !frame->in_switch) return false;
  wb_spend(t, (uint32_t)(end - token));
  for (; token < end; token++)
    if (after_label(token) != token && wb_is_any(token - 1, "{ } ; )")) return true;
  return false;
}

static void branch_statements(wb_translator *t, wb_value condition, const wb_token *keyword) {
  uint32_t otherwise = wb_ir_new_block(&t->ir), join = otherwise;
  wb_go_on_if(t, condition, otherwise, &keyword->position);
  t->at.forks++;
  scoped_statement(t);
  if (wb_accept(t, "else")) {
    join = wb_ir_new_block(&t->ir);
    wb_jump_then(t, join, otherwise);
    scoped_statement(t);
  }
  wb_jump_then(t, join, join);
  t->at.forks--;
}

/* "if" "constexpr"? "(" condition ")" statement ("else" statement)? */
static void if_statement(wb_translator *t) {
  const wb_token *keyword = wb_next(t);
  bool is_constexpr = wb_accept(t, "constexpr");
  wb_value condition = wb_as_condition(t, parenthesized_condition(t, is_constexpr));
  uint64_t known;
  if (!wb_ir_known(&t->ir, condition, &known)) {
    branch_statements(t, condition, keyword);
    return;
  }
  const wb_token *middle = wb_after_statement(t, t->at.token);
  const wb_token *end = wb_is(middle, "else") ? wb_after_statement(t, middle + 1) : middle;
  if (!is_constexpr && has_entry(t, t->at.token, end)) {
    branch_statements(t, condition, keyword);
    return;
  }
  if (!known) t->at.token = middle + 1;
  if (known || end != middle) scoped_statement(t);
  t->at.token = end;
}

static wb_value case_matches(wb_translator *t, wb_operand value) {
  const wb_token *keyword = wb_next(t);
  wb_operand label = wb_folded_expression(t);
  wb_expect(t, ":");
  return wb_arithmetic(t, "==", value, label, &keyword->position).value;
}

/* In constant evaluation, goes straight to the case that is taken. */
static void run_known_case(wb_translator *t, wb_operand value, const wb_token *end) {
  const wb_token *otherwise = end;
  for (uint64_t matches = 0; !matches;) {
    const wb_token *token = t->at.token;
    if (token >= end) {
      t->at.token = otherwise;
      break;
    }
    if (wb_is(token, "case")) {
      if (!wb_ir_known(&t->ir, case_matches(t, value), &matches))
        wb_reject_unknowns(t, &token->position, "a case", NULL);
    } else if (wb_is(token, "default")) {
      otherwise = t->at.token = token + 1 + wb_is(token + 1, ":");
    } else {
      t->at.token = wb_after_statement(t, token);
    }
  }
  statements_until(t, end);
}

/* "switch" "(" condition ")" statement */
static void switch_statement(wb_translator *t) {
  wb_frame *frame = t->at.frame, outer = *frame;
  wb_next(t);
  wb_switch cases = {wb_unary_arithmetic(t, '+', parenthesized_condition(t, false)), 0, 0};
  wb_target exit = wb_new_target(t);
  uint64_t number;
  frame->on_break = &exit;
  frame->in_switch = &cases;
  if (t->at.constant && wb_is_number(t, cases.value, &number) && wb_sees(t, "{")) {
    const wb_token *open = wb_next(t);
    run_known_case(t, cases.value, open + open->reach);
  } else {
    cases.test = t->ir.block;
    cases.otherwise = wb_target_block(t, &exit);
    t->ir.block = wb_ir_new_block(&t->ir);
    scoped_statement(t);
    wb_jump_then(t, exit.block, cases.test);
    wb_jump_then(t, cases.otherwise, 0);
  }
  wb_arrive(t, &exit);
  frame->on_break = outer.on_break;
  frame->in_switch = outer.in_switch;
}

static void case_label(wb_translator *t) {
  const wb_token *keyword = t->at.token;
  wb_switch *cases = t->at.frame->in_switch;
  if (!cases) wb_reject(t, NULL, "`%s` is outside a switch", keyword->name->text);
  if (!cases->test) {
    t->at.token = after_label(keyword) == keyword ? keyword + 1 : after_label(keyword);
    return;
  }
  uint32_t body = wb_ir_new_block(&t->ir);
  wb_jump_then(t, body, cases->test);
  if (wb_accept(t, "default")) {
    wb_expect(t, ":");
    cases->otherwise = body;
  } else {
    wb_value matches = case_matches(t, cases->value);
    cases->test = wb_ir_new_block(&t->ir);
    wb_ir_branch(&t->ir, matches, body, cases->test, wb_label_at(t, &keyword->position, NULL));
  }
  t->ir.block = body;
}

static wb_goto_label *read_label(wb_translator *t) {
  if (!wb_is_identifier(t->at.token)) wb_unexpected(t, "a label");
  const wb_token *name = wb_next(t);
  wb_goto_label *label = t->at.frame->labels;
  for (; label && label->name->name != name->name; wb_spend(t, 1)) label = label->next;
  if (label) return label;
  label = WB_NEW(t->context, wb_goto_label, 1);
  *label = (wb_goto_label){.name = name, .next = t->at.frame->labels};
  return t->at.frame->labels = label;
}

static void place_label(wb_translator *t) {
  wb_goto_label *label = read_label(t);
  if (label->is_placed)
    wb_reject(t, NULL, "the label `%s` is there twice", label->name->name->text);
  label->is_placed = true;
  wb_next(t);
  uint32_t block = wb_target_block(t, &label->target);
  wb_jump_then(t, block, block);
}

static wb_operand returned(wb_translator *t, const wb_type *type, wb_operand operand) {
  if (type->kind == WB_TYPE_REFERENCE) return wb_referent(t, type->base, operand);
  if (operand.is_temporary && wb_plain(type) == operand.type) return operand;
  return wb_cast(t, operand, type);
}

/* "return" expression? */
static void return_statement(wb_translator *t) {
  wb_frame *frame = t->at.frame;
  const wb_token *keyword = wb_next(t);
  t->at.wants_place = frame->result_type->kind == WB_TYPE_REFERENCE;
  wb_operand operand = wb_sees(t, ";") ? wb_rvalue(&wb_void, 0) : wb_expression(t);
  t->at.wants_place = false;
  const wb_type *type = frame->result_type = wb_deduce_auto(t, frame->result_type, operand);
  if (type->kind != WB_TYPE_VOID && is_straight(t, &frame->exit)) {
    frame->result = returned(t, type, operand);
  } else if (type->kind != WB_TYPE_VOID) {
    if (!frame->slot.type) frame->slot = wb_temporary(t, wb_plain(type), &keyword->position);
    wb_initialize_from(t, frame->slot, operand);
  } else if (t->in_fragment && !frame->caller && operand.value) {
    wb_keep(t, wb_gather(t, operand, 0));
  }
  leave_for(t, &frame->exit);
}

static void jump_statement(wb_translator *t) {
  const wb_token *keyword = t->at.token;
  if (wb_sees(t, "return")) {
    return_statement(t);
  } else if (wb_accept(t, "goto")) {
    jump_to(t, &read_label(t)->target);
  } else {
    wb_target *target = wb_is(keyword, "break") ? t->at.frame->on_break : t->at.frame->on_continue;
    if (!target) wb_reject(t, NULL, "`%s` is outside a loop", keyword->name->text);
    wb_next(t);
    leave_for(t, target);
  }
  wb_expect(t, ";");
}

/* "using" ("namespace" path | name "=" type | path) | "namespace" name "=" path */
static void using_statement(wb_translator *t) {
  bool is_namespace = wb_is(wb_next(t), "namespace");
  if (wb_accept(t, "namespace")) {
    wb_use_namespace(t, t->at.scope);
  } else if (!wb_is_identifier(t->at.token) || !wb_is(t->at.token + 1, "=")) {
    wb_mention path = wb_read_path(t);
    wb_declare_alias(t, t->at.scope, path.symbol, path.last->name);
  } else {
    const wb_name *name = wb_next(t)->name;
    wb_next(t);
    if (is_namespace)
      wb_declare_alias(t, t->at.scope, wb_read_path(t).symbol, name);
    else
      wb_declare(t, t->at.scope, name, WB_SYMBOL_TYPE, wb_rvalue(wb_read_type(t), 0));
  }
  wb_expect(t, ";");
}

static void static_assertion(wb_translator *t) {
  const wb_token *keyword = wb_next(t), *open = t->at.token;
  wb_expect(t, "(");
  wb_aside aside = wb_step_aside(t, t->at.token, t->at.scope);
  uint64_t holds;
  if (wb_is_number(t, wb_folded_expression(t), &holds) && !holds)
    wb_reject(t, &keyword->position, "this static_assert fails%s%s", wb_sees(t, ",") ? ": " : "",
              wb_sees(t, ",") ? t->at.token[1].name->text : "");
  wb_step_back(t, &aside);
  t->at.token = wb_after(open);
}

static void expression_statement(wb_translator *t) {
  wb_operand operand = wb_expression(t);
  bool is_read = operand.type->qualifiers & WB_IS_VOLATILE ||
                 (t->in_fragment && wb_is(t->at.token - 1, "]") && !wb_is_aggregate(operand.type));
  if (is_read && operand.is_place && operand.type->kind != WB_TYPE_RECORD) wb_read(t, operand);
  /* A macro that nothing defines may stand for a whole statement. */
  if (operand.type->kind != WB_TYPE_UNKNOWN || !t->at.token->starts_line) wb_expect(t, ";");
}

/* The count in #pragma unroll, which the preprocessor has made an attribute. */
static uint32_t read_unroll(wb_translator *t) {
  const wb_token *open = t->at.token + 1;
  uint64_t count = WB_UNROLL_FULLY;
  if (open->reach > 1) {
    wb_aside aside = wb_step_aside(t, open + 1, t->at.scope);
    if (!wb_is_number(t, wb_folded_expression(t), &count) || count > WB_UNROLL_FULLY)
      count = WB_UNROLL_DEFAULT;
    wb_step_back(t, &aside);
  }
  t->at.token = wb_after(open);
  return (uint32_t)count;
}

/* Passes labels and attributes, and returns the count of any #pragma unroll. */
static uint32_t read_prefixes(wb_translator *t) {
  for (uint32_t unroll = WB_UNROLL_DEFAULT;;) {
    const wb_token *token = t->at.token;
    if (wb_is(token, "__wb_unroll") && wb_is(token + 1, "("))
      unroll = read_unroll(t);
    else if (wb_is(token, "[") && wb_is(token + 1, "["))
      t->at.token = wb_after(token);
    else if (wb_is(token, "case") || wb_is(token, "default"))
      case_label(t);
    else if (wb_is_identifier(token) && wb_is(token + 1, ":"))
      place_label(t);
    else if (wb_is_identifier(token) && wb_is(token + 1, "for") &&
             strstr(token->name->text, "UNROLL"))
      unroll = strstr(wb_next(t)->name->text, "NO_UNROLL") ? WB_UNROLL_NEVER : WB_UNROLL_FULLY;
    else
      return unroll;
  }
}

static bool keyword_statement(wb_translator *t, uint32_t unroll) {
  const wb_token *token = t->at.token;
  wb_scope *outer = t->at.scope;
  if (wb_is_any(token, "if switch for while do")) {
    t->at.scope = wb_new_scope(t, outer);
    if (wb_is(token, "if"))
      if_statement(t);
    else if (wb_is(token, "switch"))
      switch_statement(t);
    else
      wb_loop_statement(t, unroll);
    t->at.scope = outer;
  } else if (wb_is_any(token, "return break continue goto")) {
    jump_statement(t);
  } else if (wb_is_any(token, "using namespace")) {
    using_statement(t);
  } else if (wb_is_any(token, "asm __asm__ __asm")) {
    wb_assembly_statement(t);
  } else if (wb_is(token, "static_assert")) {
    static_assertion(t);
  } else {
    return false;
  }
  return true;
}

void wb_statement(wb_translator *t) {
  wb_descend(t);
  const wb_token *first = t->at.token;
  uint32_t unroll = read_prefixes(t);
  if (wb_sees(t, "{"))
    compound_statement(t);
  else if (!wb_accept(t, ";") && !(t->at.token != first && wb_closes(t->at.token)) &&
           !(t->at.token->name->word == WB_WORD_RESERVED && keyword_statement(t, unroll)))
    (wb_sees_declaration(t) ? wb_declaration_statement : expression_statement)(t);
  t->at.depth--;
}

wb_operand wb_end_function(wb_translator *t) {
  wb_frame *frame = t->at.frame;
  const wb_type *type = frame->result_type;
  wb_arrive(t, &frame->exit);
  for (const wb_goto_label *label = frame->labels; label; label = label->next)
    if (!label->is_placed)
      wb_reject(t, &label->name->position, "there is no label `%s`", label->name->name->text);
  if (frame->result.type) return frame->result;
  if (type->kind == WB_TYPE_VOID || type->kind == WB_TYPE_AUTO) return wb_rvalue(&wb_void, 0);
  const wb_position *at = &frame->declaration->at->position;
  if (!frame->slot.type) return wb_opaque(t, type, "a function that returns no value", at, 0);
  if (type->kind != WB_TYPE_REFERENCE) return wb_read(t, frame->slot);
  frame->slot.type = wb_pointer_to(t, type);
  return wb_dereference(t, frame->slot, at);
}
