/* How a step's result changes along each dimension. Sums and products by a fixed number are exact
 * at any distance, even through wrap-around. Any other step is linear only over some range, and
 * cuts the extents to it. */
#include "engine/machine.h"

#include <string.h>

/* One lane of one operand. */
typedef struct sloped {
  uint64_t value;
  int64_t slope[WB_DIMENSIONS]; /* set for the dimensions in play */
} sloped;

typedef struct tracking {
  wb_machine *machine;
  uint32_t dimensions;
  unsigned bits;
} tracking;

int64_t *wb_open_slopes(wb_machine *machine, wb_warp *warp, uint32_t slot, uint32_t dimension) {
  if (!warp->slopes)
    warp->slopes = WB_NEW(machine->context, wb_slopes *, machine->program->slot_count);
  if (!warp->slopes[slot])
    warp->slopes[slot] = wb_allocate_raw(machine->context, 1, sizeof(wb_slopes));
  int64_t *slopes = warp->slopes[slot]->along[dimension];
  if (!(warp->facts[slot].sloped >> dimension & 1)) memset(slopes, 0, 32 * sizeof *slopes);
  warp->facts[slot].sloped |= 1u << dimension;
  return slopes;
}

void wb_forget_slopes(const wb_machine *machine, wb_warp *warp) {
  for (uint32_t slot = 0; warp->slopes && slot < machine->program->slot_count; slot++)
    warp->facts[slot].sloped = 0;
}

void wb_pin(wb_machine *machine, uint32_t dimensions) {
  WB_EACH_LANE (dimension, dimensions & machine->live) machine->extent[dimension] = 1;
  machine->live &= ~dimensions;
}

void wb_pin_uneven(wb_machine *machine, const wb_warp *warp, uint32_t slot, uint32_t lanes) {
  WB_EACH_LANE (dimension, wb_sloped(machine, warp, slot)) {
    const int64_t *slopes = warp->slopes[slot]->along[dimension];
    WB_EACH_LANE (lane, lanes)
      if (slopes[lane] != slopes[wb_trailing_zeros(lanes)]) wb_pin(machine, 1u << dimension);
  }
}

static uint64_t magnitude(int64_t x) { return x < 0 ? 0 - (uint64_t)x : (uint64_t)x; }

void wb_suggest_period(wb_machine *machine, uint32_t dimension, int64_t slope, uint64_t modulus) {
  if (dimension >= WB_GRID_DIMENSIONS || machine->period[dimension]) return;
  uint64_t common = modulus;
  for (uint64_t rest = magnitude(slope); rest;) {
    uint64_t next = common % rest;
    common = rest;
    rest = next;
  }
  machine->period[dimension] = modulus / common;
}

/* Outer dimensions take their room first. */
static void keep(wb_machine *machine, uint32_t dimensions, const int64_t *slope, uint64_t down,
                 uint64_t up) {
  WB_EACH_LANE (dimension, dimensions & machine->live) {
    if (!slope[dimension]) continue;
    uint64_t size = magnitude(slope[dimension]), *room = slope[dimension] < 0 ? &down : &up;
    uint64_t steps = machine->extent[dimension] - 1;
    if ((steps | size) >> 32 || steps * size > *room) steps = WB_MIN(steps, *room / size);
    *room -= steps * size;
    machine->extent[dimension] = steps + 1;
    if (!steps) machine->live &= ~(1u << dimension);
  }
}

static sloped read_lane(const wb_warp *warp, uint32_t slot, unsigned bits, uint32_t lane,
                        uint32_t dimensions) {
  sloped x = {.value = wb_lane(warp, slot, bits, lane)};
  WB_EACH_LANE (dimension, dimensions) x.slope[dimension] = wb_slope(warp, slot, dimension, lane);
  return x;
}

void wb_keep_within(wb_machine *machine, const wb_warp *warp, uint32_t slot, uint32_t lane,
                    uint64_t down, uint64_t up) {
  uint32_t dimensions = wb_sloped(machine, warp, slot);
  keep(machine, dimensions, read_lane(warp, slot, 32, lane, dimensions).slope, down, up);
}

static void hold(const tracking *t, const sloped *x) {
  keep(t->machine, t->dimensions, x->slope, 0, 0);
}

/* Keeps x from wrapping round, and returns it shifted so that unsigned order holds. */
static uint64_t keep_ordered(const tracking *t, const sloped *x, bool is_signed) {
  uint64_t value = x->value ^ (uint64_t)is_signed << (t->bits - 1);
  keep(t->machine, t->dimensions, x->slope, value, wb_low_bits(t->bits) - value);
  return value;
}

