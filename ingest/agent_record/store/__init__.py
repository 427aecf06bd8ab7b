"""The record's file: its format, its lock, and the facts and rows that it holds."""
