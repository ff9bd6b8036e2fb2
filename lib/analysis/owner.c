#include "analysis/owner.h"

typedef struct owner {
  wb_context context;
  max_align_t object[];
} owner;

typedef struct making {
  wb_context *context;
  size_t size;
  wb_filler *fill;
  const void *argument;
  owner *made;
} making;

static void make(void *argument) {
  making *job = argument;
  job->made = wb_allocate(job->context, 1, sizeof(owner) + job->size);
  wb_context *scratch = wb_context_child(job->context);
  job->fill(job->context, scratch, job->made->object, job->argument);
  wb_context_clear(scratch);
}

wb_status wb_owner_make(size_t size, wb_filler *fill, const void *argument,
                        const wb_allocator *allocator, void **object, wb_error *error) {
  wb_context context;
  wb_context_open(&context, allocator, error);
  making job = {&context, size, fill, argument, NULL};
  wb_status status = wb_try(&context, make, &job);
  if (status)
    wb_context_clear(&context);
  else
    job.made->context = context;
  *object = status ? NULL : job.made->object;
  return status;
}

void wb_owner_free(void *object) {
  if (!object) return;
  /* A copy, as the original lies in the memory being freed. */
  wb_context context = ((owner *)(void *)((char *)object - offsetof(owner, object)))->context;
  wb_context_clear(&context);
}
