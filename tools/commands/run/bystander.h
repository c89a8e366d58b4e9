/*
 * tools/commands/run/bystander.h: tells a signal that was sent to us alone from one that was sent
 * to our whole group or service, and so has reached the command already.
 *
 * A signal does not say how it was addressed. So an idle process stands beside us, and notes which
 * ones it gets too.
 */
#pragma once
#include <stdbool.h>

/* Call with the signals blocked. */
void hw_bystander_start(void);
/* About a signal that we have just got. It waits a moment. */
bool hw_bystander_got(int number);
void hw_bystander_stop(void);
