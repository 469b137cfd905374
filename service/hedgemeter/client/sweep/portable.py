"""A rule that carries its own source, so that its pickle loads where Hedgemeter is not installed.

Source, unlike the bytecode that cloudpickle would copy, also runs on other versions of Python.
A pickle can only call what is installed, so it calls `eval` to run that source. This module is
saved in it too, and so imports only the standard library.
"""

import builtins
import inspect
import re
import sys
from collections.abc import Callable
from types import ModuleType
from typing import Any

OWN_IMPORT = re.compile(r"^from (hedgemeter\S*) import", re.MULTILINE)
UNPICKLING = "exec(state['source'], scope := {}) or scope['PortableRule'](state)"


class PortableRule:
    """A function of rows: it scores them, and passes the scores to one method of a rule."""

    def __init__(self, state: dict[str, Any], rule: Any = None) -> None:
        self._state = state
        self._rule = rule or _load(state["home"], state["modules"]).Rule.from_dict(state["rule"])

    @classmethod
    def of(cls, rule: Any, method: str, score: Callable[[Any], Any], **layout: Any) -> Any:
        home = type(rule).__module__
        code = {"source": _source(__name__), "home": home, "modules": _with_imports(home, {})}
        call = {"rule": rule.to_dict(), "method": method, "score": score, "layout": layout}
        return cls(code | call, rule)

    def __call__(self, rows: Any) -> Any:
        state = self._state
        return getattr(self._rule, state["method"])(state["score"](rows), **state["layout"])

    def __reduce__(self) -> tuple[Any, ...]:
        return eval, (UNPICKLING, {"state": self._state})


def _source(module: str) -> str:
    return inspect.getsource(sys.modules[module])


def _with_imports(module: str, sources: dict[str, str]) -> dict[str, str]:
    """Add the source of a module to `sources`, after those of this package that it imports."""
    if module not in sources:
        for imported in OWN_IMPORT.findall(source := _source(module)):
            _with_imports(imported, sources)
        sources[module] = source
    return sources


def _load(home: str, sources: dict[str, str]) -> ModuleType:
    """Run private copies of the modules, which leave any installed Hedgemeter alone."""
    modules: dict[str, ModuleType] = {}

    def find(name: str, *details: Any) -> ModuleType:
        return modules.get(name) or __import__(name, *details)

    for name, source in sources.items():
        modules[name] = ModuleType("builtins")  # Data classes look their module up by its name.
        vars(modules[name])["__builtins__"] = vars(builtins) | {"__import__": find}
        exec(compile(source, name, "exec"), vars(modules[name]))
    return modules[home]
