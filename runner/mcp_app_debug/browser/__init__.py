"""Mounts views in Chromium and records what happens. Nothing here judges."""
