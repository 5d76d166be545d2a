#include "report/html/sections.hpp"

namespace riskbound::detail {

Html estimate_sections(const Record& estimate) { return record_tables(estimate); }

}  // namespace riskbound::detail
