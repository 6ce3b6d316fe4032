"""Downloading the public corpora. Nothing here touches the network until `fetch` is called."""

import hashlib
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from discviz.base.errors import DiscvizError
from discviz.base.files import atomic, naming
from discviz.base.limits import MAX_UNPACKED_BYTES
from discviz.base.paths import cache_dir
from discviz.base.progress import Progress, silent
from discviz.formats.disk import files_at

_TIMEOUT_SECONDS = 30


class PublicCorpus(NamedTuple):
    """A public corpus, and where to download it."""

    title: str
    licence: str
    credit: str
    """The corpus's makers, and their paper on it."""
    address: str
    """The folder on the web that holds the files."""
    files: Mapping[str, str | None]
    """Each file's SHA-256, where one is known."""


_GITHUB = "https://raw.githubusercontent.com"
_IRIT = "https://www.irit.fr/STAC"
_STAC = (
    "CC BY-NC-SA 4.0",
    "Asher, Hunter, Morey, Benamara and Afantenos (LREC 2016), "
    "“Discourse Structure and Dialogue Acts in Multiparty Dialogue: the STAC Corpus”",
)

SOURCES: dict[str, PublicCorpus] = {
    "stac": PublicCorpus(
        "Settlers (STAC), 15 games with CDUs, in Glozz (a third party's copy)",
        *_STAC,
        f"{_GITHUB}/grozovskaya/DialogueDiscourseParsing_from_Amillert_updated"
        "/ed4ba417791da24212b64b945e317a30048fab9a",
        {"data.zip": "ddbaf4a9373526b7a6cc27049fc028c9f4be2626e22ffb91dff5b6ae5d1f1403"},
    ),
    "stac-full": PublicCorpus(
        "Settlers (STAC), all games with CDUs, in Glozz",
        *_STAC,
        _IRIT,
        {"stac-linguistic-2018-05-04.zip": None},
    ),
    "stac-json": PublicCorpus(
        "Settlers (STAC), all games with CDUs, in STAC JSON",
        *_STAC,
        _IRIT,
        {"stac_jsons.zip": None},
    ),
    "stac-flat": PublicCorpus(
        "Settlers (STAC), the training and test splits without CDUs, in flat JSON",
        _STAC[0],
        f"{_STAC[1]}; flat form by Shi and Huang (AAAI 2019), "
        "“A Deep Sequential Model for Discourse Parsing on Multi-Party Dialogues”",
        f"{_GITHUB}/seq-to-mind/DDP_parsing/f928d3390cf40e09eaa59445be231ecd928243fb/data/stac_data",
        {
            "train_data.json": "c6471d167207695a2bfdb4b29dc8b135dc79773089a2b1ac07f096eba82119d2",
            "test_data.json": "fdeb8d8eae6564af7d1341b125502c389db9a3cc501ee80ae7f34f95463328c2",
        },
    ),
    "molweni": PublicCorpus(
        "Molweni (Ubuntu chat), the development and test splits",
        "Apache-2.0",
        "Li et al. (COLING 2020), “Molweni: A Challenge Multiparty Dialogues-based "
        "Machine Reading Comprehension Dataset with Discourse Structure”",
        f"{_GITHUB}/HIT-SCIR/Molweni/2eb681d7e610ee3fda4ab3b4cc364554bd17ee67/DP",
        {
            "dev.json": "472b23659fe390cf8bfd129902154b5e789cb95138a80f70e23f43dce838bbbb",
            "test.json": "8657ca02410f33a5fd8cd1423d86aeef774daa45642c37050b8bd456d76039a6",
        },
    ),
    "minecraft": PublicCorpus(
        "Minecraft Structured Dialogue Corpus",
        "CC0",
        "Thompson, Hunter and Asher (LREC-COLING 2024), "
        "“Discourse Structure for the Minecraft Corpus”",
        f"{_GITHUB}/linagora-labs/MinecraftStucturedDialogueCorpus"
        "/8a02832add319006fbed72284ebc4930b28adfe4/data",
        {
            "TRAIN_307_bert.json": (
                "48d8a9d79519006d781670f40e2267d691ec188d1e8698f68ba6c06d433e638a"
            ),
            "VAL_100_bert.json": (
                "8d4a936d31220d85c20db68f019eeb580aa0adf9b811c141e4132a20ffb8dec5"
            ),
            "TEST_133_bert.json": (
                "d37d37ca44f4effc6a6527c49ee56e61efdc0a8fd16a8755e7daff2c8d2f303e"
            ),
        },
    ),
    "annodis": PublicCorpus(
        "ANNODIS (French monologue), in DISRPT",
        "CC BY-NC-SA 3.0",
        "Afantenos et al. (LREC 2012), “An empirical resource for discovering cognitive "
        "principles of discourse organization: the ANNODIS corpus”; conversion by DISRPT",
        f"{_GITHUB}/disrpt/latest/4b108292bfdaa55e7833c7b7f85c6fb320b18b1b/data/fra.sdrt.annodis",
        {
            f"fra.sdrt.annodis_{name}": checksum
            for name, checksum in {
                "train.rels": "be4d1605380e760d2d1d9daaa6d6901f2bc71185c48db0294023dc608e907662",
                "train.conllu": "5738da2bf7d7c360d1c52f9d8e311b34953b4be1682fc1c835f0136067cdd001",
                "dev.rels": "205536731865128783d2de3f0101e462287a03acc8057ae63d8f61d5149a9a21",
                "dev.conllu": "75a90f3a90d87902f1b169b8b18149cbe418d8357538cad4d443469f9aa17c93",
                "test.rels": "986983b99ccc9d4321ee144d2b07b2066e628f434154c86e466548422d12a364",
                "test.conllu": "25cae475d6cc438df15581f54202b4b08c0ec53ed1af26f34a34cbdbc8bfed38",
            }.items()
        },
    ),
}


