/* Which vector instructions may run. */
#ifndef WB_BASE_CPU_H
#define WB_BASE_CPU_H

/* On Windows, gcc spills wide vectors to a stack that it has not aligned for them (bug 54412). */
#if defined(__x86_64__) && defined(__GNUC__) && !defined(WB_PORTABLE) &&                           \
    (!defined(_WIN32) || defined(__clang__))
#define WB_X86 1
/* Put these on a function that runs only at that level. */
#define WB_TARGET_AVX2 __attribute__((target("avx2,bmi,bmi2,popcnt")))
#define WB_TARGET_AVX512                                                                           \
  __attribute__((target("avx2,bmi,bmi2,popcnt,avx512f,avx512bw,avx512dq,avx512vl")))
#else
#define WB_X86 0
#endif

typedef enum wb_cpu { WB_CPU_PORTABLE, WB_CPU_AVX2, WB_CPU_AVX512 } wb_cpu;

/* The compiler's run-time library reads the features once, before main, so this is one load. */
static inline wb_cpu wb_cpu_level(void) {
#if WB_X86
  if (!(__builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi") &&
        __builtin_cpu_supports("bmi2") && __builtin_cpu_supports("popcnt")))
    return WB_CPU_PORTABLE;
  if (__builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512bw") &&
      __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512vl"))
    return WB_CPU_AVX512;
  return WB_CPU_AVX2;
#else
  return WB_CPU_PORTABLE;
#endif
}

#endif
