#include "gpu/kernel.h"

#include <stdarg.h>
#include <string.h>

enum { UNROLL = 8 };

/* An instruction takes its address from `at` and its data from `lane`, `thread` or `wide`, and
 * leaves `results` words in x0 to x3. */
typedef struct instruction {
  wb_op op;
  uint32_t width, results;
  const char *text;
} instruction;

#define LDMATRIX "ldmatrix.sync.aligned.m8n8.shared.b16"
#define STMATRIX "stmatrix.sync.aligned.m8n8.shared.b16"
#define SPLIT_WIDE "; mov.b64 {x0, x1}, got"

static const instruction instructions[] = {
    {WB_LOAD, 1, 1, "ld.volatile.shared.u8 x0, [at]"},
    {WB_LOAD, 2, 1, "ld.volatile.shared.u16 x0, [at]"},
    {WB_LOAD, 4, 1, "ld.volatile.shared.u32 x0, [at]"},
    {WB_LOAD, 8, 2, "ld.volatile.shared.v2.u32 {x0, x1}, [at]"},
    {WB_LOAD, 16, 4, "ld.volatile.shared.v4.u32 {x0, x1, x2, x3}, [at]"},
    {WB_STORE, 1, 0, "st.volatile.shared.u8 [at], lane"},
    {WB_STORE, 2, 0, "st.volatile.shared.u16 [at], lane"},
    {WB_STORE, 4, 0, "st.volatile.shared.u32 [at], lane"},
    {WB_STORE, 8, 0, "st.volatile.shared.u64 [at], wide"},
    {WB_STORE, 16, 0, "st.volatile.shared.v2.u64 [at], {wide, wide}"},
    {WB_LDMATRIX_X1, 16, 1, LDMATRIX ".x1 {x0}, [at]"},
    {WB_LDMATRIX_X2, 16, 2, LDMATRIX ".x2 {x0, x1}, [at]"},
    {WB_LDMATRIX_X4, 16, 4, LDMATRIX ".x4 {x0, x1, x2, x3}, [at]"},
    {WB_STMATRIX_X1, 16, 0, STMATRIX ".x1 [at], {lane}"},
    {WB_STMATRIX_X2, 16, 0, STMATRIX ".x2 [at], {lane, thread}"},
    {WB_STMATRIX_X4, 16, 0, STMATRIX ".x4 [at], {lane, thread, lane, thread}"},
    {WB_ATOMIC, 4, 1, "atom.shared.add.u32 x0, [at], lane"},
    {WB_ATOMIC, 8, 2, "atom.shared.exch.b64 got, [at], wide" SPLIT_WIDE},
    {WB_ATOMIC, 16, 4,
     "{ .reg .b128 quad; .reg .b64 high; mov.b128 quad, {wide, wide}; "
     "atom.shared.exch.b128 quad, [at], quad; mov.b128 {got, high}, quad; "
     "mov.b64 {x2, x3}, high; } mov.b64 {x0, x1}, got"},
    {WB_ATOMIC_CAS, 4, 1, "atom.shared.cas.b32 x0, [at], lane, thread"},
    {WB_ATOMIC_CAS, 8, 2, "atom.shared.cas.b64 got, [at], wide, wide" SPLIT_WIDE},
    {WB_ATOMIC_INC1, 4, 0, "red.shared.add.u32 [at], 1"},
    {WB_LOAD_CONSTANT, 1, 1, "ld.const.u8 x0, [at]"},
    {WB_LOAD_CONSTANT, 2, 1, "ld.const.u16 x0, [at]"},
    {WB_LOAD_CONSTANT, 4, 1, "ld.const.u32 x0, [at]"},
    {WB_LOAD_CONSTANT, 8, 2, "ld.const.v2.u32 {x0, x1}, [at]"},
    {WB_LOAD_CONSTANT, 16, 4, "ld.const.v4.u32 {x0, x1, x2, x3}, [at]"},
};

static const instruction *find_instruction(wb_op op, uint32_t width) {
  for (size_t i = 0; i < sizeof instructions / sizeof *instructions; i++)
    if (instructions[i].op == op && instructions[i].width == width) return &instructions[i];
  return NULL;
}

const char *wb_kernel_obstacle(wb_op op, uint32_t width) {
  if (find_instruction(op, width)) return NULL;
  if (op == WB_ATOMIC_CAS && width == 16) return "more than the banks sets its time";
  return wb_op_kind(op) == WB_SHARED_ATOMIC ? "other warps set the retries of its loop"
                                            : "global memory sets its time";
}

uint32_t wb_matrix_lanes(wb_op op) {
  if (op < WB_LDMATRIX_X1 || op > WB_STMATRIX_X4) return 0;
  return UINT32_MAX >> (32 - (8 << (op - WB_LDMATRIX_X1) % 3));
}

#ifdef __GNUC__
__attribute__((format(printf, 2, 3)))
#endif
static void
append(char *text, const char *format, ...) {
  size_t length = strlen(text);
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(text + length, WB_KERNEL_BYTES - length, format, arguments);
  va_end(arguments);
}

/* The oldest PTX that has the generation's instructions, so that an old driver can read it. */
static void write_heading(char *text, uint32_t capability, const instruction *x) {
  static const struct target {
    unsigned capability;
    const char *version;
  } targets[] = {{90, "7.8"}, {80, "7.0"}, {75, "6.5"}, {70, "6.0"}, {50, "4.0"}, {20, "3.0"}};
  const struct target *target = targets;
  while (target->capability > capability && target->capability > 20) target++;
  bool has_b128 = wb_op_kind(x->op) == WB_SHARED_ATOMIC && x->width == 16;
  append(text,
         "// %s %u\n.version %s\n.target sm_%u\n.address_size 64\n"
         ".extern .shared .align 1024 .b8 banks[];\n",
         wb_op_name(x->op), (unsigned)x->width, has_b128 ? "8.3" : target->version,
         target->capability);
  if (x->op == WB_LOAD_CONSTANT) append(text, ".visible .const .align 64 .b8 table[65536];\n");
}

