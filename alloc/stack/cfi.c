#include "alloc/stack/cfi.h"

#include <dwarf.h>
#include <string.h>

#include "alloc/stack/readable.h"

#define MOST_REMEMBERED 8
#define MOST_OPERANDS 8
#define MOST_RECORD_BYTES (1 << 24)

struct reader {
	const struct hw_cfi_frame *frame;
	uintptr_t at, end, readable_page;
	bool is_bad; /* and then it gives zeros */
};

/* Where a register of the caller is. The CFA is a register's value plus an offset. */
struct place {
	enum {
		SAME,
		LOST,
		AT_OFFSET,
		IS_OFFSET,
		IN_REGISTER,
		AT_EXPRESSION,
		IS_EXPRESSION
	} kind;
	uint64_t value; /* an offset from the CFA, a number, or the address of an expression */
};

struct row {
	struct place cfa, ip, bp, other;
	uint64_t cfa_offset;
};

struct program {
	uint64_t code_unit, data_unit, address;
	uint8_t encoding;
	bool has_extras;
	struct row row, first, remembered[MOST_REMEMBERED];
	size_t depth;
};

static uint8_t take_byte(struct reader *reader)
{
	const struct hw_span *tables = &reader->frame->tables;
	uintptr_t at = reader->at++, page = at / HW_PAGE_BYTES;

	reader->is_bad = reader->is_bad || at >= reader->end ||
			 !((at >= tables->start && at < tables->end) ||
			   (page && page == reader->readable_page) || hw_page_is_readable(at));
	reader->readable_page = page;
	return reader->is_bad ? 0 : *(const uint8_t *)hw_pointer(at);
}

static uint64_t take_fixed(struct reader *reader, unsigned bytes, bool is_signed)
{
	uint64_t value = 0;

	for (unsigned i = 0; i < bytes; i++)
		value |= (uint64_t)take_byte(reader) << 8 * i;
	return is_signed && bytes < 8 && value >> (8 * bytes - 1) ? value | UINT64_MAX << 8 * bytes
								  : value;
}

static uint64_t take_leb(struct reader *reader, bool is_signed)
{
	uint64_t value = 0;

	for (unsigned shift = 0; shift < 64; shift += 7) {
		uint8_t byte = take_byte(reader);

		value |= (uint64_t)(byte & 0x7f) << shift;
		if (!(byte & 0x80))
			return is_signed && byte & 0x40 && shift < 57
				       ? value | UINT64_MAX << (shift + 7)
				       : value;
	}
	return value;
}

/* What it is relative to is left out, since only lengths are needed. */
static uint64_t take_encoded(struct reader *reader, uint8_t encoding)
{
	unsigned format = encoding & 7;

	reader->is_bad |= format > DW_EH_PE_udata8;
	return format == DW_EH_PE_uleb128
		       ? take_leb(reader, false)
		       : take_fixed(reader, format && !reader->is_bad ? 1u << (format - 1) : 8,
				    false);
}

static uintptr_t take_block(struct reader *reader)
{
	uintptr_t start = reader->at;
	uint64_t bytes = take_leb(reader, false);

	reader->is_bad |= bytes > MOST_RECORD_BYTES;
	reader->at += bytes;
	return start;
}

static void enter_record(struct reader *reader, uintptr_t address)
{
	reader->at = address;
	reader->end = UINTPTR_MAX;

	uint64_t bytes = take_fixed(reader, 4, false);
	reader->is_bad |= bytes > MOST_RECORD_BYTES;
	reader->end = reader->at + bytes;
}

