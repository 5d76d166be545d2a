#pragma once

#include <cstddef>
#include <cstdint>
#include <type_traits>

namespace riskbound {

enum class ElementType : std::uint8_t {
  uint8,  ///< Also `bool`.
  uint16,
  uint32,
  uint64,
  int8,
  int16,
  int32,
  int64,
  float32,
  float64
};

template <class T>
  requires(std::is_arithmetic_v<T> && sizeof(T) <= sizeof(double))
constexpr ElementType element_type_of() {
  using enum ElementType;
  if constexpr (std::is_floating_point_v<T>) {
    return sizeof(T) == 4 ? float32 : float64;
  } else if constexpr (sizeof(T) <= 2) {
    constexpr bool byte = sizeof(T) == 1;
    return std::is_signed_v<T> ? (byte ? int8 : int16) : (byte ? uint8 : uint16);
  } else {
    constexpr bool word = sizeof(T) == 4;
    return std::is_signed_v<T> ? (word ? int32 : int64) : (word ? uint32 : uint64);
  }
}

/// A view of some rows of numbers, which it does not own. One row is one example.
struct Block {
  const void* data = nullptr;
  ElementType type = ElementType::float64;
  std::size_t rows = 0;
  std::size_t columns = 0;
  std::ptrdiff_t row_stride = 0;     ///< In elements; may be negative.
  std::ptrdiff_t column_stride = 1;  ///< In elements; may be negative.

  template <class T>
  [[nodiscard]] static Block row_major(const T* data, std::size_t rows, std::size_t columns) {
    return {data, element_type_of<T>(), rows, columns, static_cast<std::ptrdiff_t>(columns), 1};
  }

  template <class T>
  [[nodiscard]] static Block column_major(const T* data, std::size_t rows, std::size_t columns) {
    return {data, element_type_of<T>(), rows, columns, 1, static_cast<std::ptrdiff_t>(rows)};
  }
};

}  // namespace riskbound