static sloped combine(const tracking *t, const sloped *a, uint64_t times_a, const sloped *b,
                      uint64_t times_b) {
  sloped sum = {0};
  WB_EACH_LANE (d, t->dimensions)
    sum.slope[d] =
        wb_signed((uint64_t)a->slope[d] * times_a + (uint64_t)b->slope[d] * times_b, t->bits);
  return sum;
}

/* Keeps a < b as it is, and returns it. */
static bool keep_less(const tracking *t, const sloped *a, const sloped *b, bool is_signed) {
  uint64_t x = keep_ordered(t, a, is_signed), y = keep_ordered(t, b, is_signed);
  WB_EACH_LANE (d, t->dimensions)
    if ((magnitude(a->slope[d]) | magnitude(b->slope[d])) >> 62) wb_pin(t->machine, 1u << d);
  sloped gap = combine(&(tracking){t->machine, t->dimensions, 64}, a, 1, b, UINT64_MAX);
  keep(t->machine, t->dimensions, gap.slope, x < y ? UINT64_MAX : x - y,
       x < y ? y - x - 1 : UINT64_MAX);
  return x < y;
}

static void keep_equality(const tracking *t, const sloped *a, const sloped *b) {
  uint64_t all = wb_low_bits(t->bits), gap = (a->value - b->value) & all;
  keep(t->machine, t->dimensions, combine(t, a, 1, b, UINT64_MAX).slope, gap ? gap - 1 : 0,
       gap ? all - gap : 0);
}

/* Splits the slopes of x into those of x / modulus and of x % modulus, and keeps the second from
 * carrying into the first. */
static sloped divide(const tracking *t, const sloped *x, uint64_t modulus, bool remainder) {
  sloped high = {0}, low = {0};
  WB_EACH_LANE (d, t->dimensions) {
    bool whole = magnitude(x->slope[d]) % modulus == 0;
    high.slope[d] =
        whole ? wb_signed(magnitude(x->slope[d]) / modulus * (x->slope[d] < 0 ? UINT64_MAX : 1), 64)
              : 0;
    low.slope[d] = whole ? 0 : x->slope[d];
    if (!whole) wb_suggest_period(t->machine, d, x->slope[d], modulus);
  }
  keep(t->machine, t->dimensions, low.slope, x->value % modulus, modulus - 1 - x->value % modulus);
  return remainder ? low : high;
}

static sloped track_division(const tracking *t, unsigned opcode, const sloped *a,
                             uint64_t divisor) {
  bool shifts = !wb_ir_is_division(opcode),
       remainder = opcode == WB_IR_REM_S || opcode == WB_IR_REM_U;
  bool is_signed = opcode == WB_IR_SHR_S || opcode == WB_IR_DIV_S || opcode == WB_IR_REM_S;
  uint64_t largest = wb_low_bits(t->bits - is_signed);
  if (!divisor || divisor > largest) {
    hold(t, a);
    return (sloped){0};
  }
  if (a->value <= largest) {
    keep(t->machine, t->dimensions, a->slope, a->value, largest - a->value);
    return divide(t, a, divisor, remainder);
  }
  /* A negative number divides as its size does, and shifts as its complement does. */
  sloped size = combine(t, a, UINT64_MAX, a, 0);
  size.value = (~a->value + !shifts) & wb_low_bits(t->bits);
  keep(t->machine, t->dimensions, size.slope, size.value, largest + !shifts - size.value);
  sloped result = divide(t, &size, divisor, remainder);
  return combine(t, &result, UINT64_MAX, &result, 0);
}

/* Against a run of equal bits, AND, OR and XOR pass a slope, stop it or negate it. A slope goes
 * with the top run of `k` if it changes only those bits; else it must stay in the bottom run. */
static sloped track_bitwise(const tracking *t, unsigned opcode, const sloped *a, uint64_t k) {
  uint64_t all = wb_low_bits(t->bits);
  bool top = k >> (t->bits - 1), bottom = k & 1;
  uint32_t top_start = wb_bit_length(top ? ~k & all : k),
           bottom_end = wb_trailing_zeros(bottom ? ~k : k);
  sloped result = {0}, low = {0};
  WB_EACH_LANE (d, t->dimensions) {
    bool in_top = wb_trailing_zeros((uint64_t)a->slope[d]) >= top_start,
         set = in_top ? top : bottom;
    uint64_t times = opcode == WB_IR_AND ? set : opcode == WB_IR_OR ? !set : set ? UINT64_MAX : 1;
    result.slope[d] = wb_signed((uint64_t)a->slope[d] * times, t->bits);
    if (in_top) continue;
    low.slope[d] = a->slope[d];
    wb_suggest_period(t->machine, d, a->slope[d], (uint64_t)1 << top_start);
  }
  uint64_t run = wb_low_bits(bottom_end);
  keep(t->machine, t->dimensions, low.slope, a->value & run, ~a->value & run);
  return result;
}