/* Only the operations that compilers and linkers use for frames. */
static uint64_t evaluate(struct reader *reader, uintptr_t address, uint64_t cfa)
{
	const struct hw_cfi_frame *frame = reader->frame;
	uint64_t stack[MOST_OPERANDS] = { 0, cfa }, *top = stack + 1;

	reader->at = address;
	reader->end = UINTPTR_MAX;

	uint64_t bytes = take_leb(reader, false);
	for (reader->end = reader->at + bytes; reader->at < reader->end && !reader->is_bad;) {
		uint8_t code = take_byte(reader);

		if ((reader->is_bad |= top == stack || top + 1 == stack + MOST_OPERANDS))
			break;
		if (code >= DW_OP_breg0 && code <= DW_OP_breg31) {
			unsigned number = code - DW_OP_breg0;

			*++top = (number == HW_CFI_IP && !HW_CONTEXT_LINK
					  ? frame->ip
					  : frame->value_of(number)) +
				 take_leb(reader, true);
		} else if (code >= DW_OP_lit0 && code <= DW_OP_lit31) {
			*++top = code - DW_OP_lit0;
		} else if (code == DW_OP_deref) {
			*top = frame->load(*top);
		} else if (code == DW_OP_plus_uconst) {
			*top += take_leb(reader, false);
		} else {
			uint64_t right = *top--;

			reader->is_bad |= code != DW_OP_plus && code != DW_OP_minus &&
					  code != DW_OP_and && code != DW_OP_ge &&
					  code != DW_OP_shl;
			*top = code == DW_OP_plus    ? *top + right
			       : code == DW_OP_minus ? *top - right
			       : code == DW_OP_and   ? *top & right
			       : code == DW_OP_ge    ? *top >= right
						     : *top << right % 64;
		}
	}
	return *top;
}

static struct place *place_in(struct row *row, uint64_t number)
{
	return number == HW_CFI_IP ? &row->ip : number == HW_CFI_BP ? &row->bp : &row->other;
}

static void place_register(struct reader *reader, struct program *program, uint8_t code,
			   uint64_t number)
{
	struct place *place = place_in(&program->row, number);

	switch (code) {
	case DW_CFA_offset_extended:
	case DW_CFA_offset_extended_sf:
		*place = (struct place){
			AT_OFFSET,
			program->data_unit * take_leb(reader, code == DW_CFA_offset_extended_sf)
		};
		break;
	case DW_CFA_val_offset:
	case DW_CFA_val_offset_sf:
		*place = (struct place){ IS_OFFSET,
					 program->data_unit *
						 take_leb(reader, code == DW_CFA_val_offset_sf) };
		break;
	case DW_CFA_expression:
	case DW_CFA_val_expression:
		*place = (struct place){ code == DW_CFA_expression ? AT_EXPRESSION : IS_EXPRESSION,
					 take_block(reader) };
		break;
	case DW_CFA_register:
		*place = (struct place){ IN_REGISTER, take_leb(reader, false) };
		break;
	case DW_CFA_restore_extended:
		*place = *place_in(&program->first, number);
		break;
	case DW_CFA_undefined:
	case DW_CFA_same_value:
		place->kind = code == DW_CFA_undefined ? LOST : SAME;
		break;
	default:
		reader->is_bad = true;
	}
}

static void obey(struct reader *reader, struct program *program, uint8_t code)
{
	struct row *row = &program->row;

	switch (code) {
	case DW_CFA_nop:
	case DW_CFA_AARCH64_negate_ra_state: /* every return address has its signature removed */
		break;
	case DW_CFA_advance_loc1:
	case DW_CFA_advance_loc2:
	case DW_CFA_advance_loc4:
		program->address += program->code_unit *
				    take_fixed(reader, 1u << (code - DW_CFA_advance_loc1), false);
		break;
	case DW_CFA_def_cfa:
	case DW_CFA_def_cfa_sf:
	case DW_CFA_def_cfa_register:
		row->cfa = (struct place){ IN_REGISTER, take_leb(reader, false) };
		if (code != DW_CFA_def_cfa_register)
			row->cfa_offset = code == DW_CFA_def_cfa
						  ? take_leb(reader, false)
						  : program->data_unit * take_leb(reader, true);
		break;
	case DW_CFA_def_cfa_offset:
		row->cfa_offset = take_leb(reader, false);
		break;
	case DW_CFA_def_cfa_offset_sf:
		row->cfa_offset = program->data_unit * take_leb(reader, true);
		break;
	case DW_CFA_def_cfa_expression:
		row->cfa = (struct place){ IS_EXPRESSION, take_block(reader) };
		break;
	case DW_CFA_remember_state:
		if (!(reader->is_bad |= program->depth == MOST_REMEMBERED))
			program->remembered[program->depth++] = *row;
		break;
	case DW_CFA_restore_state:
		if (!(reader->is_bad |= program->depth == 0))
			*row = program->remembered[--program->depth];
		break;
	case DW_CFA_GNU_args_size:
		take_leb(reader, false);
		break;
	default:
		place_register(reader, program, code, take_leb(reader, false));
	}
}

