#pragma once

#include <cstdint>
#include <functional>

namespace riskbound {

/// How a call runs. Nothing here can change a certificate.
struct Execution {
  unsigned threads = 0;  ///< 0 uses every core. Threads end with the call, so `fork` is safe.

  /// Called now and then on the calling thread, with the rows read so far (0 while computing).
  /// It may throw to cancel the call.
  std::function<void(std::uint64_t rows)> progress{};
};

}  // namespace riskbound
