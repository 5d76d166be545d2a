#include <riskbound/error.hpp>
#include <riskbound/version.hpp>

#include "bindings.hpp"
#include "frame_reader.hpp"

NB_MODULE(_core, module) {
  using namespace riskbound::python;
  nb::set_leak_warnings(false);  // A traceback or a notebook may hold results until exit.
  const nb::exception<riskbound::InputError> error(module, "InputError", PyExc_ValueError);
  error.attr("__doc__") = "Bad input. The message gives the place, the value and the remedy.";
  error.attr("__module__") = "riskbound";
  module.attr("version") = riskbound::version;
  nb::class_<Frame>(module, "Frame").def(nb::init<std::vector<std::string>, const nb::list&>());

  bind_certificates(module);
  bind_calculators(module);
  bind_certify(module);
  bind_infer(module);
  bind_networks(module);
  bind_fit(module);
  bind_votes(module);
}
