#include "gpu/device.h"

#include <stdlib.h>

enum { REQUESTS_A_BLOCK = 16 };

static void *allocate_from_heap(void *user, size_t size) {
  (void)user;
  return malloc(size);
}

static void release_to_heap(void *user, void *memory, size_t size) {
  (void)user, (void)size;
  free(memory);
}

void *wb_gpu_allocate(wb_gpu *gpu, size_t count, size_t size) {
  void *memory =
      count <= SIZE_MAX / size ? gpu->allocator.allocate(gpu->allocator.user, count * size) : NULL;
  if (!memory) wb_driver_fail(&gpu->driver, WB_NO_MEMORY, "cannot time", "out of memory");
  return memory;
}

void wb_gpu_release(wb_gpu *gpu, void *memory, size_t count, size_t size) {
  if (memory) gpu->allocator.release(gpu->allocator.user, memory, count * size);
}

static bool find_device(wb_gpu *gpu, uint32_t ordinal) {
  wb_driver *driver = &gpu->driver;
  int count;
  if (!WB_CALL(driver, cuInit, 0) || !WB_CALL(driver, cuDeviceGetCount, &count)) return false;
  if (ordinal >= (uint32_t)count)
    return wb_driver_fail(driver, WB_UNSUPPORTED, "no GPU", "the driver lists no such device");
  return WB_CALL(driver, cuDeviceGet, &gpu->device, (int)ordinal);
}

static bool read_name(wb_gpu *gpu) {
  char *name = gpu->description.name;
  if (!WB_CALL(&gpu->driver, cuDeviceGetName, name, sizeof gpu->description.name - 1, gpu->device))
    return false;
  for (; *name; name++)
    if (*name < ' ' || *name > '~' || *name == '"' || *name == '\\') *name = '?';
  return true;
}

static uint32_t attribute(wb_gpu *gpu, int which) {
  int value = 0;
  WB_CALL(&gpu->driver, cuDeviceGetAttribute, &value, which, gpu->device);
  return (uint32_t)value;
}

static void find_generation(wb_gpu *gpu) {
  uint32_t capability = 10 * attribute(gpu, WB_CUDA_MAJOR) + attribute(gpu, WB_CUDA_MINOR);
  const wb_arch *nearest = wb_arch_at(0), *arch;
  for (size_t i = 0; (arch = wb_arch_at(i)); i++)
    if (arch->capability <= capability && arch->capability > nearest->capability) nearest = arch;
  gpu->description.capability = capability;
  gpu->description.arch = nearest->capability == capability ? nearest : NULL;
  gpu->abilities = *nearest;
}

/* A block takes all the shared memory it can, to keep others off its SM. Where two would still
 * fit, there is only one block. */
static void plan_launches(wb_gpu *gpu) {
  gpu->opts_in = gpu->description.capability >= 70;
  uint32_t bytes = attribute(gpu, gpu->opts_in ? WB_CUDA_SHARED_OPT_IN : WB_CUDA_SHARED_PER_BLOCK);
  gpu->abilities.shared_bytes_per_block = bytes;
  gpu->blocks = 2 * bytes > attribute(gpu, WB_CUDA_SHARED_PER_SM) ? attribute(gpu, WB_CUDA_SMS) : 1;
  gpu->capacity = gpu->blocks * REQUESTS_A_BLOCK;
  if (gpu->capacity > WB_LAUNCH_REQUESTS) gpu->capacity = WB_LAUNCH_REQUESTS;
}

wb_status wb_gpu_open(const wb_gpu_options *options, wb_gpu **gpu, wb_error *error) {
  const wb_gpu_options given = options ? *options : (wb_gpu_options){0};
  wb_gpu opened = {.allocator = {allocate_from_heap, release_to_heap, NULL}};
  if (given.allocator) opened.allocator = *given.allocator;
  if (wb_driver_load(&opened.driver, given.driver ? given.driver : "libcuda.so.1") &&
      find_device(&opened, given.device) && read_name(&opened)) {
    find_generation(&opened);
    plan_launches(&opened);
  }
  *gpu = opened.driver.status ? NULL : wb_gpu_allocate(&opened, 1, sizeof opened);
  if (*gpu)
    **gpu = opened;
  else
    wb_driver_unload(&opened.driver);
  return wb_driver_report(&opened.driver, error);
}

const wb_gpu_device *wb_gpu_describe(const wb_gpu *gpu) { return &gpu->description; }

