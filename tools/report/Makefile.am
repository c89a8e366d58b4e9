EXTRA_DIST += package.json package-lock.json
