/* Times requests on a real GPU, and compares them with the model. docs/gpu.md has the method.
 *
 * Link with -lwarpbank_gpu -lwarpbank (and -ldl before glibc 2.34). The CUDA driver is loaded at
 * run time. A failed driver call gives WB_IO, and an error with the names of the call and of its
 * result. One thread at a time may use a wb_gpu. */
#ifndef WARPBANK_GPU_H
#define WARPBANK_GPU_H

#include "warpbank.h"

WB_BEGIN_API

typedef struct wb_gpu wb_gpu;

typedef struct wb_gpu_options {
  const char *driver; /* the library to load; default libcuda.so.1 */
  uint32_t device;    /* among those that CUDA_VISIBLE_DEVICES leaves */
  const wb_allocator *allocator;
} wb_gpu_options;

typedef struct wb_gpu_device {
  char name[96];       /* printable ASCII, with no quote or backslash */
  uint32_t capability; /* 90 for sm_90 */
  const wb_arch *arch; /* NULL if warpbank does not know the generation */
} wb_gpu_device;

/* WB_UNSUPPORTED if there is no driver or no GPU. `options` may be NULL. Nothing is allocated on
 * the GPU until a request is timed. */
WB_API wb_status wb_gpu_open(const wb_gpu_options *options, wb_gpu **gpu, wb_error *error);
/* Releases everything, whatever it returns. */
WB_API wb_status wb_gpu_close(wb_gpu *gpu, wb_error *error);
WB_API const wb_gpu_device *wb_gpu_describe(const wb_gpu *gpu);

typedef struct wb_gpu_timing {
  double cycles;        /* negative if there is no figure */
  const char *obstacle; /* why the request cannot be timed on this GPU; else NULL */
  bool unsteady;        /* it can be, but the figure did not settle: the GPU is busy */
} wb_gpu_timing;

/* How long each request holds a saturated pipe. Requests that differ only by whole rows of banks
 * are timed once. Large calls are the quickest. */
WB_API wb_status wb_gpu_time(wb_gpu *gpu, const wb_request *requests, size_t count,
                             wb_gpu_timing *timings, wb_error *error);

/* Prediction beside measurement, summed over requests. Start from zero. */
typedef struct wb_gpu_comparison {
  uint64_t agreed, differed, unsteady, unverified;
  double predicted_min, predicted, measured; /* cycles, of those that agreed or differed */
  const char *obstacle;                      /* that of the first unverified one */
} wb_gpu_comparison;

/* Counts a request that is made `times` times. True if the GPU differs from the model. */
WB_API bool wb_gpu_compare(wb_gpu_comparison *comparison, const wb_cost *cost,
                           const wb_gpu_timing *timing, uint64_t times);
/* WB_FAIL if a request differed; else WB_UNDECIDED if one was unsteady or none was timed. */
WB_API wb_verdict wb_gpu_verdict(const wb_gpu_comparison *comparison);

/* Times a site of a result made with `keep_requests`, and adds it to `comparison`. `timings` has
 * room for the site's `request_count`. Requests with unknown addresses count as unverified. */
WB_API wb_status wb_gpu_verify_site(wb_gpu *gpu, const wb_arch *arch, const wb_site *site,
                                    wb_gpu_timing *timings, wb_gpu_comparison *comparison,
                                    wb_error *error);

/* A request that is valid on `arch` and can be timed on this GPU. `seed` is any number, and is
 * advanced; the same seed, generation and GPU give the same requests. */
WB_API void wb_gpu_random_request(const wb_gpu *gpu, const wb_arch *arch, uint64_t *seed,
                                  wb_request *request);

WB_END_API

#endif
