"""Systems by name: the two that are shipped, and those that the user saves in `presets.json`."""

import json
import shutil
from dataclasses import replace
from hashlib import blake2s
from pathlib import Path
from typing import Any

from discviz.base.errors import DiscvizError, logged
from discviz.base.files import naming, read_text, write_text
from discviz.base.paths import data_dir
from discviz.decoding.presets import SHIPPED_PRESETS, for_decoder
from discviz.decoding.settings import Settings
from discviz.structure.distribution import Distribution
from discviz.systems.system import System


def load_preset(
    name: str,
    distribution: Distribution | None = None,
    decoder: str | None = None,
    scorer: System | None = None,
) -> System:
    """The named system, for another distribution or decoder if one is given.

    A preset that names no model takes the scorer of `scorer`, or else the default model.
    """
    if name.lower() in SHIPPED_PRESETS:
        system = System.shipped(name.lower(), distribution or "head", decoder)
        return system.with_scorer_of(scorer or system)
    saved = _saved()
    if name not in saved:
        names = ", ".join((*SHIPPED_PRESETS, *saved))
        raise DiscvizError(f"no preset is called {name!r}; there are {names}")
    try:
        system = System.from_data(saved[name])
    except DiscvizError as error:
        raise DiscvizError(f"{_file()}: preset {name!r}: {error}") from error
    return replace(
        system if "model" in saved[name] else system.with_scorer_of(scorer or system),
        settings=for_decoder(system.settings, decoder),
        distribution=distribution or system.distribution,
        preset=name,
    )


def preset_names() -> list[str]:
    """The shipped names, then the user's. A damaged file is reported on loading or saving."""
    with logged(DiscvizError):
        return [*SHIPPED_PRESETS, *sorted(_saved(), key=str.casefold)]
    return [*SHIPPED_PRESETS]


def save_preset(name: str, system: System) -> None:
    """Save over any preset of this name. A project's layer or learned model is left out of it."""
    if not name.strip() or not name.isprintable():
        raise DiscvizError("a preset needs a name, on one line")
    if name.strip().lower() in SHIPPED_PRESETS:
        raise DiscvizError(f"{name!r} is a shipped preset; choose another name")
    keys = ["settings", "distribution", "tuned_on"]
    if not (system.layer or system.learned):
        keys.append("model")
    data = system.as_data()
    _write({**_saved(), name: {key: data[key] for key in keys}})


def delete_preset(name: str) -> None:
    saved = _saved()
    if name not in saved:
        raise DiscvizError(f"no saved preset is called {name!r}")
    del saved[name]
    _write(saved)


def _file() -> Path:
    return data_dir() / "presets.json"


def _saved() -> dict[str, Any]:
    path = _file()
    with naming(path):
        if not path.exists():
            return {}
    try:
        saved = json.loads(read_text(path))
    except (ValueError, RecursionError) as error:
        raise DiscvizError(f"{path}: not JSON: {error}") from error
    if not isinstance(saved, dict):
        raise DiscvizError(f"{path}: not a JSON object of presets by name")
    return {name: _upgraded(entry) for name, entry in saved.items()}


def _upgraded(entry: Any) -> Any:
    """Release 0.1.0 saved the settings alone, and what they were tuned on in the folder `tuned`."""
    if not isinstance(entry, dict) or "settings" in entry:
        return entry
    seen = ""
    with logged(DiscvizError):
        name = blake2s(Settings.from_data(entry).describe().encode(), digest_size=8).hexdigest()
        seen = " ".join(read_text(data_dir() / "tuned" / f"{name}.txt").split())
    return {"settings": entry, "tuned_on": {"digests": seen}}


def _write(saved: dict[str, Any]) -> None:
    write_text(_file(), json.dumps(saved, indent=2, ensure_ascii=False) + "\n")
    shutil.rmtree(data_dir() / "tuned", ignore_errors=True)
