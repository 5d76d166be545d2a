#include "jobs/fit/fit.hpp"

#include <riskbound/diagnostics.hpp>

#include "bindings.hpp"
#include "frame_reader.hpp"
#include "jobs/certify/settings.hpp"
#include "jobs/fit/options.hpp"
#include "jobs/fit/predict.hpp"
#include "jobs/verify_repeat.hpp"
#include "support/blocks.hpp"

namespace riskbound::python {
namespace {

using OwnedVector = nb::ndarray<nb::numpy, double, nb::ndim<1>>;

OwnedVector to_numpy(std::span<const double> values) {
  auto copy = std::make_unique<std::vector<double>>(values.begin(), values.end());
  double* const data = copy->data();
  const nb::capsule owner(
      copy.release(), [](void* held) noexcept { delete static_cast<std::vector<double>*>(held); });
  return {data, {values.size()}, owner};
}

/// A data frame or an array of numbers, which is read in place. Make and drop it with the GIL held.
class Features {
 public:
  explicit Features(nb::handle given) {
    if (nb::isinstance<Frame>(given)) {
      frame_ = nb::cast<const Frame*>(given);
    } else {
      owner_ = nb::cast<Array>(given);
      numbers_ = to_block(owner_);
    }
  }

  [[nodiscard]] detail::FitSource with_target(const Frame& target, const FitFile& roles,
                                              const FitOptions& options,
                                              const Execution& execution) const {
    detail::FitSource source =
        detail::read_fit_tables(frame_ != nullptr ? frame_->open().get() : nullptr, *target.open(),
                                roles, options, execution);
    if (frame_ == nullptr) source.in_place = numbers_;
    return source;
  }

  [[nodiscard]] Predictions predict(const LinearModel& model, const PredictOptions& options,
                                    const Execution& execution) const {
    return frame_ != nullptr ? detail::predict_table(model, *frame_->open(), options, execution)
                             : model.predict(FeatureTable{numbers_}, options, execution);
  }

 private:
  const Frame* frame_ = nullptr;
  Array owner_;
  Block numbers_;
};

Certificate fit_file(const std::filesystem::path& path, const nb::dict& settings,
                     unsigned threads) {
  const detail::Record given = to_record(settings);
  FitFile file = detail::fit_file_in(given);
  file.path = path;
  return run_released(threads, [&](const Execution& execution) {
    return fit(file, detail::fit_options_in(given), execution);
  });
}

Certificate fit_table(nb::handle table, const Frame& target, const nb::dict& settings,
                      unsigned threads) {
  const detail::Record given = to_record(settings);
  const Features features(table);
  return run_released(threads, [&](const Execution& execution) {
    const FitOptions options = detail::fit_options_in(given);
    return detail::fit_source(features.with_target(target, detail::fit_file_in(given),
                                                   detail::checked_fit_options(options), execution),
                              options, execution);
  });
}

Verification verify_fit(const Certificate& certificate, nb::handle table, const Frame& target,
                        const nb::dict& roles, unsigned threads) {
  const FitFile columns = detail::fit_file_in(to_record(roles));
  const Features features(table);
  return run_released(threads, [&](const Execution& execution) {
    return detail::verify_by_repeating(certificate, [&] {
      const FitOptions options = detail::fit_options_of(certificate);
      return detail::repeat_fit(
          certificate, features.with_target(target, columns, options, execution), execution);
    });
  });
}

nb::tuple predict_any(const LinearModel& model, nb::handle table, const nb::dict& settings,
                      unsigned threads) {
  const detail::Record given = to_record(settings);
  PredictOptions options{.gibbs = given.flag("gibbs")};
  if (given.find("seed") != nullptr) options.seed = given.count("seed");
  const bool is_file = nb::isinstance<nb::str>(table);
  const auto path = is_file ? nb::cast<std::filesystem::path>(table) : std::filesystem::path();
  const std::optional<Features> features = is_file ? std::nullopt : std::optional(Features(table));
  const Predictions result = run_released(threads, [&](const Execution& execution) {
    return features ? features->predict(model, options, execution)
                    : model.predict(path, detail::file_format_in(given.record("file_format")),
                                    options, execution);
  });
  return nb::make_tuple(to_numpy(result.values), to_numpy(result.scores));
}

/// Calls a Python function from one vector to another. The GIL stays held, as the work is in
/// Python.
std::vector<double> call_on_vector(const nb::callable& function, std::span<const double> argument) {
  const auto result = nb::cast<Array>(function(to_numpy(argument)));
  const Block block = to_block(result);
  std::vector<double> values(block.rows);
  for (std::size_t row = 0; row < block.rows; ++row) values[row] = detail::value_at(block, row, 0);
  return values;
}

nb::tuple diagnose_equicontinuity(const nb::callable& losses, const std::vector<double>& center,
                                  const nb::dict& settings) {
  const detail::Record given = to_record(settings);
  EquicontinuityOptions options{.radius = given.number("radius"),
                                .epsilon = given.numbers("epsilon"),
                                .trials = given.count("trials"),
                                .seed = given.count("seed"),
                                .exponent = given.number("exponent")};
  if (given.find("lipschitz") != nullptr) options.lipschitz = given.number("lipschitz");
  const Diagnostic result = equicontinuity(
      [&](std::span<const double> parameters) { return call_on_vector(losses, parameters); },
      center, options);
  return nb::make_tuple(result.to_json(), result.to_text());
}

nb::tuple diagnose_stability(const nb::callable& learner, std::size_t n, const nb::dict& settings) {
  const detail::Record given = to_record(settings);
  StabilityOptions options{.trials = given.count("trials"), .seed = given.count("seed")};
  if (given.find("beta") != nullptr) options.beta = given.number("beta");
  const Diagnostic result = replace_one_stability(
      [&](std::span<const std::size_t> rows) {
        return call_on_vector(learner, std::vector<double>(rows.begin(), rows.end()));
      },
      n, options);
  return nb::make_tuple(result.to_json(), result.to_text());
}

}  // namespace

void bind_fit(nb::module_& module) {
  nb::class_<LinearModel>(module, "LinearModel")
      .def("to_json", &LinearModel::to_json)
      .def("predict", predict_any)
      .def_static("from_json", &LinearModel::from_json)
      .def_static("load", &LinearModel::load);
  module.def("model_of", model_of);
  module.def("fit_file", fit_file);
  module.def("fit_table", fit_table);
  module.def("verify_fit", verify_fit);
  module.def("equicontinuity", diagnose_equicontinuity);
  module.def("replace_one_stability", diagnose_stability);
}

}  // namespace riskbound::python