/* The context is the one that the caller's own CUDA code uses, and is current only in between. */
static bool enter_context(wb_gpu *gpu) {
  void *context = gpu->context;
  if (!context && !WB_CALL(&gpu->driver, cuDevicePrimaryCtxRetain, &context, gpu->device))
    return false;
  gpu->context = context;
  return WB_CALL(&gpu->driver, cuCtxPushCurrent, context);
}

static bool leave_context(wb_gpu *gpu) {
  void *context;
  return WB_CALL(&gpu->driver, cuCtxPopCurrent, &context);
}

static void release_context(wb_gpu *gpu) {
  if (enter_context(gpu)) {
    for (int op = 0; op < WB_OP_COUNT; op++)
      for (int i = 0; i < WB_WIDTHS; i++)
        if (gpu->kernels[op][i].module)
          WB_CALL(&gpu->driver, cuModuleUnload, gpu->kernels[op][i].module);
    if (gpu->buffer) WB_CALL(&gpu->driver, cuMemFree, gpu->buffer);
    leave_context(gpu);
  }
  WB_CALL(&gpu->driver, cuDevicePrimaryCtxRelease, gpu->device);
}

wb_status wb_gpu_close(wb_gpu *gpu, wb_error *error) {
  if (!gpu) return WB_OK;
  if (gpu->context) release_context(gpu);
  wb_driver_unload(&gpu->driver);
  wb_status status = wb_driver_report(&gpu->driver, error);
  wb_gpu_release(gpu, gpu, 1, sizeof *gpu);
  return status;
}

static bool compile(wb_gpu *gpu, const wb_request *request, wb_loaded_kernel *kernel) {
  wb_driver *driver = &gpu->driver;
  char text[WB_KERNEL_BYTES];
  void *module = kernel->module, *function;
  wb_kernel_write(gpu->description.capability, (wb_op)request->op, request->width, text);
  if (!module && !WB_CALL(driver, cuModuleLoadData, &module, text)) return false;
  kernel->module = module;
  if (!WB_CALL(driver, cuModuleGetFunction, &function, module, WB_KERNEL_NAME)) return false;
  if (gpu->opts_in &&
      !WB_CALL(driver, cuFuncSetAttribute, function, WB_CUDA_FUNCTION_DYNAMIC_SHARED,
               (int)gpu->abilities.shared_bytes_per_block))
    return false;
  kernel->function = function;
  return true;
}

static void *function_for(wb_gpu *gpu, const wb_request *request) {
  wb_loaded_kernel *kernel = gpu->kernels[request->op];
  for (uint32_t width = request->width; width > 1; width /= 2) kernel++;
  return kernel->function || compile(gpu, request, kernel) ? kernel->function : NULL;
}

static bool has_buffer(wb_gpu *gpu) {
  const size_t size = WB_LAUNCH_REQUESTS * (sizeof(wb_request) + sizeof(wb_spans));
  wb_device_pointer buffer = gpu->buffer;
  if (!buffer && !WB_CALL(&gpu->driver, cuMemAlloc, &buffer, size)) return false;
  gpu->buffer = buffer;
  return true;
}

static bool run(wb_gpu *gpu, const wb_request *requests, uint32_t count, wb_spans *spans) {
  wb_driver *driver = &gpu->driver;
  void *function = function_for(gpu, requests);
  if (!function || !has_buffer(gpu)) return false;
  wb_device_pointer in = gpu->buffer, out = in + WB_LAUNCH_REQUESTS * sizeof *requests;
  uint32_t zero = 0, blocks = count < gpu->blocks ? count : gpu->blocks;
  void *arguments[] = {&in, &out, &count, &zero};
  return WB_CALL(driver, cuMemcpyHtoD, in, requests, count * sizeof *requests) &&
         WB_CALL(driver, cuLaunchKernel, function, blocks, 1, 1, 32 * WB_KERNEL_WARPS, 1, 1,
                 gpu->abilities.shared_bytes_per_block, NULL, arguments, NULL) &&
         wb_driver_check(driver, "cuCtxSynchronize", driver->cuCtxSynchronize()) &&
         WB_CALL(driver, cuMemcpyDtoH, spans, out, count * sizeof *spans);
}

bool wb_gpu_launch(wb_gpu *gpu, const wb_request *requests, uint32_t count, wb_spans *spans) {
  if (!enter_context(gpu)) return false;
  bool ran = run(gpu, requests, count, spans);
  return leave_context(gpu) && ran;
}
