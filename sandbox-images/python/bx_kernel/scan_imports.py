"""The scanner's rule for modules. A list that names `os.path` but not `os` allows part of `os`."""

import ast
import importlib.util
import re
import sys
from collections.abc import Iterator

NO_NETWORK = "There is no network. Reach data through bx."
NO_PROCESSES = "There are no other programs. Use pathlib, shutil or zipfile, and threads for calls."
NO_ENVIRONMENT = "There are no environment variables, and bx adds credentials to calls itself."
INSTEAD = {
    r"requests|httpx|aiohttp|socket|ssl|http|urllib\w*|smtplib|ftplib|yfinance": NO_NETWORK,
    r"subprocess|multiprocessing|os\.(system|popen|fork|kill|exec|spawn|posix_)\w*": NO_PROCESSES,
    r"os\.\w*env\w*|dotenv|getpass": NO_ENVIRONMENT,
    r"importlib|pkg_resources|pkgutil|pip|sys\.modules": "`%pip list` names the libraries.",
    r"plotly|bokeh|altair|ipywidgets": "Draw with matplotlib or seaborn.",
    r"PyPDF2|pypdf|fitz|pymupdf|tabula|camelot": "Read a PDF with pdfplumber or bx.read_table.",
    r"reportlab|fpdf|weasyprint|pdfkit": "Write a PDF with matplotlib's PdfPages, or use docx.",
    r"bs4|html5lib": "Parse HTML with lxml.html or pd.read_html.",
    r"fuzzywuzzy|thefuzz|Levenshtein": "Use rapidfuzz.",
    r"xgboost|lightgbm|catboost|prophet|torch|tensorflow": "Use sklearn or statsmodels.",
    r"sqlalchemy|pandasql|pyspark|dask": "Query a frame with duckdb.sql('select … from df').",
    r"ace_tools\w*|caas_jupyter_tools": "Show a table with display(df).",
    r"google": "Uploads are in /mnt/data, and a file that the code writes goes to the user.",
}
# The scanner sees one cell, and an earlier one may have imported `os` under any name.
ONLY_IN_OS = re.compile(
    r"environb?|getenvb?|putenv|popen|forkpty|(exec|spawn)[lv]p?e?|posix_spawnp?"
)
IMPORT_ERRORS = re.compile(r"\b(ImportError|ModuleNotFoundError|Exception)\b")

Use = tuple[int, str]
"""A line, and the dotted name that it reaches for."""


class ImportRule:
    def __init__(self, allowed: set[str]) -> None:
        self._allowed = allowed
        parents = {name.rpartition(".")[0] for name in allowed} - {""}
        self._partial = {name for name in parents if not self._allows(name)}

    def refused(self, tree: ast.Module, bound: set[str]) -> Iterator[Use]:
        """`bound` has the names to which the cell gives a value of any kind."""
        uses = [*self._imports(tree), *self._members(tree, bound)]
        return (use for use in uses if not self._allows(use[1]))

    def advice(self, name: str) -> str:
        for pattern, advice in INSTEAD.items():
            if re.match(rf"({pattern})(\.|$)", name):
                return advice
        root = name.partition(".")[0]
        if root in self._partial:
            parts = (n.partition(".")[2] for n in self._allowed if n.startswith(f"{root}."))
            return f"Use these parts of {root} by name: {', '.join(sorted(parts))}."
        roots = {allowed.partition(".")[0] for allowed in self._allowed}
        libraries = ", ".join(sorted(roots - sys.stdlib_module_names))
        return f"Allowed imports: most of the standard library, and {libraries}."

    def _allows(self, name: str) -> bool:
        parts = name.split(".")
        return any(".".join(parts[: n + 1]) in self._allowed for n in range(len(parts)))

    def _imports(self, tree: ast.Module) -> Iterator[Use]:
        guarded = guarded_statements(tree)
        for node in ast.walk(tree):
            if isinstance(node, ast.Import):
                names = [alias.name for alias in node.names if alias.name not in self._partial]
            elif isinstance(node, ast.ImportFrom):
                parent = "." * node.level + (node.module or "")
                members = [f"{parent}.{alias.name}" for alias in node.names]
                names = members if parent in self._partial else [parent]
            else:
                continue
            yield from ((node.lineno, n) for n in names if node not in guarded or is_installed(n))

    def _members(self, tree: ast.Module, bound: set[str]) -> Iterator[Use]:
        imported = {
            alias.asname or root: root
            for node in ast.walk(tree)
            if isinstance(node, ast.Import)
            for alias in node.names
            if (root := alias.name if alias.asname else alias.name.partition(".")[0])
            in self._partial
        }
        reassigned = {n.id for n in ast.walk(tree) if isinstance(n, ast.Name) and is_stored(n)}
        reassigned |= {node.arg for node in ast.walk(tree) if isinstance(node, ast.arg)}
        accesses = {access[0]: access[1] for n in ast.walk(tree) if (access := member_access(n))}
        commands = {n.func for n in ast.walk(tree) if isinstance(n, ast.Call) and n.args}
        for node in ast.walk(tree):
            if isinstance(node, ast.Name) and node.id in imported and node.id not in reassigned:
                member = accesses.get(node)
                yield node.lineno, ".".join(filter(None, (imported[node.id], member)))
            elif access := member_access(node):
                owner, member = access
                # `os.path.os` is the module too.
                name = getattr(owner, "id", getattr(owner, "attr", ""))
                if name in bound and name not in imported and isinstance(owner, ast.Name):
                    continue
                module = imported.get(name, name)
                if module in self._partial and hasattr(sys.modules.get(module), member):
                    yield owner.lineno, f"{module}.{member}"
                elif ONLY_IN_OS.fullmatch(member) or (member == "system" and node in commands):
                    yield from [(owner.lineno, f"os.{member}")] * isinstance(owner, ast.Name)


def is_stored(name: ast.Name) -> bool:
    return isinstance(name.ctx, ast.Store)


def member_access(node: ast.AST) -> tuple[ast.expr, str] | None:
    match node:
        case ast.Attribute(owner, member):
            return owner, member
        case ast.Call(ast.Name("getattr" | "hasattr"), [owner, ast.Constant(str(member)), *_]):
            return owner, member
    return None


def guarded_statements(tree: ast.Module) -> set[ast.stmt]:
    """Code that has a fallback for a missing library may find out that it is missing."""
    return {
        statement
        for node in ast.walk(tree)
        if isinstance(node, ast.Try)
        and any(not h.type or IMPORT_ERRORS.search(ast.unparse(h.type)) for h in node.handlers)
        for statement in node.body
    }


def is_installed(name: str) -> bool:
    root = name.partition(".")[0]
    return not root or root in sys.modules or importlib.util.find_spec(root) is not None
