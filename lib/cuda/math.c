/* The mathematical functions whose results are not computed: only their types are known. */
#include "cuda/translator.h"

/* Each also has a float form that ends in f, and some a fast one that starts with __ as well. */
static const char real_functions[] =
    "sqrt rsqrt cbrt rcbrt exp exp2 exp10 expm1 log log2 log10 log1p logb pow sin cos tan sinpi "
    "cospi asin acos atan atan2 sinh cosh tanh asinh acosh atanh erf erfc erfinv erfcinv erfcx "
    "normcdf normcdfinv lgamma tgamma hypot rhypot norm3d rnorm3d fma fmod remainder fdim copysign "
    "ldexp scalbn nextafter round fdivide j0 j1 y0 y1 nan";

static const struct family {
  const char *result, *names; /* "" is the type of the first argument */
} families[] = {
    {"",
     "__hadd __hsub __hmul __hdiv __hfma __hneg __hadd_sat __hmul_sat __hfma_relu __hadd2 "
     "__hsub2 __hmul2 __h2div __hfma2 __hneg2 __habs2 __hmax2 __hmin2 __hfma2_relu __hadd_rn "
     "__hmul_rn __heq2 __hne2 __hlt2 __hle2 __hgt2 __hge2 hexp hexp2 hlog hlog2 hsqrt hrsqrt "
     "hrcp hsin hcos htanh hrint hfloor hceil h2exp h2exp2 h2log h2log2 h2sqrt h2rsqrt h2rcp "
     "h2sin h2cos h2tanh __lowhigh2highlow __low2half2 __high2half2 __lows2half2 "
     "__highs2half2 cuCaddf cuCsubf cuCmulf cuCdivf cuConjf cuCadd cuCsub cuCmul cuCdiv cuConj"},
    {"float",
     "__fmaf_rn __fmaf_rz __fmaf_rd __fmaf_ru __fmaf_ieee_rn __frcp_rn __frcp_rz __fsqrt_rn "
     "__fsqrt_rz __frsqrt_rn __fadd_rz __fadd_rd __fadd_ru __fmul_rz __fmul_rd __fmul_ru "
     "__fdiv_rz __fdiv_rd __fdiv_ru __half2float __bfloat162float __low2float "
     "__high2float __double2float_rn __int2float_rz __int2float_rd __int2float_ru "
     "cuCrealf cuCimagf cuCabsf"},
    {"double", "__fma_rn __dadd_rn __dsub_rn __dmul_rn __ddiv_rn __drcp_rn __dsqrt_rn "
               "__int2double_rn __uint2double_rn __ll2double_rn cuCreal cuCimag cuCabs"},
    {"bool",
     "isnan isinf isfinite signbit __isnanf __isinff __hisnan __heq __hne __hlt __hle __hgt "
     "__hge __hbeq2 __hbne2"},
    {"int",
     "__dp4a __dp2a_lo __dp2a_hi __half2int_rn __half2int_rz __double2int_rn __double2int_rz "
     "__double2int_rd __hisinf ilogb ilogbf __rhadd"},
    {"unsigned",
     "__vadd2 __vadd4 __vsub2 __vsub4 __vsubss4 __vaddss4 __vaddus4 __vsubus4 __vabsdiffu4 "
     "__vsadu4 __vmaxu4 __vminu4 __vmaxs4 __vmins4 __vmaxu2 __vminu2 __vmaxs2 __vmins2 "
     "__vcmpeq4 __vcmpne4 __vcmpgtu4 __vavgu4 __fns __isShared __isGlobal"},
    {"long", "clock clock64 lround lroundf lrint lrintf llround llroundf llrint llrintf "
             "__float2ll_rn __float2ll_rz __double2ll_rn __double2ll_rz"},
    {"uchar", "__nv_cvt_float_to_fp8"},
    {"short", "__half_as_short __bfloat16_as_short"},
    {"ushort", "__nv_cvt_float2_to_fp8x2 __half_as_ushort __bfloat16_as_ushort"},
    {"__half", "__float2half __float2half_rn __float2half_rz __double2half __int2half_rn "
               "__uint2half_rn __short2half_rn __ushort2half_rn __short_as_half __ushort_as_half "
               "__low2half __high2half"},
    {"__half2", "__float2half2_rn __floats2half2_rn __float22half2_rn __half2half2"},
    {"__nv_bfloat16", "__float2bfloat16 __float2bfloat16_rn __float2bfloat16_rz __double2bfloat16 "
                      "__int2bfloat16_rn __short_as_bfloat16 __ushort_as_bfloat16 __low2bfloat16 "
                      "__high2bfloat16"},
    {"__nv_bfloat162", "__float2bfloat162_rn __floats2bfloat162_rn __float22bfloat162_rn "
                       "__bfloat162bfloat162 __halves2bfloat162 make_bfloat162"},
    {"float2", "__half22float2 __bfloat1622float2"},
};

const char *wb_math_result(const char *name) {
  char stem[16] = {0};
  size_t length = strlen(name), lead = strncmp(name, "__", 2) ? 0 : 2;
  if (wb_listed(real_functions, name)) return "";
  if (length > lead && length < sizeof stem && name[length - 1] == 'f' &&
      wb_listed(real_functions, memcpy(stem, name + lead, length - lead - 1)))
    return "float";
  for (size_t i = 0; i < WB_COUNT_OF(families); i++)
    if (wb_listed(families[i].names, name)) return families[i].result;
  return NULL;
}
