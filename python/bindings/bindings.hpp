#pragma once

#include "convert.hpp"

/// One file each. python/riskbound/_core.pyi has their types.
namespace riskbound::python {

void bind_certificates(nb::module_& module);
void bind_calculators(nb::module_& module);
void bind_certify(nb::module_& module);
void bind_infer(nb::module_& module);
void bind_networks(nb::module_& module);
void bind_fit(nb::module_& module);
void bind_votes(nb::module_& module);

}  // namespace riskbound::python
