#include <riskbound/audit.hpp>
#include <riskbound/report.hpp>
#include <riskbound/verify.hpp>
#include <riskbound/weights.hpp>

#include "bindings.hpp"
#include "io/atomic_file.hpp"
#include "io/byte_source.hpp"
#include "jobs/report.hpp"

namespace riskbound::python {

void bind_certificates(nb::module_& module) {
  nb::class_<Certificate>(module, "Certificate")
      .def("to_text", &Certificate::to_text)
      .def("to_json", &Certificate::to_json)
      .def("meets", &Certificate::meets)
      .def_static("from_json", &Certificate::from_json)
      .def_static("load", &Certificate::load);
  nb::class_<Verification>(module, "Verification")
      .def("to_text", &Verification::to_text)
      .def("to_json", &Verification::to_json);

  module.def("verify", [](const Certificate& certificate) { return verify(certificate); });
  module.def("verify_files", [](const Certificate& certificate,
                                const std::vector<std::filesystem::path>& paths, unsigned threads) {
    return run_released(
        threads, [&](const Execution& execution) { return verify(certificate, paths, execution); });
  });
  module.def("save_posterior",
             [](const Certificate& certificate, const std::filesystem::path& path) {
               posterior_of(certificate).save(path);
             });
  module.def("load_weights", [](const std::filesystem::path& path) {
    const Weights weights = Weights::load(path);
    return nb::make_tuple(weights.values, weights.names);
  });
  module.def("audit", [](const nb::dict& options, unsigned threads) {
    const detail::Record given = to_record(options);
    const Audit result = run_released(threads, [&](const Execution& execution) {
      return audit({given.flag("quick"), given.number("delta"), given.count("seed"),
                    given.text("method"), given.number("lower_by")},
                   execution);
    });
    return nb::make_tuple(result.to_json(), result.to_text());
  });
  module.def("report", &report);
  module.def("notebook_view", [](std::string_view json) {
    return detail::as_fragment(detail::make_report(json, "the result").content);
  });
  module.def("read_document", &detail::read_document);
  module.def("write_atomically", [](const std::filesystem::path& path, const nb::bytes& bytes) {
    detail::write_atomically(path, {bytes.c_str(), bytes.size()});
  });
}

}  // namespace riskbound::python
