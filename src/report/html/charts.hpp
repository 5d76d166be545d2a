#pragma once

#include <string>
#include <vector>

#include "report/html/html.hpp"

/// Inline SVG. A colour is one of the style sheet's: "blue", "orange" or "grey".
namespace riskbound::detail {

/// Maps the values that it was shown onto [0, 1]. Those that are not finite are left out.
class Axis {
 public:
  explicit Axis(const std::vector<double>& values, bool logarithmic = false);

  [[nodiscard]] double place(double value) const;
  /// At most that many round numbers.
  [[nodiscard]] std::vector<double> ticks(int most) const;

 private:
  bool logarithmic_;
  double low_;
  double high_;
};

/// Plots for one cell of a table, which stretch to its width.
[[nodiscard]] Html bar(const Axis& axis, double from, double to, const char* colour);
/// A line between the ends, a dot at `point`, and a rule at zero if the axis has it.
[[nodiscard]] Html whisker(const Axis& axis, double from, double point, double to,
                           const char* colour);
[[nodiscard]] Html ruler(const Axis& axis);

struct Point {
  double x;
  double y;
};

struct Series {
  std::string name;
  std::vector<Point> points;  ///< One point is drawn as a dot.
  const char* colour = "blue";
  bool dashed = false;
};

struct LineChart {
  std::string x_label;
  std::string y_label;
  bool logarithmic_x = false;
  std::vector<Series> series{};
};

[[nodiscard]] Html draw(const LineChart& chart);

}  // namespace riskbound::detail
