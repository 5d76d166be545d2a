#pragma once

#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include <riskbound/certificate.hpp>
#include <riskbound/execution.hpp>
#include <riskbound/file_format.hpp>

#include "command.hpp"

/// Options and printing that several commands share.
namespace riskbound::cli {

void declare_json(Command& command, bool& json);
void declare_delta(Command& command, double& delta);
void declare_threads(Command& command, unsigned& threads);
void declare_file_format(Command& command, FileFormat& format);

/// @throws InputError if standard output does not take it all.
void print(const std::string& text);
/// On standard error.
void print_notes(std::span<const std::string> notes);

/// @throws InputError if writing `output` would replace one of `inputs`.
void protect_inputs(const std::optional<std::filesystem::path>& output,
                    const std::vector<std::filesystem::path>& inputs);

/// Where a certificate goes, and the gate that it must pass.
struct CertificateOutput {
  bool json = false;
  std::optional<std::filesystem::path> path;
  std::optional<double> requirement;

  /// --json, --output and --require.
  void declare(Command& command);
  [[nodiscard]] Exit deliver(const Certificate& certificate) const;
};

/// Counts rows on standard error, if that is a terminal, once a job has run for half a second.
class Progress {
 public:
  explicit Progress(unsigned threads);
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;
  ~Progress();

  [[nodiscard]] const Execution& execution() const { return execution_; }

 private:
  Execution execution_;
  bool shown_ = false;
};

}  // namespace riskbound::cli
