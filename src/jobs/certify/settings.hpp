#pragma once

#include <riskbound/loss_files.hpp>

#include "support/record.hpp"

/// The options of `certify` as a record: a certificate's "settings", from which `verify` repeats
/// the job, and the form in which Python passes them.
namespace riskbound::detail {

[[nodiscard]] Record to_settings(const SummaryOptions& summary, const CertifyOptions& options);
[[nodiscard]] SummaryOptions summary_options_in(const Record& settings);
[[nodiscard]] CertifyOptions certify_options_in(const Record& settings);
/// With the certificate's own method and posterior, so that no search has to be repeated.
[[nodiscard]] CertifyOptions certify_options_of(const Certificate& certificate);

[[nodiscard]] Record to_settings(const ColumnRoles& roles);
[[nodiscard]] ColumnRoles column_roles_in(const Record& record);

[[nodiscard]] Record to_settings(const FileFormat& format);
[[nodiscard]] FileFormat file_format_in(const Record& record);

}  // namespace riskbound::detail
