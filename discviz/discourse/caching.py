"""Support for frozen values that cache what they derive."""

from typing import Any, ClassVar


class Caching:
    """Makes a dataclass pickle only its fields, since another thread may be filling its caches."""

    __dataclass_fields__: ClassVar[dict[str, Any]]

    def __getstate__(self) -> dict[str, object]:
        state = vars(self)
        return {name: state[name] for name in self.__dataclass_fields__ if name in state}
