"""A user's own file as labelled rows: bytes, then records, then columns, then labels."""
