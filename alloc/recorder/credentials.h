/* alloc/recorder/credentials.h: the privileges that Linux keeps for each thread, not each process.
 */
#pragma once
#include <linux/capability.h>

#include "alloc/base/base.h"

struct hw_credentials {
	int secure_bits;
	struct __user_cap_data_struct capabilities[_LINUX_CAPABILITY_U32S_3];
};

void hw_credentials_read(struct hw_credentials *credentials);
/* Gives the calling thread another thread's, as far as it may. */
void hw_credentials_adopt(const struct hw_credentials *wanted);
