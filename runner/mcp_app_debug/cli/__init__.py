"""The commands: option parsing and printing, no logic."""
