"""What an import refuses. docs/importing.md states the same figures."""

MB = 2**20

UPLOAD_LIMIT = 100 * MB  # an attachment in chat
RECORD_LIMIT = 16 * MB  # characters in one line or JSON record: a long novel fits on one line

# An archive may unpack to EXPANSION_GRACE + EXPANSION_RATIO times its size, and never past EXPANDED_LIMIT.
EXPANSION_GRACE = 32 * MB
EXPANSION_RATIO = 200
EXPANDED_LIMIT = 100 * 1024 * MB
MEMBER_LIMIT = 1_000_000  # Slack writes a file for each day of each channel
DEPTH_LIMIT = 32  # folders inside an archive
NESTING_LIMIT = 2  # a zip inside a zip

PROBLEM_LIMIT = 20  # bad rows described for each source; the rest are only counted
