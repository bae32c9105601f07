"""What the scanner refuses. It is early feedback for the model; the sandbox is the boundary."""

import ast
from collections.abc import Iterator
from dataclasses import dataclass

from bx_kernel.scan_imports import ImportRule

DYNAMIC_BUILTINS = frozenset({"eval", "exec", "compile", "__import__", "globals", "locals"})
ATTRIBUTE_FUNCTIONS = frozenset({"getattr", "setattr", "delattr", "attrgetter", "methodcaller"})

# The links of known chains from an ordinary object to the interpreter's insides. Everyday
# attributes such as __name__, __init__, __class__ and __dict__ are not among them.
REFLECTIVE = frozenset(
    {
        *("__base__", "__bases__", "__mro__", "__subclasses__"),
        *("__globals__", "__builtins__", "__import__", "__loader__", "__spec__"),
        *("__code__", "__closure__", "__func__", "__self__", "__getattribute__"),
        *("__reduce__", "__reduce_ex__"),
        *("f_back", "f_globals", "f_locals", "f_builtins"),
        *("gi_frame", "cr_frame", "ag_frame", "tb_frame"),
    }
)

SCOPES = (ast.FunctionDef, ast.AsyncFunctionDef, ast.Lambda)


@dataclass(frozen=True)
class Finding:
    line: int
    rule: str
    problem: str
    advice: str


def find_violations(tree: ast.Module, imports: set[str], allow: set[str]) -> list[Finding]:
    findings = [*dynamic_code(tree, DYNAMIC_BUILTINS - allow), *forbidden_imports(tree, imports)]
    for node in ast.walk(tree):
        findings += reflection(node, REFLECTIVE - allow)
    return sorted(dict.fromkeys(findings), key=lambda finding: finding.line)


def forbidden_imports(tree: ast.Module, allowed: set[str]) -> Iterator[Finding]:
    rule = ImportRule(allowed)
    scopes = [tree, *(node for node in ast.walk(tree) if isinstance(node, SCOPES))]
    bound = {name for scope in scopes for name in bound_names(scope)}
    for line, name in rule.refused(tree, bound):
        yield Finding(line, "imports", f"importing {name} is not allowed", rule.advice(name))


def dynamic_code(tree: ast.Module, forbidden: frozenset[str]) -> Iterator[Finding]:
    """A variable that merely shares a built-in's name, such as `locals`, is ordinary code."""
    pending: list[tuple[ast.AST, frozenset[str]]] = [(tree, forbidden - bound_names(tree))]
    while pending:
        node, names = pending.pop()
        if isinstance(node, SCOPES):
            names -= bound_names(node)
        if isinstance(node, ast.Name) and node.id in names:
            advice = "Write the code out directly, and keep values in a dict."
            yield Finding(node.lineno, "dynamic-code", f"{node.id} is not allowed", advice)
        children = (child for child in ast.iter_child_nodes(node) if not only_looks(node, child))
        pending += ((child, names) for child in children)


def only_looks(parent: ast.AST, child: ast.AST) -> bool:
    """As in `"df" in globals()`, `globals().get("df")` and `text.format(**locals())`."""
    match child:
        case ast.Call(ast.Name("globals" | "locals"), [], []):
            match parent:
                case ast.Compare(_, [ast.In() | ast.NotIn()]) | ast.keyword(None):
                    return True
                case ast.Attribute(_, "get" | "keys"):
                    return True
    return False


def bound_names(scope: ast.AST) -> set[str]:
    names: set[str] = set()
    pending = list(ast.iter_child_nodes(scope))
    while pending:
        node = pending.pop()
        if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef):
            names.add(node.name)
            continue
        if isinstance(node, ast.Lambda):
            continue
        if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
            names.add(node.id)
        elif isinstance(node, ast.arg):
            names.add(node.arg)
        elif isinstance(node, ast.alias):
            names.add(node.asname or node.name)
        pending += ast.iter_child_nodes(node)
    return names


def reflection(node: ast.AST, forbidden: frozenset[str]) -> Iterator[Finding]:
    if isinstance(node, ast.Attribute):
        reached = [node.attr]
    elif isinstance(node, ast.Name):
        reached = [node.id] if node.id in ("__builtins__", "__loader__", "__spec__") else []
    elif isinstance(node, ast.Subscript):
        reached = [text for text in constant_texts([node.slice]) if text.startswith("__")]
    elif isinstance(node, ast.Call) and called_name(node) in ATTRIBUTE_FUNCTIONS:
        reached = [part for text in constant_texts(node.args) for part in text.split(".")]
    else:
        return
    for name in reached:
        if name in forbidden:
            advice = "Use the object's ordinary attributes and methods."
            yield Finding(node.lineno, "reflection", f"{name} is not allowed", advice)


def called_name(call: ast.Call) -> str:
    if isinstance(call.func, ast.Attribute):
        return call.func.attr
    return call.func.id if isinstance(call.func, ast.Name) else ""


def constant_texts(nodes: list[ast.expr]) -> list[str]:
    return [n.value for n in nodes if isinstance(n, ast.Constant) and isinstance(n.value, str)]
