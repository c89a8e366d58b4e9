#include "tools/symbols/wrapper_hint.h"

#include <dwarf.h>
#include <regex.h>

#include "tools/cli.h"

#define ALLOCATES "(m|c|re|z|zm|zc)alloc|memalign|strn?dup|memdup"
#define MAPS "mmap(64)?|mremap|sbrk|(pthread|thrd|thread)_create"
/* Only after a verb that takes memory: `load_config_or_die` is a site like any other. */
#define OR_DIES                                                                                    \
	"(" ALLOCATES "|" MAPS "|alloc(ate)?|map|spawn|((create|start|spawn|new)_?)?thread)"       \
	"(_?(anon(ymous)?|pages?|mem(ory)?))?_?or_?(die|abort|exit|fail|panic)"

enum list {
	RUNTIME_MODULES,
	RUNTIME_FILES,
	RUNTIME_NAMES,
	WRAPPER_NAMES,
	SUGGESTIVE_NAMES,
	LISTS
};

static const char *const patterns[LISTS] = {
	/* What a language's runtime allocates, it allocates for its caller. */
	[RUNTIME_MODULES] = "^(libc|libstdc\\+\\+|libc\\+\\+(abi)?|libgcc_s|ld-linux[^.]*|"
			    "libjemalloc|libstd-[0-9a-f]+)\\.so",
	[RUNTIME_FILES] = "/include/([^/]+/)?(c\\+\\+|bits)/|^/rustc/|^/rust/deps/|^library/"
			  "(alloc|core|std)/src/",
	[RUNTIME_NAMES] =
		"^operator new|^(std|__gnu_cxx|__rustc)::|^__r(ust|dl|g)_"
		"|^runtime\\.|(^|\\.)_(cgo_|Cfunc_|C2func_)"
		"|^<?(&(mut )?)?(alloc|core|std|hashbrown)::|^<[^:]* as (alloc|core|std)::",
	/* By convention, and the allocation functions of widely used libraries. */
	[WRAPPER_NAMES] =
		"^_*(x|z|e|ztry|g_|g_try_|je_|my_?|safe_?|checked_|sh_x|ruby_x|av_|uv__|CRYPTO_|"
		"OPENSSL_|Py(Mem|Object)_(Raw)?|sqlite3_?(Mem|Db)?|Perl_safesys|luaM_)"
		"(" ALLOCATES
		"|asprintf|new)(0|2|64|_n|0_n|_?array|_usable(_internal)?|raw(nn)?|zero|_)?$"
		"|^(ngx_(p|pc|pn|c)?alloc(_large|_block)?|ngx_memalign|g_slice_alloc0?|apr_pc?"
		"alloc|_PyObject_(GC_)?New(Var)?|PyType_GenericAlloc)$"
		"|^_*(x|e|my_?|safe_?|checked_|must_?|try_?|do_|os_|sys_)(" MAPS
		")(_?anon(ymous)?)?$"
		"|^_*(" MAPS ")_(checked|safe|wrapper|nofail)$|^xp?thread$|(^|_|::)" OR_DIES "$",
	[SUGGESTIVE_NAMES] = "alloc|memalign|strn?dup|memdup",
};

static bool is_listed(enum list list, const char *text)
{
	static regex_t compiled[LISTS];
	static bool ready[LISTS];
	int flags = REG_EXTENDED | REG_NOSUB | (list >= WRAPPER_NAMES ? REG_ICASE : 0);

	if (!ready[list] && regcomp(&compiled[list], patterns[list], flags) != 0)
		hw_die("out of memory");
	ready[list] = true;
	return text && regexec(&compiled[list], text, 0, NULL, 0) == 0;
}

/* Moves to an entry's type, past typedefs and qualifiers. False for void. */
static bool to_type(Dwarf_Die *die)
{
	Dwarf_Attribute attribute;

	return dwarf_formref_die(dwarf_attr_integrate(die, DW_AT_type, &attribute), die) &&
	       dwarf_peel_type(die, die) == 0;
}

static bool is_size(Dwarf_Die *type)
{
	Dwarf_Attribute attribute;
	Dwarf_Word encoding;

	return dwarf_bytesize(type) == 8 &&
	       dwarf_formudata(dwarf_attr(type, DW_AT_encoding, &attribute), &encoding) == 0 &&
	       encoding == DW_ATE_unsigned;
}

static enum hw_wrapper_hint wrapper_hint_of_signature(Dwarf_Die *entry)
{
	Dwarf_Attribute attribute;
	Dwarf_Die function = *entry, type = *entry, parameter;
	bool takes_size = false, takes_any = false;

	if (!to_type(&type) || dwarf_tag(&type) != DW_TAG_pointer_type)
		return HW_HINT_USER;
	bool untyped = !to_type(&type);
	bool bytes =
		untyped || (dwarf_tag(&type) == DW_TAG_base_type && dwarf_bytesize(&type) == 1);

	/* A copy that was inlined or specialised may have lost parameters. */
	dwarf_formref_die(dwarf_attr(entry, DW_AT_abstract_origin, &attribute), &function);
	for (int past = dwarf_child(&function, &parameter); past == 0;
	     past = dwarf_siblingof(&parameter, &parameter)) {
		type = parameter;
		if (dwarf_tag(&parameter) != DW_TAG_formal_parameter || !to_type(&type))
			continue;
		takes_any = true;
		takes_size |= is_size(&type);
	}
	if (untyped && takes_size)
		return HW_HINT_RAW_MEMORY;
	return takes_size || (bytes && takes_any) ? HW_HINT_BUILDER : HW_HINT_USER;
}

/* With -g1 there are functions and lines, but no types, which must not read as `void f(void)`. */
static bool has_types(Dwarf_Die *entry)
{
	Dwarf_Attribute attribute;
	Dwarf_Die child;
	int seen = 0;

	if (dwarf_attr_integrate(entry, DW_AT_type, &attribute) ||
	    !dwarf_diecu(entry, &child, NULL, NULL))
		return true;
	for (int past = dwarf_child(&child, &child); past == 0 && seen++ < 256;
	     past = dwarf_siblingof(&child, &child))
		if (dwarf_tag(&child) != DW_TAG_subprogram && dwarf_tag(&child) != DW_TAG_variable)
			return true;
	/* With link-time optimisation, the types are in the unit that the function came from. */
	return dwarf_formref_die(dwarf_attr(entry, DW_AT_abstract_origin, &attribute), &child) &&
	       child.cu != entry->cu;
}

enum hw_wrapper_hint hw_wrapper_hint_of(const char *function, const char *file, const char *module,
					Dwarf_Die *entry)
{
	if (is_listed(RUNTIME_MODULES, module) || is_listed(RUNTIME_FILES, file) ||
	    is_listed(RUNTIME_NAMES, function) || is_listed(WRAPPER_NAMES, function))
		return HW_HINT_WRAPPER;
	if (entry && has_types(entry))
		return wrapper_hint_of_signature(entry);
	return is_listed(SUGGESTIVE_NAMES, function) ? HW_HINT_RAW_MEMORY : HW_HINT_UNKNOWN;
}
