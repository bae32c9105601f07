"""Rewrites a cell so that the formulas in its source are told apart from data when it runs."""

import ast
import builtins
import re

from bx import _formulas

MODULE = "__bx_formulas__"
# A saved script's first line sets this to literals, which are its caller's data.
SCRIPT_ARGUMENTS = "bx_args"
QUOTED_EQUALS = re.compile(r"""["']\{*=""")
# Neither an operator nor a rule of equals signs.
OPENING = re.compile(r"\{*=\s*[^=\s]")
# A literal in a table may be data that the model copied from a system. It counts as a formula only
# if it works on the table's records, which lie below row 1, and reaches nothing outside.
ON_RECORDS = re.compile(r"\b[A-Z]{1,3}\$?(?:[2-9]|[1-9]\d+)\b|\[@")
ON_HEADER = re.compile(r"\b[A-Z]{1,3}1\b")
REACHES_OUT = re.compile(r"\||//|\\\\|(?:HYPERLINK|WEBSERVICE|IMPORT\w+|IMAGE|DDE)\s*\(", re.I)


def install() -> None:
    vars(builtins)[MODULE] = _formulas


def mark(tree: ast.Module, code: str) -> None:
    if QUOTED_EQUALS.search(code):
        ast.fix_missing_locations(Marker().visit(tree))


class Marker(ast.NodeTransformer):
    def __init__(self) -> None:
        self._is_placing = False
        self._is_comparing = False

    def visit_Constant(self, node: ast.Constant) -> ast.expr:
        text = node.value
        if not (isinstance(text, str) and OPENING.match(text)):
            return node
        is_for_table = self._is_placing or (ON_RECORDS.search(text) and not ON_HEADER.search(text))
        is_awaited = is_for_table and not (self._is_comparing or REACHES_OUT.search(text))
        return call("built" if is_awaited else "Formula", node)

    def visit_Compare(self, node: ast.Compare) -> ast.AST:
        """Code that looks for a text does not mean it as a formula."""
        before, self._is_comparing = self._is_comparing, True
        self.generic_visit(node)
        self._is_comparing = before
        return node

    def visit_Assign(self, node: ast.Assign) -> ast.AST:
        """`df.loc["Total"] = "=SUM(B2:B9)"` places a formula, whatever it refers to."""
        target = node.targets[0]
        if isinstance(target, ast.Name) and target.id == SCRIPT_ARGUMENTS:
            return node
        self._is_placing = isinstance(target, ast.Subscript)
        self.generic_visit(node)
        self._is_placing = False
        return node

    def visit_BinOp(self, node: ast.BinOp) -> ast.expr:
        opens_formula = is_formula_sum(node)
        self.generic_visit(node)
        match node:
            case ast.BinOp(ast.Constant("="), ast.Add()):
                node.left = call("Formula", node.left)
        return call("built_column", node) if opens_formula else node

    def visit_JoinedStr(self, node: ast.JoinedStr) -> ast.expr:
        match node.values:
            case [ast.Constant(str(start)), *_] if start == "=" or OPENING.match(start):
                return call("built", node)
            case [ast.FormattedValue(ast.Name(name)), *_]:
                return call("continued", ast.Name(name, ast.Load()), node)
        return node

    def visit_Call(self, node: ast.Call) -> ast.expr:
        match node:
            case ast.Call(
                ast.Attribute(ast.Constant(), "join"), [ast.List([ast.Constant(str(start)), *_])]
            ) if _formulas.looks_like_one(start):
                return call("built", node)
        self.generic_visit(node)
        return node

    def visit_match_case(self, node: ast.match_case) -> ast.AST:
        """A pattern cannot hold a call."""
        node.body = [self.visit(statement) for statement in node.body]
        return node


def is_formula_sum(node: ast.expr) -> bool:
    match node:
        case ast.BinOp(
            ast.Constant(str(start)) | ast.JoinedStr([ast.Constant(str(start)), *_]), ast.Add()
        ):
            return start == "=" or bool(OPENING.match(start))
        case ast.BinOp(left, ast.Add()):
            return is_formula_sum(left)
    return False


def call(function: str, *arguments: ast.expr) -> ast.expr:
    target = ast.Attribute(ast.Name(MODULE, ast.Load()), function, ast.Load())
    return ast.copy_location(ast.Call(target, list(arguments), []), arguments[-1])
