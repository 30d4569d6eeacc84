// GMP cannot report that memory has run out, nor be unwound from there: it would abort.
#pragma once

namespace nightjar {

// From now on it calls `end`, on any thread, which must end the process. That is as safe as any kill.
void onGmpOutOfMemory(void (*end)());

}  // namespace nightjar
