#include "analysis/launch.h"

static const wb_options DEFAULT_OPTIONS = {0};

static uint32_t at_least_one(uint32_t size) { return size ? size : 1; }

wb_run wb_run_of(wb_context *context, const wb_arch *arch, const wb_options *options, wb_dim3 grid,
                 wb_dim3 block, const wb_position *at) {
  wb_run run = {.arch = arch ? arch : wb_arch_find("sm_90"),
                .options = options ? options : &DEFAULT_OPTIONS,
                .grid = {at_least_one(grid.x), at_least_one(grid.y), at_least_one(grid.z)},
                .block = {block.x ? block.x : 32, at_least_one(block.y), at_least_one(block.z)}};
  const uint32_t *size = run.block;
  uint64_t threads = (uint64_t)size[0] * size[1] * size[2];
  if ((size[0] | size[1] | size[2] | threads) > UINT16_MAX || threads > run.arch->threads_per_block)
    wb_fail(context, WB_BAD_INPUT, at,
            "a block of %u x %u x %u is more than the %u threads that %s allows", size[0], size[1],
            size[2], run.arch->threads_per_block, run.arch->name);
  if (run.grid[0] > INT32_MAX || (run.grid[1] | run.grid[2]) > UINT16_MAX)
    wb_fail(context, WB_BAD_INPUT, at,
            "a grid of %u x %u x %u is past CUDA's limit of 2147483647 x 65535 x 65535",
            run.grid[0], run.grid[1], run.grid[2]);
  return run;
}
