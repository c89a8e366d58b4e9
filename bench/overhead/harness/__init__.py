"""Measures what heapwhy costs beside its peers, and holds the results to the targets."""
