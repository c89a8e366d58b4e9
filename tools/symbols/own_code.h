/* tools/symbols/own_code.h: tells a program's own code from its dependencies'. */
#pragma once
#include "stats/attribution.h"

bool hw_call_is_own(const struct hw_recording *recording, const struct hw_call *call);
