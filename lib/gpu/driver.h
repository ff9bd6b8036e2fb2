/* The part of the CUDA driver API that the backend uses, declared here so that no toolkit is
 * needed. The numbers and the versioned names are those of cuda.h. */
#ifndef WB_GPU_DRIVER_H
#define WB_GPU_DRIVER_H

#include "warpbank.h"

typedef unsigned long long wb_device_pointer;

enum { WB_CUDA_STUB_LIBRARY = 34, WB_CUDA_NO_DEVICE = 100 };
enum {
  WB_CUDA_SHARED_PER_BLOCK = 8,
  WB_CUDA_SMS = 16,
  WB_CUDA_MAJOR = 75,
  WB_CUDA_MINOR = 76,
  WB_CUDA_SHARED_PER_SM = 81,
  WB_CUDA_SHARED_OPT_IN = 97
};
enum { WB_CUDA_FUNCTION_DYNAMIC_SHARED = 8 };

/* clang-format off */
#define WB_DRIVER_FUNCTIONS(X)                                                                     \
  X(cuInit, "", (unsigned flags))                                                                  \
  X(cuGetErrorName, "", (int result, const char **name))                                           \
  X(cuDeviceGetCount, "", (int *count))                                                            \
  X(cuDeviceGet, "", (int *device, int ordinal))                                                   \
  X(cuDeviceGetName, "", (char *name, int size, int device))                                       \
  X(cuDeviceGetAttribute, "", (int *value, int attribute, int device))                             \
  X(cuDevicePrimaryCtxRetain, "", (void **context, int device))                                    \
  X(cuDevicePrimaryCtxRelease, "", (int device))                                                   \
  X(cuCtxPushCurrent, "_v2", (void *context))                                                      \
  X(cuCtxPopCurrent, "_v2", (void **context))                                                      \
  X(cuCtxSynchronize, "", (void))                                                                  \
  X(cuModuleLoadData, "", (void **module, const void *image))                                      \
  X(cuModuleUnload, "", (void *module))                                                            \
  X(cuModuleGetFunction, "", (void **function, void *module, const char *name))                    \
  X(cuFuncSetAttribute, "", (void *function, int attribute, int value))                            \
  X(cuMemAlloc, "_v2", (wb_device_pointer *pointer, size_t size))                                  \
  X(cuMemFree, "_v2", (wb_device_pointer pointer))                                                 \
  X(cuMemcpyHtoD, "_v2", (wb_device_pointer to, const void *from, size_t size))                    \
  X(cuMemcpyDtoH, "_v2", (void *to, wb_device_pointer from, size_t size))                          \
  X(cuLaunchKernel, "", (void *function, unsigned grid_x, unsigned grid_y, unsigned grid_z,        \
                         unsigned block_x, unsigned block_y, unsigned block_z, unsigned shared,    \
                         void *stream, void **arguments, void **extra))
/* clang-format on */

/* Once a call has failed, `status` and `error` keep that first failure. */
typedef struct wb_driver {
  void *library;
  wb_status status;
  wb_error error;
/* NOLINTNEXTLINE(bugprone-macro-parentheses): a declarator */
#define WB_MEMBER(name, version, parameters) int(*name) parameters;
  WB_DRIVER_FUNCTIONS(WB_MEMBER)
#undef WB_MEMBER
} wb_driver;

/* These three return false on a failure. */
bool wb_driver_load(wb_driver *driver, const char *path);
bool wb_driver_check(wb_driver *driver, const char *call, int result);
bool wb_driver_fail(wb_driver *driver, wb_status status, const char *what, const char *detail);
#define WB_CALL(driver, name, ...) wb_driver_check(driver, #name, (driver)->name(__VA_ARGS__))

/* Hands over the first failure, if there was one, and forgets it. */
wb_status wb_driver_report(wb_driver *driver, wb_error *error);
void wb_driver_unload(wb_driver *driver);

#endif
