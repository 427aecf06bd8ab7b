"""The one error that users see."""

import sqlite3


class UserError(Exception):
    """A request that cannot be met: a stable code, the cause and the fix."""

    def __init__(self, code: str, cause: str, fix: str) -> None:
        super().__init__(code, cause, fix)
        self.code = code
        self.cause = cause
        self.fix = fix

    def __str__(self) -> str:
        return f"{self.cause} {self.fix}"


def as_user_error(error: Exception) -> UserError:
    if isinstance(error, UserError):
        return error
    if isinstance(error, sqlite3.Error):
        name = getattr(error, "sqlite_errorname", "")
        if name.startswith(("SQLITE_FULL", "SQLITE_IOERR")):
            cause = f"The record could not be written: {error}. What it held is unharmed."
            return UserError("disk_full", cause, "Free some disk space, and run the command again.")
        if name.startswith("SQLITE_BUSY"):
            cause = "Another program is writing to the record."
            return UserError("record_busy", cause, "Close it, and run the command again.")
        fix = "Check that the file is readable, writable and whole, or name another with --db."
        return UserError("record_unusable", f"SQLite could not use the record: {error}.", fix)
    return UserError("system_error", f"{error}.", "Put that right, and run the command again.")
