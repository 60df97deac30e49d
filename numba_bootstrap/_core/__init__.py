"""Plumbing that knows no GPU: the host, files, packages and child processes."""

VERSION = "0.4.0"
