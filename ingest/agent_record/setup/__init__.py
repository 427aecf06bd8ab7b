"""`agent-record setup` and `doctor`: saving history unattended, and checking that it is saved."""
