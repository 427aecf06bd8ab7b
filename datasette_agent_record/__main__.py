"""`python -m datasette_agent_record [DATABASE]` prints the metadata file for a record so named."""

import sys

from agent_record.api.metadata import metadata_file

sys.stdout.write(metadata_file(*sys.argv[1:2]))
