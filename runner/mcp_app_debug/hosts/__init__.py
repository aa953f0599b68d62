"""Models of hosts: the descriptor format, its loading, and the policy that follows from it."""
