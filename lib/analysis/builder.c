/* The node builder records its calls, and replays them through the parser's own operations.
 *
 * A shared node is emitted once, so no branch can guard it. Instead a division by zero divides by
 * one and marks its result as faulty, a choice passes on the mark of the side that it takes, and
 * a marked value is an error only where a loop or an access uses it. */
#include "warpbank/builder.h"

#include "analysis/pattern.h"
#include "cuda/pattern.h"

typedef enum step_kind {
  NUMBER,
  NAME,
  CAST,
  UNARY,
  BINARY,
  CHOICE,
  CALL,
  LOOP,
  END_LOOP,
  ACCESS
} step_kind;

enum { MOST_OPERANDS = 4, MOST_STEPS = 1 << 20 };

typedef struct step {
  step_kind kind;
  uint32_t count;
  wb_node operands[MOST_OPERANDS];
  const char *text;
  uint64_t number;
  unsigned type; /* a wb_integer, or an access's wb_op */
  uint32_t width, element;
} step;

struct wb_builder {
  wb_context context;
  wb_error error;
  WB_LIST(const char *) parameters;
  WB_LIST(step) steps; /* node n is step n - 1 */
  step next;
};

static const char *kept(wb_builder *builder, const char *text) {
  return wb_copy_string(&builder->context, text ? text : "");
}

static void keep_parameter(void *argument) {
  wb_builder *builder = argument;
  WB_PUSH(&builder->context, builder->parameters, kept(builder, builder->next.text));
}

wb_builder *wb_builder_new(const char *const *parameters, size_t parameter_count,
                           const wb_allocator *allocator) {
  wb_context defaults;
  wb_context_open(&defaults, allocator, NULL);
  wb_builder *builder = defaults.allocator.allocate(defaults.allocator.user, sizeof *builder);
  if (!builder) return NULL;
  *builder = (wb_builder){0};
  wb_context_open(&builder->context, allocator, &builder->error);
  for (size_t i = 0; i < parameter_count && !builder->error.status; i++) {
    builder->next.text = parameters[i];
    wb_try(&builder->context, keep_parameter, builder);
  }
  return builder;
}

void wb_builder_free(wb_builder *builder) {
  if (!builder) return;
  wb_context_clear(&builder->context);
  builder->context.allocator.release(builder->context.allocator.user, builder, sizeof *builder);
}

static void keep_step(void *argument) {
  wb_builder *builder = argument;
  step *next = &builder->next;
  if (builder->steps.count == MOST_STEPS)
    wb_fail(&builder->context, WB_LIMIT, NULL, "a builder holds at most %d nodes", MOST_STEPS);
  if (next->count > MOST_OPERANDS)
    wb_fail(&builder->context, WB_BAD_INPUT, NULL, "no function takes so many arguments");
  for (uint32_t i = 0; i < next->count; i++)
    if (next->operands[i] - 1 >= builder->steps.count ||
        builder->steps.items[next->operands[i] - 1].kind > LOOP)
      wb_fail(&builder->context, WB_BAD_INPUT, NULL, "%u is no node of this builder",
              (unsigned)next->operands[i]);
  next->text = kept(builder, next->text);
  WB_PUSH(&builder->context, builder->steps, *next);
}

static wb_node record(wb_builder *builder, step next) {
  if (!builder || builder->error.status) return 0;
  builder->next = next;
  return wb_try(&builder->context, keep_step, builder) ? 0 : builder->steps.count;
}

wb_node wb_node_number(wb_builder *builder, wb_integer type, int64_t value) {
  return record(builder, (step){NUMBER, .number = (uint64_t)value, .type = type});
}

wb_node wb_node_name(wb_builder *builder, const char *name) {
  return record(builder, (step){NAME, .text = name});
}

wb_node wb_node_cast(wb_builder *builder, wb_integer type, wb_node operand) {
  return record(builder, (step){CAST, 1, {operand}, .type = type});
}

wb_node wb_node_unary(wb_builder *builder, const char *sign, wb_node operand) {
  return record(builder, (step){UNARY, 1, {operand}, .text = sign});
}

wb_node wb_node_binary(wb_builder *builder, const char *sign, wb_node left, wb_node right) {
  return record(builder, (step){BINARY, 2, {left, right}, .text = sign});
}

wb_node wb_node_choice(wb_builder *builder, wb_node condition, wb_node if_true, wb_node if_false) {
  return record(builder, (step){CHOICE, 3, {condition, if_true, if_false}, .text = NULL});
}

wb_node wb_node_call(wb_builder *builder, const char *function, const wb_node *arguments,
                     size_t argument_count) {
  step call = {CALL, (uint32_t)WB_MIN(argument_count, MOST_OPERANDS + 1), .text = function};
  for (size_t i = 0; i < WB_MIN(argument_count, MOST_OPERANDS); i++)
    call.operands[i] = arguments[i];
  return record(builder, call);
}

