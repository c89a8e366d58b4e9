# Reads a page of --help. For each command or option in it, prints a line of four fields between
# tabs: the word, the name of its value, its choices, and what it does. "-" stands for none.
function choices_in(value, text,    list) {
	gsub(/ \(the default\)/, "", text)
	if (value ~ /\|/)
		list = value
	else if (match(text, /(^|: )[a-z-]+(, [a-z-]+)*( or [a-z-]+($|[,;])|, [a-z-]+$)/))
		list = substr(text, RSTART, RLENGTH)
	gsub(/ or |[A-Z]+|[|:,;]/, " ", list)
	return list ~ /[a-z]/ ? list : "-"
}
function flush(    i) {
	for (i = 1; i <= count; i++)
		printf "%s\t%s\t%s\t%s\n", words[i], values[i], values[i] == "-" ? "-" : choices_in(values[i], text), text
	count = 0
}
/^[A-Z]/ { flush(); section = $1 }
section == "Commands:" && /^  [a-z]/ {
	word = $1
	sub(/^ +[^ ]+ +/, "")
	printf "%s\t-\t-\t%s\n", word, $0
}
section == "Options:" && /^          / {
	sub(/^ +/, "")
	text = text == "" ? $0 : text " " $0
	next
}
section == "Options:" && /^  / {
	flush()
	for (field = 1; $field ~ /^-/; field++) {
		words[++count] = $field
		values[count] = "-"
		if (!sub(/,$/, "", words[count]) && $(field + 1) ~ /^[A-Z][A-Z:=]/ || $(field + 1) == "N") {
			values[count] = $(++field)
			sub(/,$/, "", values[count])
			if (count > 1 && words[count - 1] ~ /^-.$/)
				values[count - 1] = values[count]
		}
	}
	for (text = ""; field <= NF; field++)
		text = text == "" ? $field : text " " $field
}
END { flush() }
