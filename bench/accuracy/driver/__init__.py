"""Runs scenarios of known cause under heapwhy, and scores its verdicts."""
