#include "work/dispatch.h"

#include "work/cert_work.h"
#include "work/ecm_work.h"
#include "work/hunt.h"
#include "work/ll_work.h"
#include "work/pm1_work.h"
#include "work/prp_work.h"
#include "work/tf_work.h"

namespace nightjar {

PendingOutcome runTask(const Context& context, const Task& task) {
  if (task.isPm1() || task.needsPm1First()) return runPm1(context, task);
  if (task.kind == Task::Kind::prp) return PendingOutcome(runPrp(context, task));
  if (task.kind == Task::Kind::ll) return PendingOutcome(runLl(context, task));
  if (task.kind == Task::Kind::cert) return PendingOutcome(runCert(context, task));
  if (task.kind == Task::Kind::ecm) return runEcm(context, task);
  if (context.options.command == Options::Command::hunt) return PendingOutcome(runTfOfHunt(context, task));
  return PendingOutcome(runTf(context, task));
}

}  // namespace nightjar
