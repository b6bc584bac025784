"""Linear regression on one card or on many."""
