/* tools/commands/tune/survey.h: a run that is recorded, and whose ledger picks the candidates. */
#pragma once
#include "tools/commands/tune/runner.h"

/*
 * The evidence is of the largest process. It is left unknown, with the `problem`, if there is none
 * to be had. False if a signal asked us to stop.
 */
bool hw_tune_survey(struct hw_runner *runner, const struct hw_trial *trial,
		    struct hw_tune_evidence *evidence, char problem[HW_PROBLEM_BYTES]);
