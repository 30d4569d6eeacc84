// TRANSITIONAL: include base/system/system.h instead, and take a Stop.
#pragma once

#include "base/system/system.h"

namespace nightjar {

inline void catchStopSignals() { catchStopSignals(processStop()); }
inline bool stopRequested() { return processStop().requested(); }
inline void setStopRequested(bool stop) { stop ? processStop().request() : processStop().withdraw(); }
inline bool sleepUnlessStopped(std::chrono::milliseconds time) { return processStop().sleep(time); }
inline void reserveStandardStreams() { startProgram(0, nullptr); }

}  // namespace nightjar
