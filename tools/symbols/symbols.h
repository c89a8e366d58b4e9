/* tools/symbols/symbols.h: names for a recording's frames, each worked out when first asked for. */
#pragma once
#include "stats/attribution.h"
#include "tools/query.h"

struct hw_symbols;

struct hw_symbols *hw_symbols_open(const struct hw_recording *recording,
				   const struct hw_query *query);
/* NULL will do. */
void hw_symbols_close(struct hw_symbols *symbols);
struct hw_namer hw_symbols_namer(struct hw_symbols *symbols);
/* Innermost first, and at least one. */
size_t hw_symbols_calls(struct hw_symbols *symbols, uint32_t frame, const struct hw_call **calls);
