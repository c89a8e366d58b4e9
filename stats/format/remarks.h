/* stats/format/remarks.h: frames in a JavaScript stack that are no calls, by their names. */
#pragma once

/* The calls before it were inferred: V8 had inlined them into the one after. */
#define HW_REMARK_INLINED "(inlined)"
/* Innermost. A block that small Buffers are cut from, and the object that stands for a Buffer. */
#define HW_REMARK_POOL "(Buffer pool)"
#define HW_REMARK_BUFFER "(Buffer object)"
