"""The targets that need an experiment of their own."""
