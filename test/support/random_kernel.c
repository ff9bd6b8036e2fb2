#include "random_kernel.h"

#include "suite.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

enum { VARIABLES = 3, DEEPEST = 3, SHARED_WORDS = 2048, LOCAL_WORDS = 4, MOST_NODES = 8192 };

typedef enum kind {
  NUMBER,
  VARIABLE,
  THREAD_X,
  THREAD_Y,
  BLOCK_X,
  BLOCK_Y,
  ARGUMENT,
  DATA,
  TABLE,
  LOCAL,
  CHOICE,
  ADD,
  SUB,
  MUL,
  AND,
  OR,
  XOR,
  SHL,
  SHR,
  DIV,
  REM,
  LESS,
  EQUAL,
  BOTH,
  EITHER,
  SIGNED_LESS,
  SIGNED_DIV,
  MINIMUM,
  WIDE_SHIFT,
  ASSIGN,
  SET_LOCAL,
  LOAD,
  STORE,
  IF,
  FOR,
  DO,
  BREAK,
  CONTINUE,
  RETURN
} kind;

/* `@` stands for each operand in turn, and `#` for the number. */
static const char *const SPELLING[] = {
    "#u",
    "v#",
    "threadIdx.x",
    "threadIdx.y",
    "blockIdx.x",
    "blockIdx.y",
    "n",
    "data[@ % 64u]",
    "table[@ % 32u]",
    "own[@ % 4u]",
    "(@ ? @ : @)",
    "(@ + @)",
    "(@ - @)",
    "(@ * @)",
    "(@ & @)",
    "(@ | @)",
    "(@ ^ @)",
    "(@ << #)",
    "(@ >> #)",
    "(@ / #u)",
    "(@ % #u)",
    "unsigned(@ < @)",
    "unsigned(@ == @)",
    "unsigned(@ && @)",
    "unsigned(@ || @)",
    "unsigned((int)@ < (int)@)",
    "unsigned((int)@ / #)",
    "min(@, @)",
    "unsigned((long long)(int)@ * 3 >> #)",
    "v# = @;\n",
    "own[@ % 4u] = @;\n",
    "{ unsigned at = @; if (at < 2048u) sum += s[at]; }\n",
    "{ unsigned at = @; if (at < 2048u) s[at] = sum; }\n",
    "if (@) {\n@} else {\n@}\n",
    "for (unsigned v# = @; v# < @; v# += @) {\n@}\n",
    "{ unsigned v# = @; if (v# < 400u) do {\n@} while ((v# += 3u) < min(400u, @)); }\n",
    "if (@) break;\n",
    "if (@) continue;\n",
    "if (@) return;\n"};

typedef struct node {
  kind kind;
  uint32_t number;
  const struct node *operand[4], *next;
} node;

struct random_kernel {
  uint64_t seed;
  bool reads_data;
  node nodes[MOST_NODES];
  size_t node_count, length;
  const node *body;
  char text[1 << 17];
};

static uint32_t below(random_kernel *k, uint32_t limit) { return random_below(&k->seed, limit); }

static node *make(random_kernel *k, kind of, uint32_t number, const node *a, const node *b) {
  if (k->node_count == MOST_NODES) abort();
  k->nodes[k->node_count] = (node){of, number, {a, b}, NULL};
  return &k->nodes[k->node_count++];
}

static const node *small_number(random_kernel *k) {
  static const uint32_t numbers[] = {0, 1, 1, 2, 3, 4, 5, 7, 8, 16, 31, 32, 33, 64, 100, 255, 1000};
  return make(k, NUMBER, numbers[below(k, sizeof numbers / sizeof *numbers)], NULL, NULL);
}

/* `loops` counters are in scope. */
static const node *expression(random_kernel *k, uint32_t loops, int depth) {
  uint32_t pick = below(k, 100);
  if (!depth || pick < 15) {
    if (pick % 2)
      return make(k, VARIABLE,
                  loops && pick % 3 ? VARIABLES + below(k, loops) : below(k, VARIABLES), NULL,
                  NULL);
    return pick % 5 ? make(k, pick % 3 ? (kind)(THREAD_X + below(k, 5)) : THREAD_X, 0, NULL, NULL)
                    : small_number(k);
  }
  const node *a = expression(k, loops, depth - 1);
  if (pick < 23)
    return make(k, k->reads_data && pick < 20 ? DATA : pick % 2 ? TABLE : LOCAL, 0, a, NULL);
  if (pick < 40) return make(k, MUL, 0, a, small_number(k));
  kind of = pick < 60 ? ADD : (kind)(CHOICE + below(k, WIDE_SHIFT - CHOICE + 1));
  node *made = make(k, of, 1 + below(k, 8), a,
                    below(k, 3) ? expression(k, loops, depth - 1) : small_number(k));
  if (of == CHOICE) made->operand[2] = expression(k, loops, depth - 1);
  return made;
}

