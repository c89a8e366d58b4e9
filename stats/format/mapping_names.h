/*
 * stats/format/mapping_names.h: how a bucket outside the heap says which mapping it is.
 *
 * Its innermost frame may be a named one, whose module is a file's path, the kernel's name for the
 * mapping, or one of these. The frames after it, if any, are the stack that made the mapping.
 */
#pragma once

#define HW_MAPPING_ADDRESS_PREFIX "[anon " /* then an address in hexadecimal, and a bracket */
#define HW_MAPPING_ENDED "[ended threads]"
#define HW_MAPPING_OTHERS "[other mappings]"

/* The only frame of the heap's blocks that were allocated before an attach. */
#define HW_EARLIER_NAME "[before the attach]"
