"""Small edits to a right solution: mutmut's own operators, and the tensor-level ones that it lacks."""

from collections.abc import Iterator
from dataclasses import dataclass

import libcst as cst
import libcst.matchers as m
from libcst.metadata import ExpressionContext, ExpressionContextProvider, MetadataWrapper

# The one use of mutmut's internals. Its own walker would skip decorated functions and tuple defaults.
from mutmut.mutation.mutators import mutation_operators

_IN_PLACE = {cst.Multiply: "mul_", cst.Add: "add_", cst.Subtract: "sub_", cst.Divide: "div_"}
_SQRT = m.Call(m.Attribute(attr=m.Name("sqrt")), args=[])
_SUM = m.BinaryOperation(operator=m.Add() | m.Subtract())
_PRODUCT = m.BinaryOperation(operator=m.Multiply() | m.Divide())
_code = cst.Module([]).code_for_node


@dataclass(frozen=True)
class Edit:
    operator: str
    code: str


def edits(source: str) -> list[Edit]:
    """Each distinct program that one operator makes of `source`."""
    wrapper = MetadataWrapper(cst.parse_module(source))
    module, contexts = wrapper.module, wrapper.resolve(ExpressionContextProvider)
    functions = [cst.ensure_type(node, cst.FunctionDef) for node in m.findall(module, m.FunctionDef())]
    defaults = {
        each.name.value: each.default
        for function in functions
        for each in function.params.params
        if each.default
    }
    found: dict[str, str] = {}
    for function in functions:
        nodes = [*_walk(function.params), *_walk(function.body)]
        labels = {
            node.keyword if isinstance(node, cst.Arg) else node.attr
            for node in nodes
            if isinstance(node, cst.Arg | cst.Attribute)
        }
        local = {
            node.value
            for node in nodes
            if isinstance(node, cst.Name) and contexts.get(node) == ExpressionContext.STORE
        }
        for node in nodes:
            changes = [
                (name, new)
                for kind, name, operator in mutation_operators
                if isinstance(node, kind)
                for new in operator(node)
            ]
            if contexts.get(node) != ExpressionContext.STORE and node not in labels:
                changes += [
                    (name, cst.parse_expression(code)) for name, code in _tensor_edits(node, local, defaults)
                ]
            for name, new in changes:
                found.setdefault(cst.ensure_type(module.deep_replace(node, new), cst.Module).code, name)
    return [Edit(operator, code) for code, operator in found.items() if code != source]


def _walk(node: cst.CSTNode) -> Iterator[cst.CSTNode]:
    yield node
    for child in node.children:
        yield from _walk(child)


def _tensor_edits(
    node: cst.CSTNode, local: set[str], defaults: dict[str, cst.BaseExpression]
) -> Iterator[tuple[str, str]]:
    if isinstance(node, cst.Name) and node.value in local:
        name = node.value
        if name in defaults:
            yield "default", _code(defaults[name])
        elif name != "self":
            yield "detach", f"{name}.detach()"
            yield "squeeze", f"{name}.squeeze()"
            yield from (("cast", f"{name}.{cast}()") for cast in ("float", "double"))
        yield from (("swap", other) for other in sorted(local - {name}) if _like_named(name, other))
    elif isinstance(node, cst.Subscript):
        key = _code(node.slice[0]).strip("\"'")
        if key in defaults:
            yield "default", _code(defaults[key])
    elif isinstance(node, cst.Call) and isinstance(node.func, cst.Attribute):
        method = node.func.attr.value
        if m.matches(node, _SQRT):
            yield "drop_sqrt", _code(node.func.value)
        twin = method[:-1] if method.endswith("_") else f"{method}_"
        yield "in_place", _code(node.with_deep_changes(node.func, attr=cst.Name(twin)))
    elif isinstance(node, cst.BinaryOperation):
        yield from _term_edits(node)


def _like_named(name: str, other: str) -> bool:
    """Such as m and v, beta1 and beta2, or m and m_hat."""
    one_letter_apart = len(name) == len(other) and sum(a != b for a, b in zip(name, other, strict=True)) == 1
    return one_letter_apart or name.startswith(f"{other}_") or other.startswith(f"{name}_")


def _term_edits(node: cst.BinaryOperation) -> Iterator[tuple[str, str]]:
    left, sign, right = _code(node.left), _code(node.operator), _code(node.right)
    yield from (("drop_term", f"({side})") for side in (left, right))
    if method := _IN_PLACE.get(type(node.operator)):
        if isinstance(node.left, cst.Name):
            yield "in_place", f"{left}.{method}({right})"
        if isinstance(node.right, cst.Name) and method in ("mul_", "add_"):
            yield "in_place", f"{right}.{method}({left})"
    if m.matches(node, _SUM) and m.matches(node.left, _SQRT):  # into the root
        yield "move_term", f"({left.removesuffix('.sqrt()')}{sign}{right}).sqrt()"
    if (
        m.matches(node, _SUM)
        and isinstance(inner := node.left, cst.BinaryOperation)
        and m.matches(inner, _PRODUCT)
    ):
        yield "move_term", f"({_code(inner.left)}{_code(inner.operator)}({_code(inner.right)}{sign}{right}))"
    if m.matches(node, _PRODUCT):  # out of its brackets
        bare = [_code(side.with_changes(lpar=[], rpar=[])) for side in (node.left, node.right)]
        if m.matches(node.left, _SUM) or m.matches(node.right, _SUM):
            yield "move_term", f"({sign.join(bare)})"
