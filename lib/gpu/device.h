/* One GPU: what it can time, and a launch on it. */
#ifndef WB_GPU_DEVICE_H
#define WB_GPU_DEVICE_H

#include "gpu/driver.h"
#include "gpu/kernel.h"
#include "warpbank_gpu.h"

/* The first-level constant cache. A request that lies within this many lines never misses it. */
enum { WB_CONSTANT_LINE = 64, WB_CONSTANT_CACHE = 32 * WB_CONSTANT_LINE };
enum { WB_WIDTHS = 5, WB_LAUNCH_REQUESTS = 2048 };

typedef struct wb_loaded_kernel {
  void *module, *function;
} wb_loaded_kernel;

struct wb_gpu {
  wb_driver driver;
  wb_allocator allocator;
  wb_gpu_device description;
  wb_arch abilities; /* the newest known generation that the device can run, with its own memory */
  int device;
  uint32_t blocks;   /* as many as are sure to have an SM each */
  uint32_t capacity; /* the requests of one launch, few enough not to trip a display's watchdog */
  bool opts_in;      /* whether a block must ask for all of its shared memory */
  void *context;
  wb_device_pointer buffer; /* WB_LAUNCH_REQUESTS requests, then their spans */
  wb_loaded_kernel kernels[WB_OP_COUNT][WB_WIDTHS];
};

/* NULL, with the failure noted in the driver, if there is no memory. */
void *wb_gpu_allocate(wb_gpu *gpu, size_t count, size_t size);
void wb_gpu_release(wb_gpu *gpu, void *memory, size_t count, size_t size);

/* Runs 1 to `capacity` requests of one operation and width, each once. */
bool wb_gpu_launch(wb_gpu *gpu, const wb_request *requests, uint32_t count, wb_spans *spans);

#endif
