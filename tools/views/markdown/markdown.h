/* tools/views/markdown/markdown.h: the parts of the Markdown report that have a file of their own.
 */
#pragma once
#include "tools/views/markdown/text.h"
#include "tools/words/words.h"

void hw_markdown_verdict(FILE *out, json_t *recording);
void hw_markdown_churn(FILE *out, json_t *recording);
/* Writes nothing for one recording alone. */
void hw_markdown_comparison(FILE *out, json_t *document);

struct hw_words hw_share_in_words(double share);
/* With a plus sign, if the change is a rise. */
struct hw_words hw_signed_words(double change, struct hw_words (*words)(double));

#define HW_SHARE(share) (hw_share_in_words(share).text)

#define HW_CHANGE(bytes) (hw_signed_words(bytes, hw_bytes_in_words).text)
