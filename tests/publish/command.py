import gzip

from click.testing import CliRunner
from datasette.cli import cli


def publish(db, folder, *options):
    arguments = ["publish", "static", db, "-o", folder, *options]
    return CliRunner().invoke(cli, [str(each) for each in arguments], catch_exceptions=False)


def files_in(folder):
    found = (path for path in folder.rglob("*") if path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in found}


def published(folder):
    """Every name and byte of the site, unzipped."""
    files = files_in(folder).items()
    texts = (gzip.decompress(data) if path.endswith(".gz") else data for path, data in files)
    return "\n".join([*files_in(folder), *(text.decode() for text in texts)])
