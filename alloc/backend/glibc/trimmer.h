/* alloc/backend/glibc/trimmer.h: the setting `trim`, which calls malloc_trim on a timer. */
#pragma once

/* In the constructor. It adds a thread to the process, and to each child of fork. */
void hw_trimmer_start(void);