wb_node wb_builder_loop(wb_builder *builder, wb_node first, wb_node last) {
  return record(builder, (step){LOOP, 2, {first, last}, .text = NULL});
}

void wb_builder_end_loop(wb_builder *builder) { record(builder, (step){END_LOOP, .text = NULL}); }

void wb_builder_access(wb_builder *builder, wb_node index, wb_node condition, wb_op op,
                       uint32_t width, uint32_t element) {
  record(builder, (step){ACCESS,
                         condition ? 2 : 1,
                         {index, condition},
                         .type = op,
                         .width = width,
                         .element = element});
}

typedef struct built {
  wb_operand operand;
  wb_value fault;
  wb_node loop;   /* the innermost whose variable it is made from, or 0 */
  bool is_closed; /* of a loop */
} built;

typedef struct open_loop {
  wb_counted_loop counted;
  wb_node node;
  uint32_t outside; /* a block just before the loop, left open for nodes that do not depend on it */
  uint32_t entry;
} open_loop;

typedef struct replay {
  wb_translator t;
  built *nodes;
  WB_LIST(open_loop) loops;
} replay;

static const wb_type *integer_type(wb_translator *t, unsigned type) {
  const wb_type *const types[] = {&wb_int,           &wb_unsigned,     &wb_long,
                                  &wb_unsigned_long, &wb_short,        &wb_unsigned_short,
                                  &wb_signed_char,   &wb_unsigned_char};
  if (type >= WB_COUNT_OF(types)) wb_reject(t, NULL, "%u is no wb_integer", type);
  return types[type];
}

static wb_operand named(wb_translator *t, const char *name) {
  t->at.token = wb_tokens_of(t, "a node's name", name);
  if (!wb_is_identifier(t->at.token)) wb_unexpected(t, "a name");
  wb_operand operand = wb_postfix_expression(t);
  wb_expect_end(t);
  t->at.token = NULL;
  return operand;
}

static void choose(wb_translator *t, built *result, const built *condition, built yes, built no) {
  wb_value truth = wb_as_condition(t, condition->operand);
  const wb_type *type = wb_common_type(yes.operand.type, no.operand.type);
  wb_value a = wb_convert(t, yes.operand, type).value, b = wb_convert(t, no.operand, type).value;
  result->operand = wb_rvalue(type, wb_ir_select(&t->ir, truth, a, b));
  result->fault = wb_ir_binary(&t->ir, WB_IR_OR, condition->fault,
                               wb_ir_select(&t->ir, truth, yes.fault, no.fault));
}

static void binary(wb_translator *t, built *result, const char *sign, const built *left,
                   built right) {
  if (!wb_listed("+ - * / % & | ^ << >> == != < <= > >= && ||", sign) || strchr(sign, ' '))
    wb_reject(t, NULL, "`%s` is no binary operator", sign);
  if (wb_listed("&& ||", sign)) {
    built settled = {wb_number(t, &wb_bool, sign[0] == '|'),
                     .fault = wb_ir_constant(&t->ir, 32, 0)};
    right.operand = wb_convert(t, right.operand, &wb_bool);
    choose(t, result, left, sign[0] == '|' ? settled : right, sign[0] == '|' ? right : settled);
    return;
  }
  if (wb_listed("/ %", sign)) {
    wb_operand is_zero = wb_unary_arithmetic(t, '!', right.operand);
    result->fault = wb_ir_binary(&t->ir, WB_IR_OR, result->fault, is_zero.value);
    right.operand = wb_arithmetic(t, "+", right.operand, is_zero, NULL);
  }
  result->operand = wb_arithmetic(t, sign, left->operand, right.operand, NULL);
}

static void compute(wb_translator *t, const step *one, const built *in, built *result) {
  wb_operand arguments[MOST_OPERANDS];
  for (uint32_t i = 0; i < one->count; i++) {
    result->fault = wb_ir_binary(&t->ir, WB_IR_OR, result->fault, in[i].fault);
    arguments[i] = in[i].operand;
  }
  if (one->kind == UNARY && (strlen(one->text) != 1 || !strchr("-+~!", one->text[0])))
    wb_reject(t, NULL, "`%s` is no unary operator", one->text);
  if (one->kind == CALL && !wb_is_integer_intrinsic(one->text))
    wb_reject(t, NULL, "unknown function `%s`", one->text);
  switch (one->kind) {
  case NUMBER: result->operand = wb_number(t, integer_type(t, one->type), one->number); break;
  case NAME: result->operand = named(t, one->text); break;
  case CAST: result->operand = wb_convert(t, in[0].operand, integer_type(t, one->type)); break;
  case UNARY: result->operand = wb_unary_arithmetic(t, one->text[0], in[0].operand); break;
  case BINARY: binary(t, result, one->text, &in[0], in[1]); break;
  case CHOICE: choose(t, result, &in[0], in[1], in[2]); break;
  default:
    result->operand =
        wb_integer_intrinsic(t, one->text, (wb_operands){arguments, one->count, 0}, NULL);
  }
}

