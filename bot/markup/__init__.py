"""Each platform's markup turned into `Message.text`, in the same way for an export and for live traffic."""

from collections.abc import Callable

# Finds the name for an id, or None where it is unknown or must not be shown.
Lookup = Callable[[str], str | None]
