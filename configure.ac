AC_INIT([heapwhy], [0.1.0])
AC_CONFIG_SRCDIR([alloc/heapwhy.h])
AC_CONFIG_AUX_DIR([build-aux])
AC_CONFIG_MACRO_DIRS([m4])
AC_CONFIG_HEADERS([config.h])
AC_CANONICAL_HOST
AM_INIT_AUTOMAKE([foreign subdir-objects tar-ustar serial-tests -Wall -Wno-portability])
AM_SILENT_RULES([yes])

AS_CASE([$host], [x86_64-*linux-gnu | aarch64-*linux-gnu], [],
	[AC_MSG_ERROR([heapwhy runs on x86-64 and ARM64 Linux with glibc, not on $host])])
AM_CONDITIONAL([AARCH64], [test "$host_cpu" = aarch64])

AC_PROG_CC
AC_PROG_CXX
AM_PROG_AR
LT_INIT([disable-static])

AC_CHECK_FUNC([_dl_find_object], [], [AC_MSG_ERROR([heapwhy needs glibc 2.35 or later])])
PKG_CHECK_MODULES([JEMALLOC], [jemalloc >= 5.2])
PKG_CHECK_MODULES([TOOLS], [libdw libelf jansson libmicrohttpd libprotobuf-c ncursesw zlib])
AC_CHECK_HEADER([libiberty/demangle.h], [], [AC_MSG_ERROR([libiberty's headers are missing])])
PKG_CHECK_MODULES([CRITERION], [criterion], [], [AC_MSG_WARN([make check needs Criterion])])

AC_ARG_ENABLE([werror], [AS_HELP_STRING([--enable-werror], [make warnings errors])])
AS_IF([test "$enable_werror" = yes], [AC_SUBST([WERROR], [-Werror])])

AC_CONFIG_FILES([Makefile heapwhy.pc:alloc/heapwhy.pc.in])
AC_OUTPUT
