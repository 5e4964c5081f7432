"""The settings that code reads: configuration keys, options, command-line flags and environment variables.

`reads_in` looks at one parsed file. A name or a default may be a constant of any file, so `resolved` completes it.
"""

from tracegraph.loaders.code.elements import Definitions, Read
from tracegraph.loaders.code.settings import calls, comparisons, fields, members
from tracegraph.loaders.code.settings.constants import constants_in, resolved
from tracegraph.loaders.code.settings.source import Source

__all__ = ["Read", "constants_in", "reads_in", "resolved"]

_FINDERS = (
    calls.reads,
    comparisons.flags,
    comparisons.keys,
    comparisons.memberships,
    comparisons.getopt_tables,
    members.accesses,
    members.objects,
    members.flag_tables,
    fields.go_tags,
    fields.attributes,
    fields.deserialized,
)


def reads_in(definitions: Definitions, language: str) -> list[Read]:
    """List what a file reads, in the order of its lines. The file must have been parsed and have its contracts."""
    if definitions.root is None:
        return []
    source = Source(definitions, definitions.root, language)
    found = [each for finder in _FINDERS for each in finder(source)]
    return source.located([*found, *members.parsed_flags(source, found)])
