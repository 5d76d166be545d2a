#pragma once

#include <riskbound/audit.hpp>
#include <riskbound/block.hpp>
#include <riskbound/bound.hpp>
#include <riskbound/certificate.hpp>
#include <riskbound/certify.hpp>
#include <riskbound/error.hpp>
#include <riskbound/execution.hpp>
#include <riskbound/file_format.hpp>
#include <riskbound/loss_files.hpp>
#include <riskbound/loss_summary.hpp>
#include <riskbound/plan.hpp>
#include <riskbound/report.hpp>
#include <riskbound/verify.hpp>
#include <riskbound/version.hpp>
#include <riskbound/weights.hpp>
