dist_doc_DATA += docs/tune.md
