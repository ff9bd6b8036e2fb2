// warpbank_assert.h from C++, with a failure macro of the caller's own. CI builds and runs it.
#include <stdexcept>
#include <string>
#define WB_ASSERT_FAIL(message) throw std::runtime_error(message)
#include "warpbank_assert.h"

int main() {
  auto swizzled = [](const wb_thread *thread) { return thread->x * 32 + (thread->y ^ thread->x); };
  WB_ASSERT_CONFLICT_FREE(.function = swizzled, .block = {32, 32});
  WB_ASSERT_WAVEFRONTS(2, "2 * lane");
  try {
    WB_ASSERT_MAX_WAYS(2, .index = "4 * lane", .arch = "sm_80");
  } catch (const std::runtime_error &failure) {
    return std::string(failure.what()).find("lanes 0 and 8 clash") == std::string::npos;
  }
  return 1;
}
