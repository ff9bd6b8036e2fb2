#include "driver.h"

#include "gpu/driver.h"
#include "gpu/kernel.h"

#include <stdlib.h>
#include <string.h>

enum { INVALID_VALUE = 1, LAUNCH_FAILED = 719, SMS = 4, MOST_MODULES = 80, OVERHEAD = 150 };

typedef struct module {
  char heading[32]; /* its first line, which names the operation and the width */
  unsigned shared_bytes;
} module;

WB_API standin_state standin;
static const wb_arch *arch;
static long capability, failing_call, busy;
static module modules[MOST_MODULES];
static size_t module_count;
static unsigned long long memory[1 << 16], noise;
static size_t memory_size;

#define REQUIRE(condition)                                                                         \
  ((condition) ? (void)0 : (fputs("stand-in: " #condition "\n", stderr), abort()))

static long setting(const char *name, long usual) {
  const char *value = getenv(name);
  return value ? strtol(value, NULL, 10) : usual;
}

/* A call that releases something does so even when it reports a failure. */
static int outcome(const char *call) {
  if (++standin.calls != failing_call) return 0;
  standin.failed = call;
  return (int)setting("STANDIN_RESULT", LAUNCH_FAILED);
}

#define MAY_FAIL()                                                                                 \
  do {                                                                                             \
    int result = outcome(__func__);                                                                \
    if (result) return result;                                                                     \
  } while (0)

WB_API int cuInit(unsigned flags) {
  const char *name = getenv("STANDIN_ARCH");
  arch = wb_arch_find(name ? name : "sm_90");
  REQUIRE(arch && !flags);
  standin = (standin_state){0};
  module_count = 0;
  capability = setting("STANDIN_REPORTS", arch->capability);
  failing_call = setting("STANDIN_FAIL", 0);
  busy = setting("STANDIN_BUSY", 0);
  return outcome(__func__);
}

WB_API int cuGetErrorName(int result, const char **name) {
  *name = result == LAUNCH_FAILED       ? "CUDA_ERROR_LAUNCH_FAILED"
          : result == WB_CUDA_NO_DEVICE ? "CUDA_ERROR_NO_DEVICE"
                                        : NULL;
  return *name ? 0 : INVALID_VALUE;
}

WB_API int cuDeviceGetCount(int *count) {
  *count = (int)setting("STANDIN_DEVICES", 1);
  return outcome(__func__);
}

WB_API int cuDeviceGet(int *device, int ordinal) {
  *device = ordinal;
  return outcome(__func__);
}

WB_API int cuDeviceGetName(char *name, int size, int device) {
  snprintf(name, (size_t)size, "stand-in %d, \"not a GPU\"", device);
  return outcome(__func__);
}

WB_API int cuDeviceGetAttribute(int *value, int attribute, int device) {
  (void)device;
  MAY_FAIL();
  switch (attribute) {
  case WB_CUDA_SHARED_PER_BLOCK: *value = 48 * 1024; break;
  case WB_CUDA_SMS: *value = SMS; break;
  case WB_CUDA_MAJOR: *value = (int)capability / 10; break;
  case WB_CUDA_MINOR: *value = (int)capability % 10; break;
  case WB_CUDA_SHARED_PER_SM: *value = (int)arch->shared_bytes_per_sm; break;
  case WB_CUDA_SHARED_OPT_IN: *value = (int)arch->shared_bytes_per_block; break;
  default: return INVALID_VALUE;
  }
  return 0;
}

WB_API int cuDevicePrimaryCtxRetain(void **context, int device) {
  (void)device;
  MAY_FAIL();
  standin.contexts++;
  *context = &standin;
  return 0;
}

WB_API int cuDevicePrimaryCtxRelease(int device) {
  (void)device;
  REQUIRE(standin.contexts-- > 0);
  return outcome(__func__);
}

WB_API int cuCtxPushCurrent_v2(void *context) {
  REQUIRE(context == &standin && standin.contexts);
  MAY_FAIL();
  standin.pushes++;
  return 0;
}

WB_API int cuCtxPopCurrent_v2(void **context) {
  REQUIRE(standin.pushes-- > 0);
  *context = &standin;
  return outcome(__func__);
}

WB_API int cuCtxSynchronize(void) { return outcome(__func__); }

WB_API int cuModuleLoadData(void **loaded, const void *image) {
  const char *text = image, *target = strstr(text, ".target sm_");
  REQUIRE(standin.pushes && module_count < MOST_MODULES);
  REQUIRE(target && strtol(target + strlen(".target sm_"), NULL, 10) <= capability);
  MAY_FAIL();
  module *made = &modules[module_count++];
  made->shared_bytes = 48 * 1024;
  snprintf(made->heading, sizeof made->heading, "%.*s", (int)strcspn(text, "\n"), text);
  standin.modules++;
  *loaded = made;
  return 0;
}

WB_API int cuModuleUnload(void *loaded) {
  REQUIRE(loaded && standin.pushes && standin.modules-- > 0);
  return outcome(__func__);
}

WB_API int cuModuleGetFunction(void **function, void *loaded, const char *name) {
  REQUIRE(!strcmp(name, WB_KERNEL_NAME));
  *function = loaded;
  return outcome(__func__);
}

WB_API int cuFuncSetAttribute(void *function, int attribute, int value) {
  REQUIRE(attribute == WB_CUDA_FUNCTION_DYNAMIC_SHARED);
  ((module *)function)->shared_bytes = (unsigned)value;
  return outcome(__func__);
}

WB_API int cuMemAlloc_v2(wb_device_pointer *pointer, size_t size) {
  REQUIRE(standin.pushes && !standin.buffers && size <= sizeof memory);
  MAY_FAIL();
  standin.buffers++;
  memory_size = size;
  *pointer = sizeof memory;
  return 0;
}

WB_API int cuMemFree_v2(wb_device_pointer pointer) {
  REQUIRE(pointer == sizeof memory && standin.pushes && standin.buffers-- > 0);
  return outcome(__func__);
}

static void *reach(wb_device_pointer pointer, size_t size) {
  REQUIRE(standin.pushes && standin.buffers);
  REQUIRE(pointer >= sizeof memory && pointer - sizeof memory + size <= memory_size);
  return (char *)memory + (pointer - sizeof memory);
}

WB_API int cuMemcpyHtoD_v2(wb_device_pointer to, const void *from, size_t size) {
  memcpy(reach(to, size), from, size);
  return outcome(__func__);
}

WB_API int cuMemcpyDtoH_v2(void *to, wb_device_pointer from, size_t size) {
  MAY_FAIL();
  memcpy(to, reach(from, size), size);
  return 0;
}

static uint32_t span_of(uint32_t cycles) {
  noise = noise * 6364136223846793005u + 1442695040888963407u;
  uint32_t delay = (long)((noise >> 33) % 100) < busy ? 1000000 + (uint32_t)(noise >> 35) : 0;
  return OVERHEAD + cycles * WB_KERNEL_WARPS * WB_REPEATS + delay;
}

static wb_spans pretend(const module *kernel, const wb_request *request) {
  char heading[sizeof kernel->heading];
  snprintf(heading, sizeof heading, "// %s %d", wb_op_name((wb_op)request->op), request->width);
  wb_cost cost;
  REQUIRE(!strcmp(heading, kernel->heading) && !wb_cost_one(arch, request, &cost));
  REQUIRE(!wb_matrix_lanes((wb_op)request->op) || request->mask == UINT32_MAX);
  standin.requests_run++;
  uint32_t once = span_of(cost.cycles);
  return (wb_spans){.once = once, .twice = span_of(2u * cost.cycles)};
}

WB_API int cuLaunchKernel(void *function, unsigned grid_x, unsigned grid_y, unsigned grid_z,
                          unsigned block_x, unsigned block_y, unsigned block_z, unsigned shared,
                          void *stream, void **arguments, void **extra) {
  uint32_t count = *(uint32_t *)arguments[2];
  unsigned blocks = grid_x * grid_y * grid_z;
  REQUIRE(block_x * block_y * block_z == 32 * WB_KERNEL_WARPS && !stream && !extra);
  REQUIRE(shared <= ((module *)function)->shared_bytes && !*(uint32_t *)arguments[3]);
  REQUIRE(blocks && blocks <= count && (blocks == 1 || 2 * shared > arch->shared_bytes_per_sm));
  MAY_FAIL();
  const wb_request *requests = reach(*(wb_device_pointer *)arguments[0], count * sizeof *requests);
  wb_spans *spans = reach(*(wb_device_pointer *)arguments[1], count * sizeof *spans);
  for (uint32_t i = 0; i < count; i++) spans[i] = pretend(function, &requests[i]);
  return 0;
}
