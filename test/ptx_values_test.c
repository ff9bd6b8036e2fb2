/* What PTX's instructions compute. The expected values follow the PTX manual's definitions. */
#include "ptx_test.h"

typedef struct example {
  const char *code; /* leaves its result in %r0 */
  uint32_t value;   /* in lane 5 */
} example;

#define UNKNOWN 0xdeadbeef
#define TRUTH "selp.u32 %r0, 1, 0, %p0;"
#define HALF "cvt.u32.u16 %r0, %h0;"
#define HIGH "mov.b64 {_, %r0}, %d0;"
#define NAN32 "0f7FC00000"

/* clang-format off */
static const example EXAMPLES[] = {
    /* Constants and scopes */
    {"mov.b32 %r0, (1 << 4) + 010 * 2 - 0b11 + WARP_SZ;", 61},
    {"mov.b32 %r0, ~0x0fU & 255;", 0xf0},
    {"mov.f32 %r0, -1.5e0;", 0xbfc00000},
    {"mov.u32 %r0, 1; { .reg .b32 %r0; mov.u32 %r0, 2; }", 1},
    {"mov.u32 %r0, 0; { bra L; mov.u32 %r0, 9; L: add.u32 %r0, %r0, 1; }"
     "{ bra L; mov.u32 %r0, 9; L: add.u32 %r0, %r0, 2; }", 3},
    /* Integers */
    {"sub.s32 %r0, %lane, 7;", 0xfffffffe},
    {"add.sat.s32 %r0, 0x7ffffffe, %lane;", 0x7fffffff},
    {"sub.sat.s32 %r0, 0x80000001, %lane;", 0x80000000},
    {"add.u16 %h0, 0xffff, 3;" HALF, 2},
    {"mul.hi.s32 %r0, %lane, -1;", 0xffffffff},
    {"mul.hi.u32 %r0, %lane, -1;", 4},
    {"mul.hi.s16 %h0, -2, 0x4000;" HALF, 0xffff},
    {"mul.hi.u64 %d0, 0x8000000000000000, 0x600000000;" HIGH, 3},
    {"mul.wide.s16 %r0, -3, 0x7000;", 0xfffeb000},
    {"mad.wide.s32 %d0, %lane, -2, 0x300000000;" HIGH, 2},
    {"mad.hi.sat.s32 %r0, 0x40000000, 16, 0x7ffffffd;", 0x7fffffff},
    {"mul24.lo.s32 %r0, 0x7fffffff, %lane;", 0xfffffffb},
    {"mad24.hi.u32 %r0, 0xff800000, 0x10, 1;", 0x801},
    {"div.s32 %r0, -17, 5;", 0xfffffffd},
    {"rem.s16 %h0, -17, 5;" HALF, 0xfffe},
    {"setp.ne.u32 %p0, %lane, 0; mov.u32 %r0, 0; @%p0 div.u32 %r0, 17, %lane;", 3},
    {"min.u32 %r0, %lane, -1;", 5},
    {"min.relu.s32 %r0, %lane, -1;", 0},
    {"abs.s16 %h0, -9;" HALF, 9},
    {"neg.s32 %r0, %lane;", 0xfffffffb},
    {"sad.s32 %r0, -3, %lane, 100;", 108},
    {"dp4a.s32.u32 %r0, 0x01ff0203, 0x80800a01, 7;", 7 + 3 + 20 - 128 + 128},
    {"dp2a.hi.u32.s32 %r0, 0x00020100, 0xff030000, 0;", 256 * 3 - 2},
    {"add.cc.u32 %r1, -1, %lane; addc.cc.u32 %r1, -1, 0; addc.u32 %r0, 10, 20;", 31},
    {"sub.cc.u32 %r1, 4, %lane; subc.cc.u32 %r1, 0, 0; subc.u32 %r0, 30, 20;", 9},
    {"mad.lo.cc.u32 %r1, -1, %lane, 5; madc.hi.u32 %r0, -1, %lane, 0;", 5},
    /* Bits */
    {"shl.b32 %r0, 1, 32;", 0},
    {"shr.s16 %h0, 0x8000, %lane;" HALF, 0xfc00},
    {"shr.u16 %h0, 0x8000, %lane;" HALF, 0x400},
    {"shr.s32 %r0, -8, 77;", 0xffffffff},
    {"shf.l.wrap.b32 %r0, 0xa0000000, 1, 36;", 0x1a},
    {"shf.l.clamp.b32 %r0, 7, 1, 36;", 7},
    {"shf.r.wrap.b32 %r0, 0x10, 0xb, 4;", 0xb0000001},
    {"lop3.b32 %r0, 0xf0, 0xcc, 0xaa, 0xe2;", 0xe2},
    {"lop3.b32 %r0, 0xf0, 0xcc, 0xaa, 0x1b;", 0xffffff1b},
    {"cnot.b32 %r0, %lane;", 0},
    {"popc.b64 %r0, 0x300000001;", 3},
    {"clz.b64 %r0, 5;", 61},
    {"brev.b32 %r0, %lane;", 0xa0000000},
    {"bfind.s32 %r0, -6;", 2},
    {"bfind.u64 %r0, 0;", 0xffffffff},
    {"bfind.shiftamt.u32 %r0, %lane;", 29},
    {"bfe.u32 %r0, 0xabcd, 4, 8;", 0xbc},
    {"bfe.s32 %r0, 0xabcd, 4, 8;", 0xffffffbc},
    {"bfe.s32 %r0, 0x80000000, 28, 8;", 0xfffffff8},
    {"bfe.s32 %r0, -1, %lane, 0;", 0},
    {"bfi.b32 %r0, 0xff5, 0xabcd, 8, 4;", 0xa5cd},
    {"bfi.b32 %r0, 0xff, 1, 28, 8;", 0xf0000001},
    {"bmsk.wrap.b32 %r0, 33, 2;", 6},
    {"bmsk.clamp.b32 %r0, %lane, 40;", 0xffffffe0},
    {"szext.wrap.s32 %r0, %lane, 35;", 0xfffffffd},
    {"szext.clamp.u32 %r0, -2, 35;", 0xfffffffe},
    {"prmt.b32 %r0, 0x33229100, 0x77665544, 0x9172;", 0xff917722},
    {"prmt.b32.f4e %r0, 0x33221100, 0x77665544, %lane;", 0x44332211},
    {"prmt.b32.b4e %r0, 0x33221100, 0x77665544, %lane;", 0x66770011},
    {"prmt.b32.rc16 %r0, 0x33221100, 0, %lane;", 0x33223322},
    /* Comparisons and predicates */
    {"setp.lt.s16 %p0, -1, 0;" TRUTH, 1},
    {"setp.hi.u32 %p0, -1, %lane;" TRUTH, 1},
    {"mov.pred %p2, 0; setp.gt.and.s32 %p1|%p0, %lane, 9, !%p2;" TRUTH, 1},
    {"setp.ne.f32 %p0, " NAN32 ", 1.0;" TRUTH, 0},
    {"setp.neu.f32 %p0, " NAN32 ", 1.0;" TRUTH, 1},
    {"setp.geu.f32 %p0, 0.5, 1.0;" TRUTH, 0},
    {"setp.leu.f64 %p0, 1.0, 1.0;" TRUTH, 1},
    {"setp.nan.f32 %p0, 1.0, " NAN32 ";" TRUTH, 1},
    {"setp.eq.u32 %p1, %lane, 5; not.pred %p2, %p1; xor.pred %p0, %p1, %p2;" TRUTH, 1},
    {"set.le.u32.s32 %r0, %lane, 5;", 0xffffffff},
    {"set.gt.f32.f32 %r0, 2.0, 1.0;", 0x3f800000},
    {"slct.u32.s32 %r0, 1, 2, -1;", 2},
    {"mov.u32 %r0, 1; setp.eq.u32 %p0, %lane, 4; @%p0 mov.u32 %r0, 2; @!%p0 add.u32 %r0, %r0, 6;", 7},
    {"mov.u32 %r0, 1; mov.pred %p0, 1; @%p0 vote.sync.any.pred %p0, 0, -1; @%p0 mov.u32 %r0, 2;", 1},
    /* Moves and conversions */
    {"mov.b16 %h1, 1; mov.b16 %h2, -2; mov.b32 %r0, {%h1, %h2};", 0xfffe0001},
    {"mov.b64 {%h1, %h2, %h0, _}, 0x4000300020001;" HALF, 3},
    {"{ .reg .b128 q; mov.b128 q, {1, 0x700000000}; mov.b128 {%d1, %d0}, q; }" HIGH, 7},
    {"{ .reg .v2 .b32 v; mov.v2.b32 v, {%lane, 9}; sub.u32 %r0, v.y, v.x; }", 4},
    {"cvt.s32.s8 %r0, 0x180;", 0xffffff80},
    {"cvt.u64.s32 %d0, -1;" HIGH, 0xffffffff},
    {"cvt.s64.u32 %d0, -1;" HIGH, 0},
    {"cvt.sat.u8.s32 %r0, -5;", 0},
    {"cvt.sat.s16.u64 %h0, -1;" HALF, 0x7fff},
    {"cvt.rni.s32.f32 %r0, 2.5;", 2},
    {"cvt.rmi.s32.f64 %r0, -2.5;", 0xfffffffd},
    {"cvt.rzi.u8.f32 %r0, 300.0;", 255},
    {"cvt.sat.f32.f32 %r0, 3.0;", 0x3f800000},
    /* Floats */
    {"cvt.rn.f32.u32 %f1, %lane; fma.rn.f32 %f1, %f1, 1.5, 0.75; cvt.rpi.s32.f32 %r0, %f1;", 9},
    {"div.rn.f64 %g1, 9.0, 2.0; neg.f64 %g1, %g1; cvt.rn.f32.f64 %r0, %g1;", 0xc0900000},
    {"max.f32 %f1, " NAN32 ", 4.0; rcp.rn.f32 %f1, %f1; copysign.f32 %r0, -1.0, %f1;", 0xbe800000},
    {"div.approx.f32 %r0, 1.0, 3.0;", UNKNOWN},
    {"add.rz.f32 %r0, 1.0, 3.0;", UNKNOWN},
    {"add.f16x2 %r0, %lane, %lane;", UNKNOWN},
    /* Warps */
    {"mov.u32 %r0, %lanemask_le;", 0x3f},
    {"mov.u32 %r0, %lanemask_ge;", 0xffffffe0},
    {"mov.u32 %r0, %ntid.x;", 32},
    {"mov.u32 %r0, %smid;", UNKNOWN},
    {"shfl.sync.up.b32 %r0, %lane, 2, 0, -1;", 3},
    {"shfl.sync.up.b32 %r1|%p0, %lane, 2, 0x1c00, -1;" TRUTH, 0},
    {"shfl.sync.down.b32 %r0, %lane, 2, 0x181f, -1;", 7},
    {"shfl.sync.down.b32 %r0, %lane, 3, 0x181f, -1;", 5},
    {"shfl.sync.bfly.b32 %r0, %lane, 17, 31, -1;", 20},
    {"shfl.sync.idx.b32 %r0, %lane, 10, 0x1c1f, -1;", 6},
    {"setp.lt.u32 %p1, %lane, 3; vote.sync.ballot.b32 %r0, !%p1, -1;", 0xfffffff8},
    {"setp.lt.u32 %p1, %lane, 31; vote.sync.all.pred %p0, %p1, -1;" TRUTH, 0},
    {"setp.gt.u32 %p1, %lane, 31; vote.sync.uni.pred %p0, %p1, -1;" TRUTH, 1},
    {"mov.u32 %r0, 0; setp.gt.u32 %p1, %lane, 3; @%p1 activemask.b32 %r0;", 0xfffffff0},
    {"mov.u32 %r0, 0; setp.gt.u32 %p1, %lane, 3; @%p1 elect.sync %r0|%p0, 0xfffffff0;", 4},
    {"redux.sync.add.u32 %r0, %lane, -1;", 496},
    {"shr.u32 %r1, %lane, 2; match.any.sync.b32 %r0, %r1, -1;", 0xf0},
    /* Control */
    {"mov.u32 %r0, 0; mov.u32 %r1, %lane;"
     "L: add.u32 %r0, %r0, %r1; setp.ne.u32 %p0, %r1, 0; sub.u32 %r1, %r1, 1; @%p0 bra L;", 15},
    {"mov.u32 %r0, 0; rem.u32 %r1, %lane, 4; T: .branchtargets A, B, C, A; brx.idx %r1, T;"
     "A: add.u32 %r0, %r0, 1; B: add.u32 %r0, %r0, 2; C: add.u32 %r0, %r0, 4;", 6},
    {"call (%r1), twice, (%lane); call (%r0), twice, (%r1);", 20},
    {"{ .param .b8 a[8]; .param .b32 b; st.param.v2.b32 [a], {%lane, 8};"
     "call.uni (b), larger, (a); ld.param.b32 %r0, [b]; }", 8},
    {"call (%r0), endless, (%lane);", UNKNOWN},
    /* Memory */
    {"ld.global.s16 %r0, [table+2];", 0xfffffffe},
    {"mov.u64 %d1, table; ld.u16 %r0, [%d1+6];", 0},
    {"ld.global.u32 %r0, [unset];", UNKNOWN},
    {"mov.u64 %d1, grid; cvta.const.u64 %d1, %d1; ld.u8 %r0, [%d1+2];", 3},
    {"{ .local .align 8 .b8 t[8]; st.local.u64 [t], 0x807060504030201; and.b32 %r1, %lane, 7;"
     "cvt.u64.u32 %d1, %r1; cvta.local.u64 %d2, t; add.u64 %d2, %d2, %d1; ld.u8 %r0, [%d2]; }", 6},
    {"{ .shared .b32 t[32]; mov.u32 %r2, t; mad.lo.u32 %r1, %lane, 4, %r2;"
     "st.shared.u32 [%r1], %lane; bar.sync 0; ld.shared.u32 %r0, [t+4*9]; }", 9},
    {"{ .shared .b32 t; st.shared.u32 [t], 0; bar.sync 0; red.shared.add.u32 [t], 2; bar.sync 0;"
     "ld.shared.u32 %r0, [t]; }", 64},
    {"{ .shared .b32 t; cvta.shared.u64 %d1, t; isspacep.shared %p0, %d1; }" TRUTH, 1},
    {"{ .shared .b32 t; cvta.shared.u64 %d1, t; isspacep.global %p0, %d1; }" TRUTH, 0},
    {"{ .shared .b32 t; st.shared.u32 [t], 1; cp.async.bulk.shared::cluster.global [t], [unset], 4;"
     "bar.sync 0; ld.shared.u32 %r0, [t]; }", UNKNOWN},
    {"mov.u32 %r0, 1; not_invented_yet.b32 %r0, %lane;", UNKNOWN}};
