"""Coding agents' transcripts in, one SQLite record out."""

__version__ = "0.2.0"
