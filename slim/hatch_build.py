"""Takes the slim distribution's files and metadata from the full one, so that each is written down once."""

import re
import tomllib
from pathlib import Path

from hatchling.builders.hooks.plugin.interface import BuildHookInterface
from hatchling.metadata.plugin.interface import MetadataHookInterface


class FullMetadata(MetadataHookInterface):
    def update(self, metadata):
        full = tomllib.loads((Path(self.root).parent / "pyproject.toml").read_text())["project"]
        metadata.update({key: full[key] for key in ("license", "requires-python", "scripts")})
        metadata["dependencies"] = [
            each for each in full["dependencies"] if re.match(r"[\w.-]+", each)[0] not in self.config["leave-out"]
        ]


class FullSource(BuildHookInterface):
    def initialize(self, version, build_data):
        top = Path(self.root).parent
        for path in (top / "tracegraph").iterdir():
            if path.name not in ("models", "__pycache__"):
                build_data["force_include"][str(path)] = f"tracegraph/{path.name}"
        build_data["extra_metadata"][str(top / "LICENSE")] = "LICENSE"
