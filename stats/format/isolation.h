/*
 * stats/format/isolation.h: how `run --isolate` tells the library which code it means.
 *
 * The variable is "INODE:START:END,...;NAME". Each triple, in hexadecimal, is a range of addresses
 * in the object file with that inode. The name is the function's, for the recording.
 */
#pragma once

#define HW_ISOLATE_VARIABLE "HEAPWHY_ISOLATE"
/* So that it fits the kernel's 128 KiB for one variable. */
#define HW_MAX_ISOLATED_RANGES 3000
