# The driver, the compiler, the assembler and the linker.
exec 2>&1
cat >hello.c <<'SOURCE'
#include <stdio.h>
int main(void) { return printf("%d\n", 6 * 7) < 0; }
SOURCE
"$@" gcc -O2 hello.c -o hello
cksum hello
./hello