static const node *condition(random_kernel *k, uint32_t loops) {
  const node *a = expression(k, loops, 2);
  return below(k, 3) ? make(k, LESS, 0, a, expression(k, loops, 1)) : a;
}

static const node *statements(random_kernel *k, uint32_t loops, int depth, bool is_loop_body);

static node *loop(random_kernel *k, uint32_t loops, int depth) {
  const node *bound = make(k, NUMBER, 1 + below(k, loops ? 12 : 300), NULL, NULL);
  if (below(k, 2)) bound = make(k, MINIMUM, 0, bound, expression(k, loops, 1));
  node *made = make(k, FOR, VARIABLES + loops,
                    below(k, 2) ? make(k, NUMBER, 0, NULL, NULL) : expression(k, loops, 1), bound);
  made->operand[2] = make(k, NUMBER, below(k, 2) ? 1 : 1 + below(k, 4), NULL, NULL);
  made->operand[3] = statements(k, loops + 1, depth - 1, true);
  return made;
}

static node *loop_tested_last(random_kernel *k, uint32_t loops, int depth) {
  node *made = make(k, DO, VARIABLES + loops, expression(k, loops, 1),
                    statements(k, loops + 1, depth - 1, true));
  made->operand[2] = make(k, REM, loops ? 30 : 400, expression(k, loops, 1), NULL);
  return made;
}

static node *statement(random_kernel *k, uint32_t loops, int depth, bool in_loop_body) {
  uint32_t pick = below(k, depth ? 100 : 60);
  if (pick < 34) {
    const node *index = expression(k, loops, 3);
    return make(k, pick < 24 ? LOAD : STORE, 0,
                pick % 2 ? make(k, REM, SHARED_WORDS, index, NULL) : index, NULL);
  }
  if (pick < 50) return make(k, ASSIGN, below(k, VARIABLES), expression(k, loops, 2), NULL);
  if (pick < 53) return make(k, SET_LOCAL, 0, small_number(k), expression(k, loops, 2));
  if (pick < 60 && in_loop_body)
    return make(k, (kind)(BREAK + below(k, 3)), 0, condition(k, loops), NULL);
  if (pick < 60)
    return make(k, SET_LOCAL, 0, make(k, THREAD_X, 0, NULL, NULL), expression(k, loops, 2));
  if (pick >= 78) return (pick < 93 ? loop : loop_tested_last)(k, loops, depth);
  node *made = make(k, IF, 0, condition(k, loops), NULL);
  made->operand[1] = statements(k, loops, depth - 1, false);
  made->operand[2] = below(k, 2) ? statements(k, loops, depth - 1, false) : NULL;
  return made;
}

static const node *statements(random_kernel *k, uint32_t loops, int depth, bool is_loop_body) {
  node *first = statement(k, loops, depth, is_loop_body), *last = first;
  for (uint32_t more = below(k, 4); more--;) {
    node *next = statement(k, loops, depth, is_loop_body);
    last->next = next;
    last = next;
  }
  return first;
}

static void put(random_kernel *k, const char *text) {
  k->length += (size_t)snprintf(k->text + k->length, sizeof k->text - k->length, "%s", text);
  if (k->length >= sizeof k->text) abort();
}

static void print(random_kernel *k, const node *n) {
  for (; n; n = n->next) {
    int operand = 0;
    for (const char *c = SPELLING[n->kind]; *c; c++) {
      char piece[16] = {*c};
      if (*c == '#') snprintf(piece, sizeof piece, "%u", n->number);
      if (*c == '@')
        print(k, n->operand[operand++]);
      else
        put(k, piece);
    }
  }
}

