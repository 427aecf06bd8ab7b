"""OpenCode's sessions: JSON files to 1.1, a database from 1.2, and new tables from 2.0."""
