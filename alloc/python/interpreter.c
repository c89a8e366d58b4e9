#include "alloc/python/interpreter.h"

#include <dlfcn.h>
#include <link.h>
#include <stdlib.h>
#include <string.h>

#define OLDEST_MINOR 9

HW_WEAK void py_eval(void) __asm__("_PyEval_EvalFrameDefault");
HW_WEAK int py_was_finalizing(void) __asm__("_Py_IsFinalizing"); /* its name up to 3.12 */
HW_WEAK int Py_IsFinalizing(void);
/* Objects have other headers in the builds that have these; for the second, up to 3.12. */
HW_WEAK void py_of_free_threaded(void) __asm__("_Py_MergeZeroLocalRefcount");
HW_WEAK void py_of_traced_references(void) __asm__("_Py_ForgetReference");

struct hw_python hw_python;

/* clang-format off */
static const struct hw_python_layout layouts[] = {
	/*        thread   frame           entry   code           string  arena   gc */
	/* 3.9 */  { 24, -1, 24, 32, 104, 1,  0,  0, 112, 104,   0, 48, 72,  256,  816 },
	/* 3.10 */ { 24, -1, 24, 32,  96, 2,  0,  0, 112, 104,   0, 48, 72, 1024,  816 },
	/* 3.11 */ { 56,  8, 48, 32,  56, 0, 68,  0, 128, 112, 184, 48, 72, 1024,  848 },
	/* 3.12 */ { 56,  0,  8,  0,  56, 0,  0, 70, 128, 112, 192, 40, 56, 1024,  312 },
	/* 3.13 */ { 72, -1,  8,  0,  56, 0,  0, 70, 128, 112, 200, 40, 56, 1024, 7600 },
	/* 3.14 */ { 72, -1,  8,  0,  56, 0,  0, 74, 128, 112, 208, 40, 56, 1024, 7600 },
};
/* clang-format on */

const char *hw_python_inspect(void)
{
	const char *version = Py_GetVersion();
	unsigned long index = strtoul(version + 2, NULL, 10) - OLDEST_MINOR;
	const Elf64_Sym *symbol = NULL;
	struct dl_find_object object;
	Dl_info unused;

	if (strncmp(version, "3.", 2) != 0 || index >= sizeof layouts / sizeof *layouts)
		return "this version of Python is not among those supported, 3.9 to 3.14";
	if (py_of_free_threaded || (py_of_traced_references && !Py_IsFinalizing))
		return "this build of Python is free-threaded, or traces references";
	hw_python.is_finalizing = Py_IsFinalizing ?: py_was_finalizing;
	if (!hw_python.is_finalizing || !PyGILState_GetThisThreadState || !PyCode_Addr2Line ||
	    !PyGILState_Check || !PyInterpreterState_Main || !PyCode_Type || !PyUnicode_Type ||
	    !PyObject_SetArenaAllocator || !py_eval || _dl_find_object(py_eval, &object) != 0 ||
	    !dladdr1(py_eval, &unused, (void **)&symbol, RTLD_DL_SYMENT) || !symbol)
		return "this build of Python hides its functions";
	hw_python.start = (uintptr_t)object.dlfo_map_start;
	hw_python.end = (uintptr_t)object.dlfo_map_end;
	hw_python.eval_start = (uintptr_t)py_eval;
	hw_python.eval_end = hw_python.eval_start + symbol->st_size;
	hw_python.layout = &layouts[index];
	return NULL;
}
