"""What a project file says of itself, which is enough to find it again and to choose a layer."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

from discviz.project.fingerprints import Fingerprint

# Keys in a project's memory.
PERSON = "person"
"""The user's name."""
HANDOUT = "handout"
"""In a project that was handed out: whose it is, and whether it is blind."""
STAMPS = "stamps"
"""For each path that layers follow: the stamp of its files when they were last read."""
SUMMARY = "summary"


class Summary(NamedTuple):
    """Stored in the project's memory. The fingerprint and the format are the first layer's."""

    source: Path | None
    layers: list[str]
    edited: str
    gold: str
    """The layer that is being curated, if one is."""
    fingerprint: Fingerprint
    format: str
    has_work: bool

    @property
    def main(self) -> str:
        """The layer that commands read: gold if there is one, and else the edited one."""
        return self.gold if self.gold in self.layers else self.edited

    def as_data(self) -> dict[str, Any]:
        return self._asdict() | {"source": self.source and str(self.source.absolute())}

    @classmethod
    def from_data(cls, data: Mapping[str, Any]) -> "Summary":
        if data["edited"] not in data["layers"]:
            raise ValueError("the edited layer is missing")
        fingerprint = [(int(key), int(length)) for key, length in data["fingerprint"]]
        source = data["source"] and Path(data["source"])
        return cls(**{**data, "source": source, "fingerprint": fingerprint})
