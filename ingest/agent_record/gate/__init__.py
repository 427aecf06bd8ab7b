"""`agent-record gate`: runs a coding agent's hook, and logs what it decided."""
