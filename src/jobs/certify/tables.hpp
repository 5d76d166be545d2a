#pragma once

#include "certificate/contents.hpp"
#include "io/losses/read_losses.hpp"

namespace riskbound::detail {

/// `certify` for tables from any source. The certificate records how they were read.
[[nodiscard]] Certificate certify_tables(const LossFiles& files, const TableOpener& open,
                                         const CertifyOptions& options, const Execution& execution);

/// The settings with which the certificate's files were read, for these paths.
[[nodiscard]] LossFiles loss_files_of(const Certificate& certificate,
                                      std::vector<std::filesystem::path> paths);

}  // namespace riskbound::detail