/* Blocks take the requests in turn, and run each for three spans. A barrier after the clock is read
 * keeps other warps from starting early, which would make a span too short. */
static void write_opening(char *text, const instruction *x) {
  append(text,
         ".visible .entry " WB_KERNEL_NAME "(.param .u64 p_requests, .param .u64 p_spans,\n"
         "    .param .u32 p_count, .param .u32 p_zero) .maxntid %d, 1, 1 {\n"
         "  .reg .pred p, idle, first;\n"
         "  .reg .b32 thread, lane, index, blocks, count, zero, mask, base, offset, at;\n"
         "  .reg .b32 span, trips, sum, x<4>;\n"
         "  .reg .b64 requests, spans, in, out, wide, got, start, end;\n"
         "  ld.param.u64 requests, [p_requests];\n"
         "  ld.param.u64 spans, [p_spans];\n"
         "  ld.param.u32 count, [p_count];\n"
         "  ld.param.u32 zero, [p_zero];\n"
         "  mov.u32 thread, %%tid.x;\n"
         "  mov.u32 index, %%ctaid.x;\n"
         "  mov.u32 blocks, %%nctaid.x;\n"
         "  mov.u32 base, %s;\n"
         "  and.b32 lane, thread, 31;\n"
         "  mul.lo.u32 zero, zero, thread;\n"
         "  mov.b64 wide, {lane, thread};\n"
         "  setp.eq.u32 first, thread, 0;\n"
         "REQUEST:\n"
         "  mad.wide.u32 in, index, %zu, requests;\n"
         "  mad.wide.u32 out, index, %zu, spans;\n"
         "  ld.global.u32 mask, [in + %zu];\n"
         "  mad.wide.u32 in, lane, 4, in;\n"
         "  ld.global.u32 offset, [in];\n"
         "  add.u32 offset, offset, base;\n"
         "  shr.u32 mask, mask, lane;\n"
         "  and.b32 mask, mask, 1;\n"
         "  setp.eq.u32 idle, mask, 0;\n"
         "  mov.u32 span, 0;\n"
         "  mov.u32 sum, 0;\n"
         "SPAN:\n"
         "  .pragma \"nounroll\";\n"
         "  mul.lo.u32 trips, span, %d;\n"
         "  max.u32 trips, trips, 2;\n"
         "  bar.sync 0;\n"
         "  mov.u64 start, %%clock64;\n"
         "  bar.sync 0;\n"
         "  @idle bra REJOIN;\n"
         "TRIP:\n"
         "  .pragma \"nounroll\";\n",
         32 * WB_KERNEL_WARPS, x->op == WB_LOAD_CONSTANT ? "table" : "banks", sizeof(wb_request),
         sizeof(wb_spans), offsetof(wb_request, mask), WB_REPEATS / UNROLL);
}

/* The address gains a zero that the assembler cannot see, so that it merges and hoists nothing.
 * With any more arithmetic, an SM could not issue a request every cycle. */
static void write_request(char *text, const instruction *x) {
  append(text, "  add.u32 offset, offset, zero;\n");
  /* The assembler splits a wide constant load into words unless it can see the alignment. */
  uint32_t alignment = x->op == WB_LOAD_CONSTANT && x->width > 4 ? x->width : 1;
  append(text, "  and.b32 at, offset, %#x;\n  %s;\n", (unsigned)(0 - alignment), x->text);
  for (unsigned i = 0; i < x->results; i++) append(text, "  xor.b32 sum, sum, x%u;\n", i);
}

/* A store that depends on `sum` makes a warp wait for what it has loaded. */
#define AWAIT_SUM "  setp.eq.u32 p, sum, 0x9e3779b9;\n  @p st.global.u32 [out + 12], sum;\n"
#define LOAD_SUM "  ld.volatile.shared.u32 sum, [banks];\n"

/* A load follows stores down the pipe, to tell when they are done. Another follows the barrier,
 * which holds back memory accesses but lets a warp read the clock before the others have come. */
static void write_closing(char *text, const instruction *x) {
  append(text, "  sub.u32 trips, trips, 1;\n"
               "  setp.ne.u32 p, trips, 0;\n"
               "  @p bra TRIP;\n");
  if (!x->results) append(text, LOAD_SUM);
  append(text, "REJOIN:\n" AWAIT_SUM "  bar.sync 0;\n" LOAD_SUM AWAIT_SUM);
  append(text, "  mov.u64 end, %%clock64;\n"
               "  mad.wide.u32 in, span, 4, out;\n"
               "  sub.u64 end, end, start;\n"
               "  min.u64 end, end, 0xffffffff;\n"
               "  @first st.global.u32 [in], end;\n"
               "  add.u32 span, span, 1;\n"
               "  setp.lt.u32 p, span, 3;\n"
               "  @p bra.uni SPAN;\n"
               "  add.u32 index, index, blocks;\n"
               "  setp.lt.u32 p, index, count;\n"
               "  @p bra.uni REQUEST;\n"
               "  ret;\n"
               "}\n");
}

void wb_kernel_write(uint32_t capability, wb_op op, uint32_t width, char text[WB_KERNEL_BYTES]) {
  const instruction *x = find_instruction(op, width);
  text[0] = '\0';
  write_heading(text, capability, x);
  write_opening(text, x);
  for (int i = 0; i < UNROLL; i++) write_request(text, x);
  write_closing(text, x);
}
