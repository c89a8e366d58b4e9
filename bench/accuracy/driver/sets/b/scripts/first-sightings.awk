# Drops repeated messages from an endless log. Most carry a new request ID, so `seen` has no bound.
BEGIN {
	srand(seed)
	trace = sprintf("%900s", "")
}

{
	for (left = $1; left > 0; left--) {
		id = rand() < 0.4 ? int(rand() * 50) : ++requests + 50
		if (!seen["request " id " failed" substr(trace, 1 + id % 600)]++)
			distinct++
	}
}
