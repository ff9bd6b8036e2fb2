/* Loads the CUDA driver, and turns its results into errors. */
#define _POSIX_C_SOURCE 200809L
#include "gpu/driver.h"

#include <dlfcn.h>
#include <string.h>

bool wb_driver_fail(wb_driver *driver, wb_status status, const char *what, const char *detail) {
  if (driver->status) return false;
  driver->status = status;
  driver->error = (wb_error){.status = status};
  snprintf(driver->error.message, sizeof driver->error.message, "%s: %s", what, detail);
  return false;
}

bool wb_driver_check(wb_driver *driver, const char *call, int result) {
  if (!result) return true;
  const char *name = NULL;
  if (driver->cuGetErrorName(result, &name) || !name) name = "an error with no name";
  char detail[256];
  snprintf(detail, sizeof detail, "%s gave %s (%d)", call, name, result);
  if (result == WB_CUDA_NO_DEVICE || result == WB_CUDA_STUB_LIBRARY)
    return wb_driver_fail(driver, WB_UNSUPPORTED, "no GPU", detail);
  return wb_driver_fail(driver, WB_IO, "the CUDA driver failed", detail);
}

static void find(wb_driver *driver, const char *name, void *member) {
  void *address = dlsym(driver->library, name);
  memcpy(member, &address, sizeof address);
  if (!address) wb_driver_fail(driver, WB_UNSUPPORTED, "the CUDA driver lacks a function", name);
}

bool wb_driver_load(wb_driver *driver, const char *path) {
  /* The driver starts threads of its own, so its code must stay mapped. */
  driver->library = dlopen(path, RTLD_NOW | RTLD_LOCAL | RTLD_NODELETE);
  if (!driver->library) return wb_driver_fail(driver, WB_UNSUPPORTED, "no CUDA driver", dlerror());
#define FIND(name, version, parameters) find(driver, #name version, (void *)&driver->name);
  WB_DRIVER_FUNCTIONS(FIND)
  return !driver->status;
}

wb_status wb_driver_report(wb_driver *driver, wb_error *error) {
  wb_status status = driver->status;
  if (status && error) *error = driver->error;
  driver->status = WB_OK;
  return status;
}

void wb_driver_unload(wb_driver *driver) {
  if (driver->library) dlclose(driver->library);
}