random_kernel *random_kernel_make(uint64_t seed, bool reads_data) {
  random_kernel *k = calloc(1, sizeof *k);
  if (!k) abort();
  k->seed = seed;
  k->reads_data = reads_data;
  k->body = statements(k, 0, DEEPEST, false);
  put(k,
      "__global__ void k(const unsigned *data, unsigned *out, unsigned n) {\n"
      "__shared__ unsigned s[2048], table[32];\n"
      "unsigned v0 = threadIdx.x, v1 = blockIdx.x, v2 = 1, sum = 0, own[4] = {0};\n"
      "if (threadIdx.y == 0 && threadIdx.x == 0) for (int i = 0; i < 32; i++) table[i] = i * i;\n"
      "__syncthreads();\n");
  print(k, k->body);
  put(k, "out[threadIdx.x] = sum + v0 + v1 + v2 + own[1];\n}\n");
  return k;
}

void random_kernel_free(random_kernel *kernel) { free(kernel); }
const char *random_kernel_text(const random_kernel *kernel) { return kernel->text; }

typedef struct lanes {
  uint32_t of[32];
} lanes;

typedef struct warp {
  const wb_options *launch;
  const uint32_t *data;
  wb_tally *totals;
  lanes variables[VARIABLES + DEEPEST], own[LOCAL_WORDS];
  uint32_t first_thread, block[2], n, returned, broken;
} warp;

static void count(warp *w, wb_op op, uint32_t mask, const lanes *words) {
  wb_request request = {.mask = mask, .op = (uint8_t)op, .width = 4};
  wb_cost cost;
  for (int lane = 0; lane < 32; lane++) request.address[lane] = words->of[lane] * 4;
  if (!mask) return;
  if (wb_cost_one(w->launch->arch, &request, &cost)) abort();
  wb_tally *total = &w->totals[wb_op_kind(op)];
  total->requests++;
  total->wavefronts += cost.wavefronts;
  total->conflicts += cost.conflicts;
  if (cost.ways > total->max_ways) total->max_ways = cost.ways;
}

static uint32_t where(const lanes *values, uint32_t mask) {
  for (int lane = 0; lane < 32; lane++) mask &= ~((uint32_t)!values->of[lane] << lane);
  return mask;
}

static uint32_t apply(const warp *w, const node *n, uint32_t lane, uint32_t a, uint32_t b,
                      uint32_t c) {
  uint32_t thread = w->first_thread + lane, k = n->number;
  switch (n->kind) {
  case NUMBER: return k;
  case VARIABLE: return w->variables[k].of[lane];
  case THREAD_X: return thread % w->launch->block.x;
  case THREAD_Y: return thread / w->launch->block.x;
  case BLOCK_X: return w->block[0];
  case BLOCK_Y: return w->block[1];
  case ARGUMENT: return w->n;
  case DATA: return w->data[a % RANDOM_DATA_WORDS];
  case TABLE: return a % 32;
  case LOCAL: return w->own[a % LOCAL_WORDS].of[lane];
  case CHOICE: return a ? b : c;
  case ADD: return a + b;
  case SUB: return a - b;
  case MUL: return a * b;
  case AND: return a & b;
  case OR: return a | b;
  case XOR: return a ^ b;
  case SHL: return a << k;
  case SHR: return a >> k;
  case DIV: return a / k;
  case REM: return a % k;
  case LESS: return a < b;
  case EQUAL: return a == b;
  case BOTH: return a && b;
  case EITHER: return a || b;
  case SIGNED_LESS: return (int32_t)a < (int32_t)b;
  case SIGNED_DIV: return (uint32_t)((int32_t)a / (int32_t)k);
  case MINIMUM: return a < b ? a : b;
  default: return (uint32_t)((uint64_t)((int64_t)(int32_t)a * 3) >> k);
  }
}

static bool has_second_operand(kind of) {
  return of != SHL && of != SHR && of != DIV && of != REM && of != SIGNED_DIV && of != WIDE_SHIFT;
}

static lanes evaluate(warp *w, const node *n, uint32_t mask) {
  lanes result = {{0}};
  if (!n) return result;
  lanes a = evaluate(w, n->operand[0], mask);
  uint32_t holds = where(&a, mask);
  uint32_t second = n->kind == CHOICE || n->kind == BOTH ? holds
                    : n->kind == EITHER                  ? mask & ~holds
                                                         : mask;
  lanes b = evaluate(w, has_second_operand(n->kind) ? n->operand[1] : NULL, second),
        c = evaluate(w, n->operand[2], mask & ~holds);
  for (uint32_t lane = 0; lane < 32; lane++)
    result.of[lane] = apply(w, n, lane, a.of[lane], b.of[lane], c.of[lane]);
  if (n->kind != TABLE) return result;
  count(w, WB_LOAD, mask, &result);
  for (int lane = 0; lane < 32; lane++) result.of[lane] *= result.of[lane];
  return result;
}

