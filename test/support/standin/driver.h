/* A stand-in for libcuda.so.1, for testing the host side where there is no GPU. It runs nothing:
 * its "cycles" come from the model, and its device's name says so. It aborts on a misuse of the
 * API. The environment steers it, and is read by cuInit:
 *
 *   STANDIN_ARCH     the generation whose rule it follows; default sm_90
 *   STANDIN_REPORTS  the capability that it reports; default that generation's
 *   STANDIN_DEVICES  how many devices it has; default 1
 *   STANDIN_FAIL     the call, counted from 1, that fails...
 *   STANDIN_RESULT   ...and its result; default CUDA_ERROR_LAUNCH_FAILED
 *   STANDIN_BUSY     the percentage of spans that other work lengthens */
#ifndef TEST_SUPPORT_STANDIN_DRIVER_H
#define TEST_SUPPORT_STANDIN_DRIVER_H

#ifndef BUILD_DIRECTORY /* the Makefile gives an absolute path */
#define BUILD_DIRECTORY "build"
#endif
#define STANDIN_DIRECTORY BUILD_DIRECTORY "/test/standin"
#define STANDIN_LIBRARY STANDIN_DIRECTORY "/libcuda.so.1"

/* The library exports one, `standin`, which cuInit clears. */
typedef struct standin_state {
  long calls, requests_run;
  int contexts, pushes, modules, buffers; /* still held */
  const char *failed;                     /* the call that was made to fail */
} standin_state;

#endif