/* The three commonest instructions have an operand in their low bits. */
static void run(struct reader *reader, struct program *program)
{
	while (reader->at < reader->end && program->address <= reader->frame->ip &&
	       !reader->is_bad) {
		uint8_t code = take_byte(reader), operand = code & 0x3f;

		if (code == operand)
			obey(reader, program, code);
		else if (code - operand == DW_CFA_advance_loc)
			program->address += program->code_unit * operand;
		else
			place_register(reader, program,
				       code - operand == DW_CFA_offset ? DW_CFA_offset_extended
								       : DW_CFA_restore_extended,
				       operand);
	}
}

/* The record that many functions have in common. */
static void run_common(struct reader reader, uintptr_t address, struct program *program,
		       bool *is_bad)
{
	char letters[8] = "";

	enter_record(&reader, address);
	reader.at += 4;

	uint8_t version = take_byte(&reader);
	for (size_t i = 0; i + 1 < sizeof letters && (letters[i] = (char)take_byte(&reader)); i++)
		;
	program->code_unit = take_leb(&reader, false);
	program->data_unit = take_leb(&reader, true);
	reader.is_bad |=
		(version == 1 ? take_byte(&reader) : take_leb(&reader, false)) != HW_CFI_IP;
	if ((program->has_extras = *letters == 'z')) {
		struct reader extras = reader;

		take_block(&reader);
		take_leb(&extras, false);
		for (const char *letter = letters + 1; *letter && strchr("PLR", *letter);
		     letter++) {
			uint8_t encoding = take_byte(&extras);

			if (*letter == 'P')
				take_encoded(&extras, encoding);
			program->encoding = *letter == 'R' ? encoding : program->encoding;
		}
	}
	run(&reader, program);
	program->first = program->row;
	*is_bad |= reader.is_bad;
}

/* Returns the function's record. Linkers write one layout: sorted pairs of 32-bit offsets. */
static uintptr_t search_index(struct reader *reader, uint64_t *function)
{
	uintptr_t index = reader->frame->index, record = 0;
	uint64_t header = take_fixed(reader, 8, false), low = 0,
		 high = take_fixed(reader, 4, false);

	reader->is_bad |=
		(header & 0xffff0fff) != (1 | DW_EH_PE_sdata4 << 8 | DW_EH_PE_udata4 << 16 |
					  (DW_EH_PE_datarel | DW_EH_PE_sdata4) << 24);
	for (uintptr_t pairs = reader->at; low < high && !reader->is_bad;) {
		uint64_t middle = (low + high) / 2;

		reader->at = pairs + 8 * middle;

		uintptr_t start = index + take_fixed(reader, 4, true);
		if (start > reader->frame->ip) {
			high = middle;
			continue;
		}
		low = middle + 1;
		*function = start;
		record = index + take_fixed(reader, 4, true);
	}
	return record;
}

static uint64_t value_at(struct reader *reader, struct place place, unsigned number, uint64_t cfa)
{
	const struct hw_cfi_frame *frame = reader->frame;

	switch (place.kind) {
	case AT_OFFSET:
		return frame->load(cfa + place.value);
	case IS_OFFSET:
		return cfa + place.value;
	case AT_EXPRESSION:
		return frame->load(evaluate(reader, place.value, cfa));
	case IS_EXPRESSION:
		return evaluate(reader, place.value, cfa);
	default:
		reader->is_bad |= place.kind == LOST;
		return frame->value_of(place.kind == SAME ? number : place.value);
	}
}

bool hw_cfi_step(const struct hw_cfi_frame *frame, uint64_t *ip, uint64_t *sp, uint64_t *bp)
{
	struct reader reader = { frame, frame->index, UINTPTR_MAX, 0, false };
	struct program program = { .row.cfa.kind = LOST };

	enter_record(&reader, search_index(&reader, &program.address));

	uintptr_t common = reader.at;
	common -= take_fixed(&reader, 4, false);
	run_common(reader, common, &program, &reader.is_bad);
	take_encoded(&reader, program.encoding);
	if (frame->ip - program.address >= take_encoded(&reader, program.encoding))
		return false;
	if (program.has_extras)
		take_block(&reader);
	run(&reader, &program);

	const struct row *row = &program.row;
	*sp = value_at(&reader, row->cfa, HW_CFI_SP, 0) +
	      (row->cfa.kind == IN_REGISTER ? row->cfa_offset : 0);
	*ip = value_at(&reader, row->ip, HW_CFI_IP, *sp);
	*bp = value_at(&reader, row->bp, HW_CFI_BP, *sp);
	return !reader.is_bad;
}