static void assign(lanes *to, const lanes *from, uint32_t mask) {
  for (int lane = 0; lane < 32; lane++)
    if (mask >> lane & 1) to->of[lane] = from->of[lane];
}

static void run(warp *w, const node *n, uint32_t mask);

static void run_loop(warp *w, const node *n, const lanes *first, uint32_t mask) {
  lanes *counter = &w->variables[n->number];
  uint32_t broken_outside = w->broken;
  for (*counter = *first, w->broken = 0; mask; mask &= ~(w->broken | w->returned)) {
    lanes bound = evaluate(w, n->operand[1], mask);
    for (int lane = 0; lane < 32; lane++)
      mask &= ~((uint32_t)(counter->of[lane] >= bound.of[lane]) << lane);
    run(w, n->operand[3], mask);
    for (int lane = 0; lane < 32; lane++) counter->of[lane] += n->operand[2]->number;
  }
  w->broken = broken_outside;
}

static void run_loop_tested_last(warp *w, const node *n, const lanes *first, uint32_t mask) {
  lanes *counter = &w->variables[n->number];
  uint32_t broken_outside = w->broken;
  for (int lane = 0; lane < 32; lane++) mask &= ~((uint32_t)(first->of[lane] >= 400) << lane);
  for (*counter = *first, w->broken = 0; mask;) {
    run(w, n->operand[1], mask);
    mask &= ~(w->broken | w->returned);
    lanes bound = evaluate(w, n->operand[2], mask);
    for (int lane = 0; lane < 32; lane++)
      mask &= ~((uint32_t)((counter->of[lane] += 3) >= bound.of[lane]) << lane);
  }
  w->broken = broken_outside;
}

static void run(warp *w, const node *n, uint32_t mask) {
  for (; n && mask; n = n->next, mask &= ~w->returned) {
    lanes a = evaluate(w, n->operand[0], mask);
    uint32_t holds = where(&a, mask), inside = mask;
    for (int lane = 0; lane < 32; lane++)
      inside &= ~((uint32_t)(a.of[lane] >= SHARED_WORDS) << lane);
    if (n->kind == ASSIGN) assign(&w->variables[n->number], &a, mask);
    if (n->kind == LOAD || n->kind == STORE)
      count(w, n->kind == LOAD ? WB_LOAD : WB_STORE, inside, &a);
    if (n->kind == FOR) run_loop(w, n, &a, mask);
    if (n->kind == DO) run_loop_tested_last(w, n, &a, mask);
    if (n->kind == BREAK) w->broken |= holds;
    if (n->kind == RETURN) w->returned |= holds;
    if (n->kind >= BREAK) mask &= ~holds;
    if (n->kind == SET_LOCAL) {
      lanes b = evaluate(w, n->operand[1], mask);
      for (int lane = 0; lane < 32; lane++)
        assign(&w->own[a.of[lane] % LOCAL_WORDS], &b, mask & 1u << lane);
    }
    if (n->kind != IF) continue;
    run(w, n->operand[1], holds);
    run(w, n->operand[2], mask & ~holds);
  }
}

void random_kernel_run(const random_kernel *kernel, const wb_options *launch, uint32_t n,
                       const uint32_t data[RANDOM_DATA_WORDS], wb_tally totals[WB_KIND_COUNT]) {
  uint32_t threads = launch->block.x * launch->block.y;
  for (uint32_t block = 0; block < launch->grid.x * launch->grid.y; block++) {
    for (uint32_t first = 0; first < threads; first += 32) {
      warp w = {.launch = launch,
                .data = data,
                .totals = totals,
                .first_thread = first,
                .n = n,
                .block = {block % launch->grid.x, block / launch->grid.x}};
      for (uint32_t lane = 0; lane < 32; lane++) {
        w.variables[0].of[lane] = (first + lane) % launch->block.x;
        w.variables[1].of[lane] = w.block[0];
        w.variables[2].of[lane] = 1;
        if (!first) count(&w, WB_STORE, 1, &(lanes){{lane}});
      }
      run(&w, kernel->body, threads - first < 32 ? (1u << (threads - first)) - 1 : UINT32_MAX);
    }
  }
}
