#pragma once

#include "command.hpp"

/// One file each.
namespace riskbound::cli {

void declare_certify(Command command);
void declare_fit(Command command);
void declare_predict(Command command);
void declare_diagnose(Command command);
void declare_vote(Command command);
void declare_bound(Command command);
void declare_plan(Command command);
void declare_infer(Command command);
void declare_verify(Command command);
void declare_report(Command command);
void declare_audit(Command command);

}  // namespace riskbound::cli
