#include "common.hpp"

#include <cerrno>
#include <chrono>
#include <cstdio>
#include <system_error>

#include <unistd.h>

#include "certificate/contents.hpp"
#include "report/certificate_text.hpp"
#include "support/refuse.hpp"
#include "support/text.hpp"

namespace riskbound::cli {
namespace {

void print_error(const std::string& text) { std::fputs(text.c_str(), stderr); }

}  // namespace

void declare_json(Command& command, bool& json) {
  command.flag("--json", json, "Print one JSON object");
}

void declare_delta(Command& command, double& delta) {
  command.option("--delta D", delta, "The chance that the claim is false (0.05)");
}

void declare_threads(Command& command, unsigned& threads) {
  command.option("--threads N", threads, "Threads to use (all)");
}

void declare_file_format(Command& command, FileFormat& format) {
  command.group("File format, where it cannot be worked out");
  command.option("--encoding NAME", format.encoding, "Such as cp1252 or utf-16 (UTF-8)");
  command.option("--separator C", format.separator, "One character, or tab");
  command.option("--decimal C", format.decimal, "The decimal mark: . or ,");
  command.option("--header yes|no", format.header, "Whether the first row holds names");
  command.option("--skip-lines N", format.skip_lines, "Lines above the table");
}

void print(const std::string& text) {
  if (std::fwrite(text.data(), 1, text.size(), stdout) != text.size() || std::fflush(stdout) != 0) {
    detail::refuse("cannot write to standard output: {}", std::generic_category().message(errno));
  }
}

void print_notes(std::span<const std::string> notes) {
  for (const std::string& note : notes) print_error("Note: " + detail::printable(note) + "\n");
}

void protect_inputs(const std::optional<std::filesystem::path>& output,
                    const std::vector<std::filesystem::path>& inputs) {
  for (const auto& input : inputs) {
    std::error_code absent;
    if (output && std::filesystem::equivalent(*output, input, absent)) {
      detail::refuse("{} is also an input. Write to another file", detail::quote(output->string()));
    }
  }
}

void CertificateOutput::declare(Command& command) {
  command.group("Output");
  declare_json(command, json);
  command.option("--output FILE", path, "Also write the certificate, as JSON");
  command.option("--require X", requirement, "Exit with status 1 unless the bound is X or better");
}

Exit CertificateOutput::deliver(const Certificate& certificate) const {
  const bool met = !requirement || certificate.meets(*requirement);
  const bool to_standard_output = path == "-";
  if (path && !to_standard_output) certificate.save(*path);
  print(json || to_standard_output ? certificate.to_json() : certificate.to_text());
  print_notes(certificate.notes());
  if (met) return Exit::done;
  print_error(fmt::format("Not met: {} was required, and the bound is {}.\n", *requirement,
                          detail::bound_text(certificate.data().contents.claims.front())));
  return Exit::not_met;
}

Progress::Progress(unsigned threads) : execution_{.threads = threads} {
  if (isatty(STDERR_FILENO) == 0) return;
  using Clock = std::chrono::steady_clock;
  using namespace std::chrono_literals;
  execution_.progress = [this, due = Clock::now() + 500ms](std::uint64_t rows) mutable {
    if (rows == 0 || Clock::now() < due) return;
    due = Clock::now() + 100ms;
    shown_ = true;
    print_error(fmt::format("\r{} read\x1b[K", detail::counted(rows, "row")));
  };
}

Progress::~Progress() {
  if (shown_) std::fputs("\r\x1b[K", stderr);
}

}  // namespace riskbound::cli
