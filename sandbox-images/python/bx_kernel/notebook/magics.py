"""Turns a notebook's `%` and `!` lines into Python, each on the line where it stood."""

import ast
import platform
import re

SHELL = "get_ipython()"
MAGIC = re.compile(r"(\s*)((?:[\w.]+\s*=\s*)?)(?:(%%?)([A-Za-z]\w*)|!(?!=))\s*(.*)")
QUESTION = re.compile(r"(\s*)(?:\?\??([\w.]+)|([\w.]+)\?\??)\s*")
PIP = re.compile(r"(?:\S*python[\d.]* -m |\{sys\.executable\} -m |uv )?(?:pip3?|conda|mamba)\b(.*)")
TIMER_OPTIONS = re.compile(r"^(?:-[nrp] ?\d+\s+|-[qoct]\s+)*")

WITHOUT_EFFECT = frozenset(
    {"matplotlib", "config", "load_ext", "reload_ext", "autoreload", "xmode", "precision", "pdb"}
)
TIMERS = frozenset({"time", "timeit"})
COMMANDS = frozenset({"ls", "pwd", "cd", "cat", "head", "tail", "wc", "mkdir", "echo"})
OWN_MAGICS = frozenset({"who", "whos", "reset"})

NO_SHELL = "There is no shell: use Python's pathlib, shutil or zipfile, and reach data through bx"
INSTEAD = {
    **dict.fromkeys(("bash", "sh", "script", "system", "sx", "run"), NO_SHELL),
    **dict.fromkeys(("env", "set_env"), "There are no environment variables to read or set"),
    **dict.fromkeys(("html", "markdown", "latex"), "Print the text, or write it to a file"),
    "sql": "Write duckdb.sql('select … from df').df()",
}


class UnknownMagic(Exception):
    pass


class Notebook:
    """A cell's lines. Only one that Python has refused is translated, so strings stay whole."""

    def __init__(self, lines: list[str]) -> None:
        self.lines = lines
        self._timed: set[int] = set()

    def translate(self, number: int) -> bool:
        line = self.lines[number - 1]
        if asked := QUESTION.fullmatch(line):
            self.lines[number - 1] = f"{asked[1]}help({asked[2] or asked[3]})"
        elif magic := MAGIC.fullmatch(line):
            indent, target, mark, name, rest = magic.groups()
            if mark == "%%":
                code = self._cell_magic(name, rest, number)
            elif name in TIMERS:
                self._timed.add(number)
                code = TIMER_OPTIONS.sub("", rest) or "None"
            else:
                code = line_magic(name, rest) if mark else command(rest, is_kept=bool(target))
            self.lines[number - 1] = indent + target + code
        return self.lines[number - 1] != line

    def parse(self, filename: str) -> ast.Module:
        source = "\n".join(self.lines)
        tree = ast.parse(source, filename)
        if self._timed or "await" in source:
            ast.fix_missing_locations(Rewriter(self._timed).visit(tree))
        return tree

    def _cell_magic(self, name: str, rest: str, number: int) -> str:
        if name in TIMERS:
            return f"{SHELL}.time_cell()"
        if name == "capture":
            target = "".join(f"{word} = " for word in rest.split() if word.isidentifier())
            return f"{target}{SHELL}.capture_cell()"
        if name not in ("writefile", "bash", "sh"):
            raise refusal(f"%%{name}")
        body = self.lines[number:]
        if name == "writefile":
            self.lines[number:] = [""] * len(body)
            text = "\n".join(body).removesuffix("\n") + "\n"
            return f"{SHELL}.write_file({rest!r}, {text!r})"
        self.lines[number:] = [
            command(line.strip()) if line.strip()[:1] not in "#" else "" for line in body
        ]
        return "pass"


def line_magic(name: str, rest: str) -> str:
    if name in WITHOUT_EFFECT:
        return "None"
    if name in OWN_MAGICS:
        return f"{SHELL}.{name}()"
    if name == "pwd":
        return f"{SHELL}.folder()"
    if name in COMMANDS or PIP.match(name):
        return command(f"{name} {rest}")
    raise refusal(f"%{name}")


def command(text: str, is_kept: bool = False) -> str:
    if pip := PIP.match(text):
        return f"{SHELL}.pip({pip[1]!r})"
    if re.fullmatch(r"python[\d.]* (-V|--version)", text):
        return f"print('Python {platform.python_version()}')"
    if text.partition(" ")[0] not in COMMANDS or re.search(r"[|<>;&`]|\$\(", text):
        raise UnknownMagic(NO_SHELL)
    # As in Jupyter, `{name}` and `$name` stand for the variable's value.
    parts = re.split(r"\{([A-Za-z_]\w*)\}|\$([a-z_]\w*)", text)
    terms = (f"str({part})" if n % 3 else repr(part) for n, part in enumerate(parts) if part)
    return f"{SHELL}.{'getoutput' if is_kept else 'system'}({' + '.join(terms)})"


def refusal(magic: str) -> UnknownMagic:
    advice = INSTEAD.get(magic.lstrip("%"), "Leave it out, and write plain Python")
    return UnknownMagic(f"{magic} is not available. {advice}")


class Rewriter(ast.NodeTransformer):
    def __init__(self, timed: set[int]) -> None:
        self._timed = set(timed)

    def visit(self, node: ast.AST) -> ast.AST:
        if isinstance(node, ast.Await):
            node.value = ast.copy_location(shell_call("awaitable", node.value), node)
        if not (isinstance(node, ast.stmt) and node.lineno in self._timed):
            return self.generic_visit(node)
        self._timed.remove(node.lineno)
        self.generic_visit(node)
        if isinstance(node, ast.Expr):
            node.value = shell_call("timed", shell_call("now"), node.value)
            return node
        return ast.copy_location(ast.With([ast.withitem(shell_call("timer"))], [node]), node)


def shell_call(method: str, *arguments: ast.expr) -> ast.Call:
    shell = ast.Call(ast.Name("get_ipython", ast.Load()), [], [])
    return ast.Call(ast.Attribute(shell, method, ast.Load()), list(arguments), [])
