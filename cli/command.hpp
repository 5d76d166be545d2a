#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <vector>

namespace CLI {
class App;
}

namespace riskbound::cli {

enum class Exit : std::uint8_t { done = 0, not_met = 1, bad_input = 2, defect = 3 };

/// Each sets `target` from an argument, or throws `InputError` naming `option`.
void parse(const std::string& option, const std::string& text, std::string& target);
void parse(const std::string& option, const std::string& text, std::filesystem::path& target);
void parse(const std::string& option, const std::string& text, double& target);
void parse(const std::string& option, const std::string& text, std::uint64_t& target);
void parse(const std::string& option, const std::string& text, unsigned& target);
void parse(const std::string& option, const std::string& text, bool& target);
/// Appends numbers that commas separate.
void parse(const std::string& option, const std::string& text, std::vector<double>& target);

template <class T>
void parse(const std::string& option, const std::string& text, std::optional<T>& target) {
  parse(option, text, target.emplace());
}

template <class T>
void parse(const std::string& option, const std::string& text, std::vector<T>& target) {
  parse(option, text, target.emplace_back());
}

/// Declares one subcommand. It hides CLI11, which takes long to compile, from all files but one.
class Command {
 public:
  enum class Arity : std::uint8_t { one, two, repeated, many };
  using Handler = std::function<void(const std::vector<std::string>&)>;

  Command(CLI::App& parent, const std::string& name, const std::string& description, Exit& status);

  /// `usage` is "--delta D", or "FILE" for a positional argument. The target must outlive the run.
  template <class T>
  void option(const std::string& usage, T& target, const std::string& help,
              Arity arity = Arity::one) {
    const std::string name = usage.substr(0, usage.find(' '));
    handle(usage, help, arity, [name, &target](const std::vector<std::string>& texts) {
      for (const std::string& text : texts) parse(name, text, target);
    });
  }
  void handle(const std::string& usage, const std::string& help, Arity arity, Handler handler);
  void flag(const std::string& name, bool& target, const std::string& help);
  /// Makes the last option compulsory.
  void required();
  /// The heading of the options that follow, in the help.
  void group(const std::string& title);
  void example(const std::string& text);
  /// The action's captures keep the options' targets alive.
  void run(std::function<Exit()> action);

 private:
  CLI::App* app_;
  Exit* status_;
};

using AddCommand = std::function<Command(const std::string& name, const std::string& description)>;
void declare_commands(const AddCommand& add);

}  // namespace riskbound::cli
