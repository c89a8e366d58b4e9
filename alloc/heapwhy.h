/* heapwhy.h: for programs that link libheapwhy. Recording needs no call and no #include. */
#ifndef HEAPWHY_H
#define HEAPWHY_H

#ifdef __cplusplus
extern "C" {
#endif

/* The version of the library that is loaded, such as "0.1.0". */
const char *heapwhy_version(void);

#ifdef __cplusplus
}
#endif
#endif
