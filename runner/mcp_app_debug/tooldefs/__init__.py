"""What can be told from tool definitions alone. Both the gate and `inspect` use it."""
