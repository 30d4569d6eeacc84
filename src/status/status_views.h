// A status report as text, as JSON and as a web page. docs/status.md describes them.
#pragma once

#include "status/status_report.h"

namespace nightjar {

std::string statusText(const StatusReport& report);
std::string statusJson(const StatusReport& report);
std::string statusPage(const StatusReport& report);  // self-contained, and without scripts

}  // namespace nightjar
