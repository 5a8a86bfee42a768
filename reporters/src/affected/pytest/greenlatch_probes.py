"""Compiles a module so that each of its functions notes that it runs."""

from __future__ import annotations

import ast
import gc
import marshal
import os
import re
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from importlib.util import cache_from_source, source_hash
from io import FileIO
from types import CodeType
from typing import Any, NamedTuple, Union

SEEN, ENTER, LEAVE = "__greenlatch__", "__greenlatch_enter__", "__greenlatch_leave__"
Function = Union[ast.FunctionDef, ast.AsyncFunctionDef]
FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)
# Such code is compiled or examined by its bytecode, so it is left as it is.
READS_BYTECODE = re.compile(rb"numba|torch\.(compile|jit)|co_code|co_names|co_consts")
MEMO = re.compile("cache|memo(?!ry)|lazy|once|singleton|reify", re.IGNORECASE)
LITERALS = (ast.Dict, ast.List, ast.Set, ast.DictComp, ast.ListComp, ast.SetComp)
MAKES_NEW = {"set", "list", "dict", "sorted"}
FILLS = {"setdefault", "append", "add", "update", "extend", "insert", "set", "put"}
# What a function's text must hold to be worth a walk of its tree.
MAY_STORE = re.compile(
    rb"global |nonlocal |setattr|(\]|\.\w+)\s*(:[^=\n]+|[|+])?=[^=]|\.(%s)\("
    % "|".join(FILLS).encode()
)


with open(__file__, "rb") as own_source:
    VERSION = source_hash(own_source.read())

compilations: dict[bytes, bytes] = {}


class Rewriter(NamedTuple):
    """What pytest does to a module's assertions."""

    version: str
    apply: Callable[[ast.Module], None]


def cached(
    file: str, path: str, source: bytes, rewriter: Rewriter | None = None
) -> tuple[CodeType, list[str]] | None:
    """As `compiled`. Each text is compiled once, and kept beside Python's own bytecode."""
    places = ascii((file, path, sys.flags.optimize, rewriter and rewriter.version))
    key = source_hash(VERSION + places.encode() + source)
    if key not in compilations:
        stored = cache_from_source(file, optimization="greenlatch")
        compilations[key] = restored(stored, key)
        if not compilations[key]:
            with no_collection():
                code = compiled(file, path, source, rewriter)
            compilations[key] = marshal.dumps(code)
            store(stored, key, compilations[key])
    found: tuple[CodeType, list[str]] | None = marshal.loads(compilations[key])
    return found


@contextmanager
def no_collection() -> Iterator[None]:
    """A syntax tree is many objects and no cycle, so looking for garbage meanwhile is wasted."""
    was_on = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_on:
            gc.enable()


def restored(file: str, key: bytes) -> bytes:
    with suppress(OSError), FileIO(file) as stored:
        content = stored.readall()
        code = content[len(key) :]
        if content.startswith(source_hash(key + code)):
            return code
    return b""


def store(file: str, key: bytes, code: bytes) -> None:
    """The sum shows a file that is another text's, or that was written only in part."""
    if not sys.dont_write_bytecode:
        with suppress(OSError):
            os.makedirs(os.path.dirname(file), exist_ok=True)
            with FileIO(file, "w") as stored:
                stored.write(source_hash(key + code) + code)


def compiled(
    file: str, path: str, source: bytes, rewriter: Rewriter | None
) -> tuple[CodeType, list[str]] | None:
    """The code, and the functions whose result can be had without their running again."""
    if READS_BYTECODE.search(source):
        return None
    if b"def" not in source and not rewriter:
        return compile(source, file, "exec", dont_inherit=True), []
    tree, lines, hidden = ast.parse(source, file), source.splitlines(), []
    classes = (one for one in tree.body if isinstance(one, ast.ClassDef))
    of_classes = {name for one in classes for name in collections_in(one.body)}
    for function in list(functions(tree)):
        place, keeper = f"{function.lineno} {path}", None
        if is_cached(function):
            keeper = Keeping()
            hidden.append(f"kept {place}")
        elif MAY_STORE.search(
            b"\n".join(lines[function.lineno - 1 : function.end_lineno])
        ):
            keeper = keeping(function, of_classes)
        add_probe(function, place, keeper)
    if rewriter:
        rewriter.apply(tree)
    return compile(tree, file, "exec", dont_inherit=True), hidden


