#include <cstdio>
#include <exception>
#include <new>

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>
#include <fmt/core.h>

#include <riskbound/error.hpp>
#include <riskbound/version.hpp>

#include "command.hpp"
#include "support/text.hpp"

namespace riskbound::cli {

Command::Command(CLI::App& parent, const std::string& name, const std::string& description,
                 Exit& status)
    : app_(parent.add_subcommand(name, description)), status_(&status) {}

void Command::handle(const std::string& usage, const std::string& help, Arity arity,
                     Handler handler) {
  const std::size_t space = usage.find(' ');
  CLI::Option* const option = app_->add_option(
      usage.substr(0, space),
      [handler = std::move(handler)](const CLI::results_t& texts) {
        handler(texts);
        return true;
      },
      help);
  if (space != std::string::npos) option->option_text(usage.substr(space + 1));
  if (arity == Arity::two) option->expected(2);
  if (arity == Arity::repeated) option->take_all();
  if (arity == Arity::many) option->expected(1, -1)->allow_extra_args()->take_all();
}

void Command::flag(const std::string& name, bool& target, const std::string& help) {
  app_->add_flag(name, target, help);
}
void Command::required() { app_->get_options().back()->required(); }
void Command::group(const std::string& title) { app_->option_defaults()->group(title); }
void Command::example(const std::string& text) { app_->footer("Example:\n  " + text); }

void Command::run(std::function<Exit()> action) {
  app_->callback([status = status_, action = std::move(action)] { *status = action(); });
}

namespace {

Exit fail(Exit status, std::string_view message) {
  std::fputs(fmt::format("riskbound: {}\n", message).c_str(), stderr);
  return status;
}

Exit dispatch(int count, char** arguments) {
  CLI::App app("Turns losses into claims on the true risk that provably hold.", "riskbound");
  app.set_version_flag("--version", "riskbound " + std::string(version));
  app.require_subcommand(0, 1);
  app.footer(
      "Exit status: 0 done; 1 a --require was not met, or verify or audit failed; 2 bad input or "
      "usage.");
  Exit status = Exit::done;
  declare_commands([&](const std::string& name, const std::string& description) {
    return Command(app, name, description, status);
  });
  try {
    app.parse(count, arguments);
  } catch (const CLI::Success& request) {
    app.exit(request);
    return Exit::done;
  } catch (const CLI::ParseError& error) {
    return fail(Exit::bad_input, detail::printable(error.what()) + ". See --help");
  }
  return app.get_subcommands().empty() ? fail(Exit::bad_input, "name a command.\n\n" + app.help())
                                       : status;
}

Exit run(int count, char** arguments) {
  try {
    return dispatch(count, arguments);
  } catch (const InputError& error) {
    return fail(Exit::bad_input, error.what());
  } catch (const std::bad_alloc&) {
    return fail(Exit::bad_input, "the input does not fit in memory");
  } catch (const std::exception& error) {
    return fail(Exit::defect, error.what());
  }
}

}  // namespace
}  // namespace riskbound::cli

int main(int count, char** arguments) {
  return static_cast<int>(riskbound::cli::run(count, arguments));
}