/* The value, by way of a real division by zero if it is marked. */
static wb_operand checked(wb_translator *t, const built *node) {
  wb_operand sound = wb_unary_arithmetic(t, '!', wb_rvalue(&wb_bool, node->fault));
  return wb_arithmetic(t, "/", node->operand, sound, NULL);
}

static void open_a_loop(replay *r, wb_node node, const built *in) {
  wb_translator *t = &r->t;
  if (r->loops.count == WB_MAX_NESTING)
    wb_fail(t->context, WB_LIMIT, NULL, "loops nest deeper than the limit of %d", WB_MAX_NESTING);
  open_loop loop = {.node = node, .outside = t->ir.block, .entry = wb_ir_new_block(&t->ir)};
  t->ir.block = loop.entry;
  wb_operand first = checked(t, &in[0]);
  loop.counted = wb_open_counted_loop(t, "k", first, checked(t, &in[1]));
  r->nodes[node].operand = wb_read(t, loop.counted.counter);
  r->nodes[node].loop = node;
  WB_PUSH(t->context, r->loops, loop);
}

static void close_a_loop(replay *r) {
  wb_translator *t = &r->t;
  if (!r->loops.count) wb_reject(t, NULL, "there is no loop to end");
  const open_loop *loop = &r->loops.items[--r->loops.count];
  wb_close_counted_loop(t, &loop->counted);
  t->ir.block = loop->outside;
  wb_jump_then(t, loop->entry, loop->counted.exit);
  r->nodes[loop->node].is_closed = true;
}

static void access(wb_translator *t, const step *one, const built *in) {
  wb_access shape = {
      .index = "", .op = (wb_op)one->type, .width = one->width, .element = one->element};
  wb_access_defaults(t->context, &shape);
  uint32_t join = one->count > 1 ? wb_open_guard(t, checked(t, &in[1])) : 0;
  wb_indexed_access(t, &shape, checked(t, &in[0]));
  if (join) wb_jump_then(t, join, join);
}

/* A node goes before every open loop that it does not depend on, so it outlives them. */
static void place_node(replay *r, const step *one, const built *in, built *result) {
  wb_translator *t = &r->t;
  uint32_t block = t->ir.block, i = r->loops.count;
  for (; i && r->loops.items[i - 1].node > result->loop; i--)
    t->ir.block = r->loops.items[i - 1].outside;
  compute(t, one, in, result);
  t->ir.block = block;
}

static void replay_step(replay *r, const step *one, wb_node node) {
  built in[MOST_OPERANDS] = {0}, *result = &r->nodes[node];
  result->fault = wb_ir_constant(&r->t.ir, 32, 0);
  for (uint32_t i = 0; i < one->count; i++) {
    in[i] = r->nodes[one->operands[i]];
    if (r->nodes[in[i].loop].is_closed)
      wb_reject(&r->t, NULL, "node %u is used after the end of its loop",
                (unsigned)one->operands[i]);
    result->loop = WB_MAX(result->loop, in[i].loop);
  }
  switch (one->kind) {
  case LOOP: open_a_loop(r, node, in); break;
  case END_LOOP: close_a_loop(r); break;
  case ACCESS: access(&r->t, one, in); break;
  default: place_node(r, one, in, result);
  }
}

static wb_function *build(wb_context *context, const void *argument) {
  const wb_builder *builder = argument;
  replay r = {.nodes = WB_NEW(context, built, builder->steps.count + 1)};
  wb_begin_pattern(&r.t, context, builder->parameters.items, builder->parameters.count);
  WB_EACH (i, builder->steps) replay_step(&r, &builder->steps.items[i], i + 1);
  while (r.loops.count) close_a_loop(&r);
  if (r.t.ir.function->sites.count == 1) wb_reject(&r.t, NULL, "a pattern needs an access");
  return r.t.ir.function;
}

wb_status wb_builder_finish(const wb_builder *builder, wb_pattern **pattern, wb_error *error) {
  *pattern = NULL;
  if (!builder) return wb_error_set(error, WB_NO_MEMORY, NULL, "out of memory");
  if (builder->error.status)
    return wb_error_set(error, builder->error.status, NULL, "%s", builder->error.message);
  return wb_pattern_make(build, builder, &builder->context.allocator, pattern, error);
}