static sloped track_comparison(const tracking *t, unsigned opcode, const sloped *a,
                               const sloped *b) {
  if (opcode == WB_IR_EQ || opcode == WB_IR_NE)
    keep_equality(t, a, b);
  else if (opcode == WB_IR_LT_S || opcode == WB_IR_LT_U)
    keep_less(t, a, b, opcode == WB_IR_LT_S);
  else
    keep_less(t, b, a, opcode == WB_IR_LE_S);
  return (sloped){0};
}

/* Where the step is not linear in both operands, `b` has no slope by now. */
static sloped track(const tracking *t, unsigned opcode, const sloped *a, const sloped *b) {
  uint64_t power = b->value < t->bits ? (uint64_t)1 << b->value : 0;
  switch (opcode) {
  case WB_IR_SHL: return combine(t, a, power, b, 0);
  case WB_IR_SHR_S:
  case WB_IR_SHR_U: return track_division(t, opcode, a, power);
  case WB_IR_DIV_S:
  case WB_IR_DIV_U:
  case WB_IR_REM_S:
  case WB_IR_REM_U: return track_division(t, opcode, a, b->value);
  case WB_IR_AND:
  case WB_IR_OR:
  case WB_IR_XOR: return track_bitwise(t, opcode, a, b->value);
  case WB_IR_MIN_S:
  case WB_IR_MIN_U: return keep_less(t, a, b, opcode == WB_IR_MIN_S) ? *a : *b;
  case WB_IR_MAX_S:
  case WB_IR_MAX_U: return keep_less(t, a, b, opcode == WB_IR_MAX_S) ? *b : *a;

  case WB_IR_EXTEND_S:
  case WB_IR_EXTEND_U:
  case WB_IR_WINDOW: keep_ordered(t, a, opcode == WB_IR_EXTEND_S); return *a;
  default:
    if (opcode >= WB_IR_EQ && opcode <= WB_IR_LE_U) return track_comparison(t, opcode, a, b);
    hold(t, a);
    hold(t, b);
    return (sloped){0};
  }
}

/* Sums and products cut no extent, so they go a dimension at a time. */
static void spread_linear(const tracking *t, wb_warp *warp, const wb_step *step, uint32_t a,
                          uint32_t b, uint32_t lanes) {
  static const int64_t flat[32] = {0};
  WB_EACH_LANE (d, t->dimensions) {
    const int64_t *x = warp->facts[a].sloped >> d & 1 ? warp->slopes[a]->along[d] : flat;
    const int64_t *y = warp->facts[b].sloped >> d & 1 ? warp->slopes[b]->along[d] : flat;
    int64_t *result = wb_open_slopes(t->machine, warp, step->result, d);
    WB_EACH_LANE (lane, lanes) {
      uint64_t slope = step->opcode == WB_IR_MUL
                           ? (uint64_t)x[lane] * wb_lane(warp, b, t->bits, lane)
                       : step->opcode == WB_IR_SUB ? (uint64_t)x[lane] - (uint64_t)y[lane]
                                                   : (uint64_t)x[lane] + (uint64_t)y[lane];
      result[lane] = wb_signed(slope, step->bits);
    }
  }
}

void wb_spread_slopes(wb_machine *machine, wb_warp *warp, const wb_step *step, uint32_t lanes) {
  unsigned opcode = step->opcode;
  uint32_t a = step->a, b = step->b;
  bool commutes = opcode == WB_IR_MUL || (opcode >= WB_IR_AND && opcode <= WB_IR_XOR);
  if (commutes && wb_sloped(machine, warp, b) > wb_sloped(machine, warp, a))
    a = step->b, b = step->a;
  if (opcode >= WB_IR_MUL && opcode <= WB_IR_SHR_U) wb_pin(machine, warp->facts[b].sloped);
  tracking t = {machine, wb_sloped(machine, warp, a) | wb_sloped(machine, warp, b),
                step->operand_bits};
  unsigned b_bits = opcode >= WB_IR_SHL && opcode <= WB_IR_SHR_U ? 32 : t.bits;
  machine->work += 2 * WB_SLOW_STEP;
  machine->tracked_work += 2 * WB_SLOW_STEP;
  if (opcode <= WB_IR_MUL || opcode == WB_IR_TRUNCATE) {
    spread_linear(&t, warp, step, a, b, lanes);
    return;
  }
  WB_EACH_LANE (lane, lanes) {
    t.dimensions &= machine->live;
    if (!t.dimensions) return;
    sloped x = read_lane(warp, a, t.bits, lane, t.dimensions),
           y = read_lane(warp, b, b_bits, lane, t.dimensions);
    sloped result = track(&t, opcode, &x, &y);
    WB_EACH_LANE (d, t.dimensions)
      if (result.slope[d]) wb_open_slopes(machine, warp, step->result, d)[lane] = result.slope[d];
  }
}
