"""Answers `pip`, which can install nothing, with what is there."""

import re

SHIPPED = (
    *("pandas", "numpy", "scipy", "polars", "pyarrow", "duckdb", "scikit-learn", "statsmodels"),
    *("matplotlib", "seaborn", "pillow", "openpyxl", "xlsxwriter", "python-docx", "python-pptx"),
    *("pdfplumber", "lxml", "jinja2", "rapidfuzz", "chardet", "tabulate", "tqdm", "pytz"),
)
ADDED_FOLDER = "/opt/libraries"
IMPORT_NAMES = {"sklearn": "scikit-learn", "docx": "python-docx", "pptx": "python-pptx"}
OPTION_WITH_VALUE = re.compile(r"\s(-[cif]|--(extra-)?index-url|--trusted-host|--channel)\s+\S+")


def answer(arguments: str) -> str:
    request = re.split(r"[|#;]|&&|\s[12&]?>", OPTION_WITH_VALUE.sub("", arguments))[0]
    action, *wanted = re.findall(r"""(?:^|\s)["']?([A-Za-z][\w.-]*)""", request) or ["list"]
    if action not in ("install", "show") or not wanted:
        return libraries()
    versions = {name: version_of(name) for name in wanted}
    lines = [f"Already here: {name} {version}." for name, version in versions.items() if version]
    if missing := [name for name, version in versions.items() if not version]:
        lines.append(f"Not here, and nothing can be installed: {', '.join(missing)}. {libraries()}")
    return "\n".join(lines)


def libraries() -> str:
    from importlib import metadata

    added = sorted(library.name for library in metadata.distributions(path=[ADDED_FOLDER]))
    names = (f"{name} {version}" for name in (*SHIPPED, *added) if (version := version_of(name)))
    return f"The libraries are {', '.join(names)}."


def version_of(name: str) -> str | None:
    from importlib import metadata

    try:
        return metadata.version(IMPORT_NAMES.get(name, name))
    except metadata.PackageNotFoundError:
        return None
