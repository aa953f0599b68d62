"""Credentials for HTTP servers."""
