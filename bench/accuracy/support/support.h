/* All that a file of scenarios needs, from C or C++. */
#pragma once
#include <stdint.h>
#include <stdlib.h>

#ifdef __cplusplus
extern "C" {
#endif

#include "draw.h"
#include "pool.h"
#include "run.h"
#include "scenario.h"
#include "service.h"
#include "sizes.h"
#include "traffic.h"
#include "workers.h"

#ifdef __cplusplus
}
#endif
