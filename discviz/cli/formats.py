from discviz.cli import _shared as shared


def command(as_json: shared.JsonOption = False) -> None:
    """List the formats that convert and parse can write."""
    from discviz.formats import FORMATS

    titles = {name: format.title for name, format in FORMATS.items()}
    shared.emit(as_json, titles, "\n".join(f"{name:<10} {title}" for name, title in titles.items()))
