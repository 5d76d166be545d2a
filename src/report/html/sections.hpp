#pragma once

#include <string>
#include <vector>

#include "certificate/contents.hpp"
#include "report/html/html.hpp"

/// The parts of a report. One that does not apply to the result is empty.
namespace riskbound::detail {

/// A table shows no more rows than a reader takes in; the JSON has them all.
inline constexpr std::size_t most_rows_shown = 20;

[[nodiscard]] Html certificate_sections(const CertificateData& certificate);
[[nodiscard]] Html invalid_sections(const std::vector<std::string>& failures);
[[nodiscard]] Html estimate_sections(const Record& estimate);

[[nodiscard]] Html inference_sections(const Record& inference);
[[nodiscard]] Html candidate_section(const Contents& contents);
[[nodiscard]] Html posterior_section(const Contents& contents);
[[nodiscard]] Html sample_size_section(const Claim& claim);
[[nodiscard]] Html temperature_section(const Claim& claim);

/// Any part of a document, as names and values, with its lists of records as tables.
[[nodiscard]] Html record_tables(const Record& record);

}  // namespace riskbound::detail