def functions(node: Any) -> Iterator[Function]:
    """The outer ones first. Only statements hold them, so no expression is entered."""
    for field in ("body", "orelse", "finalbody", "handlers", "cases"):
        for child in getattr(node, field, ()):
            if isinstance(child, FUNCTIONS):
                yield child
            yield from functions(child)


def is_cached(function: Function) -> bool:
    is_of_module = function.name == "__getattr__" and function.col_offset == 0
    parts = (part for one in function.decorator_list for part in ast.walk(one))
    # A decorator's strings are routes and help texts.
    names = (getattr(one, it, None) for one in parts for it in ("id", "attr", "arg"))
    return is_of_module or any(map(MEMO.search, filter(None, names)))


def is_new(value: ast.expr) -> bool:
    callee = value.func if isinstance(value, ast.Call) else None
    return isinstance(value, LITERALS) or getattr(callee, "id", "") in MAKES_NEW


def stored_in(node: ast.AST) -> ast.expr | None:
    """The attribute, item or collection that the node fills."""
    if isinstance(node, (ast.Attribute, ast.Subscript)):
        return node if isinstance(node.ctx, ast.Store) else None
    if isinstance(node, ast.Call) and isinstance(node.func, ast.Attribute):
        return node.func.value if node.func.attr in FILLS else None
    if isinstance(node, ast.Call) and getattr(node.func, "id", "") == "setattr":
        return node.args[0] if node.args else None
    return None


def chain(target: ast.expr) -> tuple[str, set[str]]:
    """For `a.b[0].c`, the name `a` and the attributes `b` and `c`."""
    attributes = set()
    while isinstance(target, (ast.Attribute, ast.Subscript)):
        if isinstance(target, ast.Attribute):
            attributes.add(target.attr)
        target = target.value
    return getattr(target, "id", ""), attributes


def mentioned(node: ast.AST) -> Iterator[str]:
    """The names, attributes and keys in an expression."""
    for part in ast.walk(node):
        if isinstance(part, ast.Name):
            yield part.id
        elif isinstance(part, ast.Attribute):
            yield part.attr
        elif isinstance(part, ast.Constant) and isinstance(part.value, str):
            yield part.value


class Store(NamedTuple):
    """A place that a function fills: `a.b[0].c` has the name `a` and the parts `b` and `c`."""

    name: str
    parts: set[str]
    line: int


def stores(function: Function) -> list[Store]:
    """The places that it both asks about and fills: later calls may skip the code between."""
    asked: set[str] = set()
    outer: set[str] = set()
    fresh = {function.args.kwarg.arg} if function.args.kwarg else set()
    restoring: list[ast.stmt] = []
    found, copies, bindings = [], [], []
    for node in ast.walk(function):
        if isinstance(node, (ast.Global, ast.Nonlocal)):
            outer.update(node.names)
        elif isinstance(node, (ast.If, ast.IfExp, ast.While)):
            asked.update(mentioned(node.test))
        elif isinstance(node, ast.BoolOp):
            asked.update(mentioned(node.values[0]))
        elif isinstance(node, (ast.Try, ast.With)):
            is_attempt = isinstance(node, ast.With) or node.handlers
            if is_attempt and isinstance(node.body[0], (ast.Return, ast.Assign)):
                asked.update(mentioned(node.body[0].value or node.body[0]))
            restoring += getattr(node, "finalbody", [])
        elif isinstance(node, ast.ExceptHandler):
            fresh.add(node.name or "")
        elif isinstance(node, ast.Assign) and isinstance(node.targets[0], ast.Name):
            copies.append((node.targets[0].id, node.value))
        elif isinstance(node, ast.AnnAssign) and isinstance(node.target, ast.Name):
            copies += [(node.target.id, node.value)] if node.value else []
        elif isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
            bindings.append(Store(node.id, set(), node.lineno))
        elif target := stored_in(node):
            name, attributes = chain(target)
            is_by_name = getattr(getattr(node, "func", None), "id", "") == "setattr"
            parts = set(mentioned(node)) if is_by_name else attributes
            found.append(Store(name, parts, target.lineno))
    for value in [value for name, value in copies if name in asked]:
        asked.update(mentioned(value))
    shared = outer | {name for name, value in copies if not is_new(value)}
    fresh = (fresh | {name for name, _ in copies}) - shared - {""}
    return [
        one
        for one in found + [one for one in bindings if one.name in outer]
        if (one.parts or {one.name}) & asked
        and one.name not in fresh
        and not any(holds_line(statement, one.line) for statement in restoring)
    ]


