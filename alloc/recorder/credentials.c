#include "alloc/recorder/credentials.h"

#include <linux/securebits.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

void hw_credentials_read(struct hw_credentials *credentials)
{
	struct __user_cap_header_struct self = { .version = _LINUX_CAPABILITY_VERSION_3 };

	*credentials =
		(struct hw_credentials){ .secure_bits = prctl(PR_GET_SECUREBITS, 0L, 0L, 0L, 0L) };
	syscall(SYS_capget, &self, credentials->capabilities);
}

void hw_credentials_adopt(const struct hw_credentials *wanted)
{
	struct __user_cap_header_struct self = { .version = _LINUX_CAPABILITY_VERSION_3 };
	struct hw_credentials ours;

	hw_credentials_read(&ours);
	/* The bits first: setting them may need a capability that is about to go. */
	if ((ours.secure_bits ^ wanted->secure_bits) == SECBIT_KEEP_CAPS)
		prctl(PR_SET_KEEPCAPS, (long)((wanted->secure_bits & SECBIT_KEEP_CAPS) != 0), 0L,
		      0L, 0L);
	else if (ours.secure_bits != wanted->secure_bits)
		prctl(PR_SET_SECUREBITS, (long)wanted->secure_bits, 0L, 0L, 0L);
	if (memcmp(ours.capabilities, wanted->capabilities, sizeof ours.capabilities) != 0)
		syscall(SYS_capset, &self, wanted->capabilities);
}
