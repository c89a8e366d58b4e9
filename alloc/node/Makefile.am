dist_doc_DATA += docs/node.md