def holds_line(statement: ast.stmt, line: int) -> bool:
    return statement.lineno <= line <= (statement.end_lineno or line)


class Keeping(NamedTuple):
    """How a function may keep its result."""

    # The parameter whose object has it; nothing for any other place.
    holder: str = ""
    # The statements that begin after this line run in every call.
    last_line: float = float("inf")


def keeping(function: Function, of_classes: set[str]) -> Keeping | None:
    spec, found = function.args, stores(function)
    if not found:
        return None
    parameters = {one.arg for one in (*spec.posonlyargs, *spec.args, *spec.kwonlyargs)}
    names, last = {one.name for one in found}, max(one.line for one in found)
    parts = {part for one in found for part in one.parts}
    is_common = parts & of_classes or any(map(MEMO.search, parts))
    is_held = len(names) == 1 and names <= parameters and not is_common
    holder = names.pop() if is_held else ""
    returns = (one for one in ast.walk(function) if isinstance(one, ast.Return))
    returns_early = any(one.lineno < last for one in returns)
    return Keeping(holder) if returns_early else Keeping(holder, last)


def collections_in(body: list[ast.stmt]) -> set[str]:
    """The names to which these statements give something that may be filled later."""
    return {
        name
        for one in body
        if isinstance(one, (ast.Assign, ast.AnnAssign))
        and not isinstance(one.value, (ast.Constant, type(None)))
        for target in (one.targets if isinstance(one, ast.Assign) else [one.target])
        for name in mentioned(target)
    }


def keeps_any(module: ast.Module) -> bool:
    """Whether a function may keep a result for later calls."""
    return any(is_cached(one) or stores(one) for one in functions(module))


def add_probe(function: Function, place: str, keeper: Keeping | None) -> None:
    """The added statements lie on a line that runs anyway, so that coverage stays as it is."""
    start = int(ast.get_docstring(function, clean=False) is not None)
    body = function.body[start:]
    running = [one for one in body if not isinstance(one, (ast.Global, ast.Nonlocal))]
    line = running[0].lineno if running else function.lineno
    at: Any = {"lineno": line, "end_lineno": line, "col_offset": 0, "end_col_offset": 0}
    nowhere: Any = dict.fromkeys(at, -1)

    def guarded(statements: list[ast.stmt], at: Any) -> ast.stmt:
        """A function may be pickled into another process, or run as Python shuts down."""
        fault = ast.Name("NameError", ast.Load(), **at)
        handler = ast.ExceptHandler(fault, None, [ast.Pass(**at)], **at)
        return ast.Try(statements, [handler], [], [], **at)

    def call(callee: str, names: list[str], at: Any) -> ast.stmt:
        ours, *more = (ast.Name(name, ast.Load(), **at) for name in (callee, *names))
        span = ast.Constant(f"kept {place}", **at)
        return ast.Expr(ast.Call(ours, [span, *more], [], **at), **at)

    seen, key = ast.Name(SEEN, ast.Load(), **at), ast.Constant(f"call {place}", **at)
    item = ast.Subscript(seen, key, ast.Store(), **at)
    note = ast.Assign([item], ast.Constant(None, **at), **at)
    if keeper is None or not body:
        function.body.insert(start, guarded([note], at))
        return
    entering = guarded(
        [call(ENTER, [keeper.holder] if keeper.holder else [], at), note], at
    )
    leaving = guarded([call(LEAVE, [], nowhere)], nowhere)
    making = [one for one in body if one.lineno <= keeper.last_line] or body
    span = ast.Try(making, [], [], [leaving], **at)
    function.body[start : start + len(making)] = [entering, span]
