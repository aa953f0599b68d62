"""Pure functions from evidence to findings, and from findings to the verdict."""
