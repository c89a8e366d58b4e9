/* realloc_growth OPERATIONS: buffers that grow by half from 16 bytes to 8 KiB, then start over. */
#include "workload.h"

enum {
	BUFFERS = 64,
	FIRST_BYTES = 16,
	LIMIT_BYTES = 8192
};

static struct buffer {
	void *data;
	size_t bytes;
} buffers[BUFFERS];

int main(int argc, char **argv)
{
	size_t operations = count_argument(argc, argv, 1);
	uint64_t random = 1;

	for (size_t i = 0; i < operations; i++) {
		struct buffer *buffer = &buffers[random_below(&random, BUFFERS)];

		buffer->bytes += buffer->bytes / 2;
		if (!buffer->data || buffer->bytes > LIMIT_BYTES) {
			free(buffer->data);
			*buffer = (struct buffer){ .bytes = FIRST_BYTES };
		}
		buffer->data = touch(realloc(buffer->data, buffer->bytes));
	}
	return 0;
}
