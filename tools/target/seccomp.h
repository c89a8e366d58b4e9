/* tools/target/seccomp.h: whether a process's seccomp filters let the sampler make its calls. */
#pragma once

/* The caller traces the thread, and has stopped it. NULL if they do; else why not, as a clause. */
char *hw_seccomp_objection(int pid, int tid);
