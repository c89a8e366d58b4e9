"""Python's work: documents.py COUNT builds, serializes, parses and caches COUNT documents."""

import json
import sys

cache = {}
for number in range(int(sys.argv[1])):
    document = {
        "id": number,
        "title": f"document {number}",
        "tags": [f"tag-{number * factor % 997}" for factor in range(8)],
    }
    parsed = json.loads(json.dumps(document))
    cache[number % 20_000] = (parsed, " ".join(sorted(parsed["tags"])).upper().split())
