/* for, while and do. */
#include "cuda/translator.h"

typedef struct loop {
  const wb_token *keyword, *condition, *step, *body; /* no condition or step: NULL */
  const wb_token *element;                           /* of a range-for: its declaration */
  wb_operand range, index;
  wb_target exit;
  uint32_t unroll;
} loop;

static wb_value test(wb_translator *t, const loop *parts) {
  const wb_position *at = &parts->keyword->position;
  if (parts->element)
    return wb_arithmetic(t, "<", parts->index, wb_number(t, &wb_int, parts->range.type->count), at)
        .value;
  if (!parts->condition) return wb_number(t, &wb_bool, 1).value;
  t->at.token = parts->condition;
  wb_value condition = wb_as_condition(t, wb_condition(t));
  wb_expect(t, wb_is(parts->keyword, "for") ? ";" : ")");
  return condition;
}

static void bind_element(wb_translator *t, const loop *parts) {
  const wb_position *at = &parts->range.position;
  t->at.token = parts->element;
  wb_specifiers specifiers = wb_read_specifiers(t);
  wb_declarator declarator = wb_read_declarator(t, &specifiers);
  wb_expect(t, ":");
  wb_bind(t, t->at.scope, declarator,
          wb_dereference(t, wb_arithmetic(t, "+", parts->range, parts->index, at), at));
}

static void step(wb_translator *t, const loop *parts) {
  if (parts->element)
    wb_write(t, parts->index, wb_arithmetic(t, "+", parts->index, wb_number(t, &wb_int, 1), NULL));
  if (!parts->step) return;
  t->at.token = parts->step;
  wb_expression(t);
  wb_expect(t, ")");
}

static void iterate(wb_translator *t, loop *parts) {
  wb_frame *frame = t->at.frame;
  wb_target next = wb_new_target(t), *on_break = frame->on_break, *on_continue = frame->on_continue;
  wb_scope *outer = t->at.scope;
  frame->on_break = &parts->exit;
  frame->on_continue = &next;
  t->at.scope = wb_new_scope(t, outer);
  if (parts->element) bind_element(t, parts);
  t->at.token = parts->body;
  wb_statement(t);
  t->at.scope = outer;
  frame->on_break = on_break;
  frame->on_continue = on_continue;
  wb_arrive(t, &next);
  if (!t->at.leaving) step(t, parts);
}

static void go_on_if(wb_translator *t, loop *parts, wb_value condition) {
  wb_go_on_if(t, condition, wb_target_block(t, &parts->exit), &parts->keyword->position);
}

static void emit_loop(wb_translator *t, loop *parts, bool tests_first) {
  uint32_t header = wb_ir_new_block(&t->ir);
  wb_ir_block_at(t->ir.function, header)->unroll = parts->unroll;
  wb_target_block(t, &parts->exit);
  wb_jump_then(t, header, header);
  if (tests_first) go_on_if(t, parts, test(t, parts));
  iterate(t, parts);
  if (!tests_first) go_on_if(t, parts, test(t, parts));
  wb_jump_then(t, header, 0);
}

/* Writes iterations out while the condition is constant, and makes a loop of any that remain. */
static void evaluate_loop(wb_translator *t, loop *parts, bool tests_first) {
  if (!tests_first) iterate(t, parts);
  while (!t->at.leaving) {
    wb_value condition = test(t, parts);
    uint64_t holds;
    bool is_known = wb_ir_known(&t->ir, condition, &holds);
    if (is_known && !holds) return;
    if (!is_known || t->at.forks != parts->exit.forks) {
      go_on_if(t, parts, condition);
      emit_loop(t, parts, false);
      return;
    }
    iterate(t, parts);
  }
}

/* declaration ":" expression */
static void read_range(wb_translator *t, loop *parts) {
  parts->element = t->at.token;
  while (!wb_closes(t->at.token) && !wb_sees(t, ":")) t->at.token = wb_after(t->at.token);
  if (!wb_accept(t, ":")) wb_unexpected(t, "`;`");
  parts->range = wb_expression(t);
  wb_expect(t, ")");
  if (parts->range.type->kind != WB_TYPE_ARRAY || parts->range.type->unknowns)
    wb_unsupported(t, &parts->range.position, "a range-for over anything but an array");
  parts->index = wb_materialize(t, wb_number(t, &wb_int, 0));
}

/* statement condition? ";" expression? */
static void read_clauses(wb_translator *t, loop *parts) {
  if (wb_sees_declaration(t)) {
    wb_declaration_statement(t);
  } else {
    if (!wb_sees(t, ";")) wb_expression(t);
    wb_expect(t, ";");
  }
  if (!wb_sees(t, ";")) parts->condition = t->at.token;
  t->at.token = wb_statement_end(t->at.token);
  wb_expect(t, ";");
  if (!wb_sees(t, ")")) parts->step = t->at.token;
}

void wb_loop_statement(wb_translator *t, uint32_t unroll) {
  loop parts = {.keyword = t->at.token, .body = t->at.token + 1, .unroll = unroll};
  wb_next(t);
  bool is_do = wb_is(parts.keyword, "do");
  if (is_do) {
    t->at.token = wb_after_statement(t, parts.body);
    wb_expect(t, "while");
  }
  const wb_token *open = t->at.token;
  wb_expect(t, "(");
  if (!is_do) parts.body = wb_after(open);
  if (!wb_is(parts.keyword, "for"))
    parts.condition = open + 1;
  else
    (wb_is(wb_statement_end(open + 1), ";") ? read_clauses : read_range)(t, &parts);
  parts.exit = wb_new_target(t);
  bool runs_once = is_do && open->reach == 2 && wb_is_any(open + 1, "0 false");
  (t->at.constant || runs_once ? evaluate_loop : emit_loop)(t, &parts, !is_do);
  wb_arrive(t, &parts.exit);
  t->at.token = is_do ? wb_after(open) : wb_after_statement(t, parts.body);
  if (is_do) wb_expect(t, ";");
}
