"""A classifier for points drawn around three centres."""