/* clang-format on */

static const char HELPERS[] =
    ".global .s16 table[4] = {1, -2}; .global .u32 unset; .const .u8 grid[2][2] = {{1, 2}, {3, 4}};"
    ".func (.reg .b32 y) twice(.reg .b32 x) { add.u32 y, x, x; ret; }"
    ".func (.reg .b32 y) endless(.reg .b32 x) { call (y), endless, (x); }"
    ".func (.param .b32 y) larger(.param .b8 x[8]) { .reg .b32 %r<2>; .reg .pred p;"
    "  ld.param.v2.b32 {%r0, %r1}, [x]; st.param.b32 [y], %r0; setp.gt.u32 p, %r0, %r1; @p ret;"
    "  st.param.b32 [y], %r1; }";

/* A value shows as the addresses of two stores, its low half and its high. */
START_TEST(computes) {
  const example *e = &EXAMPLES[_i];
  wb_result *result = analyze_ptx(ptx_with(HELPERS, e->code,
                                           "\nand.b32 %r1, %r0, 0xffff; st.shared.u8 [%r1], 0;"
                                           "\nshr.u32 %r1, %r0, 16; st.shared.u8 [%r1], 0;"),
                                  (wb_options){.as_written = true});
  const wb_site *high = &result->launches->sites[result->launches->site_count - 1], *low = high - 1;
  uint32_t value = low->worst.mask ? high->worst.address[5] << 16 | low->worst.address[5] : UNKNOWN;
  ck_assert_msg(value == e->value, "%s gave %#x, not %#x", e->code, value, e->value);
  wb_result_free(result);
}
END_TEST

void add_tests(TCase *tests) {
  tcase_add_loop_test(tests, computes, 0, sizeof EXAMPLES / sizeof *EXAMPLES);
}
