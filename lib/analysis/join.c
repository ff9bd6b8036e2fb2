#include "analysis/launch.h"
#include "analysis/owner.h"
#include "warpbank/baseline.h"

#include <string.h>

typedef struct parts {
  wb_result *const *results;
  size_t count;
} parts;

static void fill_joined(wb_context *home, wb_context *scratch, void *object, const void *argument) {
  (void)scratch;
  const parts *all = argument;
  WB_LIST(wb_launch) launches = {0};
  wb_notes skipped = {0};
  if (!all->count) wb_fail(home, WB_BAD_INPUT, NULL, "there is no result to join");
  const wb_arch *arch = &all->results[0]->arch;
  for (size_t i = 0; i < all->count; i++) {
    const wb_result *part = all->results[i];
    if (strcmp(part->arch.name, arch->name))
      wb_fail(home, WB_BAD_INPUT, NULL, "the files are for both %s and %s: give --arch", arch->name,
              part->arch.name);
    for (size_t j = 0; j < part->launch_count; j++) WB_PUSH(home, launches, part->launches[j]);
    for (size_t j = 0; j < part->skipped_count; j++) WB_PUSH(home, skipped, part->skipped[j]);
  }
  *(wb_result *)object = (wb_result){.launches = launches.items,
                                     .launch_count = launches.count,
                                     .skipped = skipped.items,
                                     .skipped_count = skipped.count};
  wb_finish_result(home, object, arch);
}

wb_status wb_result_join(wb_result *const *results, size_t count, const wb_allocator *allocator,
                         wb_result **joined, wb_error *error) {
  void *made;
  wb_status status = wb_owner_make(sizeof **joined, fill_joined, &(parts){results, count},
                                   allocator, &made, error);
  *joined = made;
  return status;
}
