#include <riskbound/verify.hpp>

#include "bindings.hpp"
#include "frame_reader.hpp"
#include "jobs/certify/settings.hpp"
#include "jobs/certify/tables.hpp"
#include "jobs/certify/task.hpp"
#include "jobs/verify_repeat.hpp"
#include "support/json.hpp"

namespace riskbound::python {
namespace {

using Paths = std::vector<std::filesystem::path>;

LossFiles loss_files_in(const detail::Record& settings, Paths paths) {
  return {std::move(paths), detail::summary_options_in(settings),
          detail::column_roles_in(settings.record("roles")),
          detail::file_format_in(settings.record("file_format"))};
}

Certificate certify_frame(const Frame& frame, LossFiles settings, const CertifyOptions& options,
                          const Execution& execution) {
  settings.paths = {"frame"};
  return detail::certify_tables(
      settings, [&](const auto&, const auto&) { return frame.open(); }, options, execution);
}

void bind_summary(nb::module_& module) {
  nb::class_<LossSummary>(module, "LossSummary")
      .def("__init__",
           [](LossSummary* self, std::vector<std::string> names, const nb::dict& settings) {
             new (self)
                 LossSummary(std::move(names), detail::summary_options_in(to_record(settings)));
           })
      .def(
          "add",
          [](LossSummary& self, const Array& losses, std::optional<std::uint64_t> first_row,
             unsigned threads) {
            const Block block = to_block(losses);
            run_released(threads, [&](const Execution& execution) {
              self.add(block, first_row, execution);
            });
          },
          nb::arg(), nb::arg().none(), nb::arg())
      .def("merge", &LossSummary::merge)
      .def("copy", [](const LossSummary& self) { return self; })
      .def("rows", &LossSummary::rows)
      .def("candidates", &LossSummary::candidates)
      .def("digest", &LossSummary::digest)
      .def("settings",
           [](const LossSummary& self) {
             return detail::to_json_text(detail::to_settings(self.options(), {}));
           })
      .def("serialize",
           [](const LossSummary& self) {
             const std::string bytes = self.serialize();
             return nb::bytes(bytes.data(), bytes.size());
           })
      .def_static("deserialize", [](const nb::bytes& bytes) {
        return LossSummary::deserialize({bytes.c_str(), bytes.size()});
      });
}

}  // namespace

void bind_certify(nb::module_& module) {
  bind_summary(module);
  module.def("check_certify_options", [](const nb::dict& settings) {
    detail::check_certify_options(detail::certify_options_in(to_record(settings)));
  });
  module.def("summary_methods", [](const nb::dict& settings) {
    return detail::summary_options_for({}, detail::certify_options_in(to_record(settings))).methods;
  });
  module.def("certify_summary",
             [](const LossSummary& losses, const nb::dict& settings, unsigned threads) {
               const CertifyOptions options = detail::certify_options_in(to_record(settings));
               return run_released(threads, [&](const Execution& execution) {
                 return certify(losses, options, execution);
               });
             });
  module.def("certify_files", [](const Paths& paths, const nb::dict& settings, unsigned threads) {
    const detail::Record given = to_record(settings);
    return run_released(threads, [&](const Execution& execution) {
      return certify(loss_files_in(given, paths), detail::certify_options_in(given), execution);
    });
  });
  module.def("certify_frame", [](const Frame& frame, const nb::dict& settings, unsigned threads) {
    const detail::Record given = to_record(settings);
    return run_released(threads, [&](const Execution& execution) {
      return certify_frame(frame, loss_files_in(given, {}), detail::certify_options_in(given),
                           execution);
    });
  });
  module.def("verify_summary",
             [](const Certificate& certificate, const LossSummary& losses, unsigned threads) {
               return run_released(threads, [&](const Execution& execution) {
                 return verify(certificate, losses, execution);
               });
             });
  module.def("verify_frame",
             [](const Certificate& certificate, const Frame& frame, unsigned threads) {
               return run_released(threads, [&](const Execution& execution) {
                 return detail::verify_by_repeating(certificate, [&] {
                   return certify_frame(frame, detail::loss_files_of(certificate, {}),
                                        detail::certify_options_of(certificate), execution);
                 });
               });
             });
}

}  // namespace riskbound::python
