"""Derives tasks, steps and gaps from the record's facts. It knows no client, and no file."""

VERSION = 2  # raise it when link gives other rows, and every session is linked again
