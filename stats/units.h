/* stats/units.h: sizes. */
#pragma once

#define HW_KIB 1024.0
#define HW_MIB 1048576.0