def source_named(name: str) -> PublicCorpus:
    if name.lower() not in SOURCES:
        raise DiscvizError(f"no corpus {name!r}; choose from {', '.join(SOURCES)}")
    return SOURCES[name.lower()]


def download_folder(name: str) -> Path:
    return cache_dir() / "corpora" / name.lower()


def fetch(name: str, progress: Progress = silent) -> Path:
    """Download what the cache lacks, and give the path to open. `progress` counts bytes."""
    source = source_named(name)
    folder = download_folder(name)
    for file, checksum in source.files.items():
        path = folder / file
        with naming(path):
            cached = path.is_file() and _is_intact(path, checksum)
        if not cached:
            with atomic(path) as scratch:
                address = f"{source.address}/{file}"
                _download(address, scratch, progress)
                if not _is_intact(scratch, checksum):
                    cause = "its checksum is wrong" if checksum else "it is not a whole zip"
                    raise DiscvizError(f"{address}: the download is damaged: {cause}")
    return folder if len(source.files) > 1 else folder / next(iter(source.files))


def _is_intact(path: Path, checksum: str | None) -> bool:
    """Whether a file has this checksum, or without one is a zip whose members can be read."""
    if checksum is None:
        try:
            with files_at(path) as files:
                for member in files.with_suffix(".aa", ".json"):
                    files.read(member)
        except DiscvizError:
            return False
        return True
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest() == checksum


def _download(address: str, path: Path, progress: Progress) -> None:
    # Imported here, since every opening of a corpus imports this module.
    import ssl
    from http.client import HTTPException
    from urllib.request import urlopen

    import certifi

    # Added to the system's certificates, which python.org's builds for macOS cannot see.
    context = ssl.create_default_context()
    context.load_verify_locations(certifi.where())
    progress(0, 0)
    with path.open("wb") as file:
        try:
            with urlopen(address, timeout=_TIMEOUT_SECONDS, context=context) as response:
                total = response.length or 0
                while chunk := response.read1(1 << 16):
                    file.write(chunk)
                    if max(total, file.tell()) > MAX_UNPACKED_BYTES:
                        raise DiscvizError(f"{address}: larger than any corpus")
                    progress(file.tell(), total)
        except (OSError, HTTPException) as error:
            raise DiscvizError(f"{address}: could not be downloaded: {error}") from error
        if file.tell() < total:
            raise DiscvizError(f"{address}: the download was cut short; try again")
