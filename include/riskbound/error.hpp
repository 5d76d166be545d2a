#pragma once

#include <stdexcept>

namespace riskbound {

/// Bad input or usage. The message gives the place, the value and, where there is one, the remedy.
class InputError : public std::invalid_argument {
 public:
  using std::invalid_argument::invalid_argument;
};

}  // namespace riskbound
