#include <riskbound/bound.hpp>
#include <riskbound/plan.hpp>

#include "bindings.hpp"
#include "support/blocks.hpp"
#include "support/parallel.hpp"
#include "support/refuse.hpp"

namespace riskbound::python {
namespace {

BoundOptions bound_options_in(const detail::Record& given) {
  const auto number = [&](std::string_view key) {
    return given.find(key) != nullptr ? std::optional(given.number(key)) : std::nullopt;
  };
  return {.n = given.count("n"),
          .empirical = number("empirical"),
          .errors =
              given.find("errors") != nullptr ? std::optional(given.count("errors")) : std::nullopt,
          .delta = given.number("delta"),
          .tried = given.count("tried"),
          .variance = number("variance"),
          .kl = number("kl"),
          .lambda = number("lambda"),
          .classic = given.flag("classic"),
          .of_class = {.covering = number("covering"),
                       .log_covering = number("log_covering"),
                       .dimension = number("dimension"),
                       .radius = number("radius"),
                       .side = number("side"),
                       .epsilon = number("epsilon"),
                       .lipschitz = number("lipschitz"),
                       .exponent = number("exponent"),
                       .modulus = number("modulus"),
                       .vc_dimension = number("vc_dimension"),
                       .rademacher = number("rademacher"),
                       .expected = given.flag("expected"),
                       .beta = number("beta"),
                       .max_loss = number("max_loss"),
                       .excess = given.flag("excess"),
                       .suboptimality = number("suboptimality")}};
}

/// One bound for each row of `values`, whose columns are the options named in `keys`.
std::vector<double> bound_rows(const std::string& method, const nb::dict& fixed,
                               const std::vector<std::string>& keys, const Array& values) {
  const detail::Record base = to_record(fixed);
  const Block rows = to_block(values);
  std::vector<double> bounds(rows.rows);
  run_released(0, [&](const Execution& execution) {
    detail::parallel_for(rows.rows, execution, [&](std::size_t row, unsigned /*worker*/) {
      detail::Record given = base;
      try {
        for (std::size_t c = 0; c < keys.size(); ++c) {
          const double value = detail::value_at(rows, row, c);
          if (std::isnan(value)) detail::refuse("'{}' cannot be 'nan'", keys[c]);
          given.set(keys[c], value);
        }
        bounds[row] = bound(method, bound_options_in(given)).bound();
      } catch (const InputError& error) {
        detail::refuse("element {}: {}", row, error.what());
      }
    });
  });
  return bounds;
}

}  // namespace

void bind_calculators(nb::module_& module) {
  module.def("bound", [](const std::string& method, const nb::dict& options) {
    const BoundOptions parsed = bound_options_in(to_record(options));
    return run_released(1, [&](const Execution&) { return bound(method, parsed); });
  });
  module.def("bound_rows", bound_rows);
  module.def("plan", [](const nb::dict& options) {
    const detail::Record given = to_record(options);
    const Plan result = run_released(1, [&](const Execution&) {
      return plan({given.number("target"), given.number("empirical"), given.number("delta"),
                   given.count("tried")});
    });
    return nb::make_tuple(result.to_json(), result.to_text());
  });
}

}  // namespace riskbound::python
