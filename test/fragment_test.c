/* Bare statements, as people post them. */
#include "support/probe.h"
#include "support/suite.h"

#define TILE "__shared__ float s[1024];\n"

/* `before` is what --declare gives. */
static const probe cases[] = {
    {NULL, TILE "float v = s[2 * tid];", "s[2 * tid]:ld4*1/2"},
    {NULL, TILE "s[lane * 4 + warp];", "s[lane * 4 + warp]:ld4*1/4"},
    {NULL, TILE "for (int i = 0; i < 3; i++) sum += s[threadIdx.x + i];",
     "s[threadIdx.x + i]:ld4*3/3"},
    {NULL, TILE "if (tid < 8) s[32 * tid] = x; else s[tid] = y;",
     "s[32 * tid]:st4*1/8 s[tid]:st4*1/1"},
    {NULL, TILE "int tid = 2 * threadIdx.x; real v(s[tid]);", "s[tid]:ld4*1/2"},
    {NULL,
     TILE "struct P { int i; }; __device__ float get(P p) { return s[p.i]; }\nP p = {2 * tid}; x = "
          "get(p);",
     "s[p.i]:ld4*1/2"},
    {NULL, TILE "log.add(s[2 * tid]);", "s[2 * tid]:ld4*1/2 [log.add]"},
    {NULL, TILE "s[tid] = in[tid];", "s[tid]:st4*1/1 [in]"},
    {"float *in", TILE "s[tid] = in[tid];", "s[tid]:st4*1/1"},
    {"__shared__ double tile[64]; const int n = 2", "tile[tid * n] = 0;", "tile[tid * n]:st8*1/4"},
    {NULL, TILE "s[row * pitch] = value;",
     "bad: an address depends on undeclared names: row, pitch; supply them with -D, -I or "
     "--declare"},
    {NULL, TILE "s[tid] = 0;\n...\n",
     "bad: `...` stands for code that was left out: remove it or fill it in"},
    {NULL, TILE "__device__ float get(int i) { return s[i]; }",
     "bad: post.cu has no __global__ kernel and no bare statements"},
    {NULL, "tid ? x : y; " TILE "s[tid] = 0;", "s[tid]:st4*1/1"},
    {NULL, "\n", "bad: post.cu has no __global__ kernel and no bare statements"},
};

START_TEST(reads_a_fragment) {
  const probe *one = &cases[_i];
  wb_source source = {.path = "post.cu",
                      .text = one->body,
                      .declarations = &one->before,
                      .declaration_count = one->before != NULL};
  ck_assert_str_eq(probe_sites(&source, &(wb_options){0}), one->expected);
}
END_TEST

START_TEST(a_declared_scalar_is_an_argument) {
  const char *declaration = "int stride;";
  wb_source source = {
      .text = TILE "s[tid * stride] = 0;", .declarations = &declaration, .declaration_count = 1};
  wb_argument stride = {.name = "stride", .value = "8"};
  ck_assert_str_eq(probe_sites(&source, &(wb_options){.arguments = &stride, .argument_count = 1}),
                   "s[tid * stride]:st4*1/8");
}
END_TEST

void add_tests(TCase *tests) {
  tcase_add_loop_test(tests, reads_a_fragment, 0, sizeof cases / sizeof *cases);
  tcase_add_test(tests, a_declared_scalar_is_an_argument);
}
