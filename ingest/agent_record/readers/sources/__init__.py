"""A source knows one kind of storage, and no client. It finds what is new since its cursor."""

LINE_SUFFIXES = (".jsonl", ".jsonl.zst", ".jsonl.gz")
