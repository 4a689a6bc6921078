"""Writes the estimators and the typed parameters from what `knobwise help stages --json` prints."""

import json
import keyword
import subprocess
import textwrap
from collections.abc import Iterable
from pathlib import Path
from typing import Any

Declared = dict[str, Any]

HEADER = '"""Made with the wheel, from the declarations of the stages."""\n\n'
IMPORTS = (
    "import os\nfrom collections.abc import Mapping, Sequence\nfrom typing import Any, Literal"
)
# The others concern the stage's own measuring.
SEARCH = ["minimize", "maximize", "subject_to", "baseline", "seed"]
# scikit-learn takes whatever has a `transform` for a transformer.
RENAMED = {"transform": "target_transform"}
SCALARS = {"boolean": "bool", "integer": "int", "number": "float", "string": "str"}


def annotations(schema: Declared) -> list[str]:
    """The types whose union a JSON Schema accepts."""
    if "anyOf" in schema:
        return [each for part in schema["anyOf"] for each in annotations(part)]
    if "$ref" in schema:
        return []
    if "enum" in schema:
        return [f"Literal{schema['enum']!r}", *["None"] * ("none" in schema["enum"])]
    match schema.get("type"):
        case "array":
            return [f"Sequence[{union(annotations(schema['items']))}]"]
        case "object":
            return ["Mapping[str, Any]"]
        case list():
            return ["str", "float", "os.PathLike[str]"]
        case kind:
            return [SCALARS.get(str(kind), "Any")]


def union(types: Iterable[str]) -> str:
    distinct = sorted(dict.fromkeys(types), key=lambda name: name == "None")
    return "Any" if "Any" in distinct else " | ".join(distinct)


def types_of(parameter: Declared) -> list[str]:
    is_optional = parameter["default"] is None and not parameter["required"]
    return annotations(parameter["schema"]) + ["None"] * is_optional


def name_of(parameter: Declared) -> str:
    name: str = parameter["name"]
    return f"{name}_" if keyword.iskeyword(name) else RENAMED.get(name, name)


def wrapped(text: str, indent: int) -> str:
    return textwrap.fill(text, 96, initial_indent=" " * indent, subsequent_indent=" " * indent)


def described(parameters: Iterable[Declared], indent: int) -> str:
    """In the style of NumPy's docstrings."""
    lines = []
    for each in parameters:
        default = "" if each["default"] is None else f", default={each['default']!r}"
        lines += [f"{' ' * indent}{name_of(each)} : {each['accepts']}{default}"]
        lines += [wrapped(each["about"], indent + 4)]
    return "".join(f"{line}\n" for line in lines)


def class_name(method: Declared) -> str:
    return f"{method['method'].title().replace('-', '')}Regressor"


def estimator(method: Declared) -> str:
    parameters = method["parameters"]
    doc = wrapped(method["about"], 4).lstrip() + "\n"
    if parameters:
        doc += f"\n    Parameters\n    ----------\n{described(parameters, 4)}"
    arguments = "".join(
        f", {name_of(each)}: {union(types_of(each))} = {each['default']!r}" for each in parameters
    )
    body = "".join(f"        self.{name} = {name}\n" for name in map(name_of, parameters))
    return (
        f"\n\nclass {class_name(method)}(Regressor):\n    {doc!r}\n\n"
        f"    _method = {method['method']!r}\n\n"
        f"    def __init__(self{', *' * bool(parameters)}{arguments}) -> None:\n"
        f"{body or '        pass'}"
    )


def keywords(title: str, parameters: Iterable[Declared], **more: str) -> str:
    """A `TypedDict` that accepts a parameter in the form of any method that has it."""
    types: dict[str, list[str]] = {name: [kind] for name, kind in more.items()}
    for each in parameters:
        types.setdefault(name_of(each), []).extend(types_of(each))
    fields = "".join(f"    {name}: {union(kinds)}\n" for name, kinds in types.items())
    return f"\n\nclass {title}Parameters(TypedDict, total=False):\n{fields}"


def of_stage(title: str, methods: list[Declared], shared: list[Declared]) -> str:
    """The names of the methods, their keywords, and the end of a docstring."""
    doc = described(shared, 4) + "\n" * bool(shared)
    for method in methods:
        default = " (the default)" * method["is_default"]
        doc += wrapped(f"method={method['method']!r}{default}: {method['about']}", 4) + "\n"
        doc += described(method["parameters"], 8)
    names = f"Literal{[method['method'] for method in methods]!r}"
    parameters = shared + [each for method in methods for each in method["parameters"]]
    more = {"method": names} if title == "Optimize" else {}
    return (
        f"{keywords(title, parameters, **more)}\n\n{title}Method = {names}\n"
        f"{title.upper()} = {chr(10) + doc!r}\n"
    )


def write(command: Path, package: Path) -> list[Path]:
    """Returns the files that it has written."""
    declared = json.loads(subprocess.check_output([command, "help", "stages", "--json"]))

    def methods(stage: str) -> list[Declared]:
        own = (each for each in declared if each["stage"] == stage and each["method"])
        return [each for each in own if "data" in each["reads"]]

    load = next(each["parameters"] for each in declared if each["stage"] == "load")
    load = [each for each in load if each["name"] not in ("measurements", "name")]
    load_names = [each["name"] for each in load]
    discovering = {each["name"] for method in methods("discover") for each in method["parameters"]}
    if shared := discovering.intersection(load_names):
        raise ValueError(f"`discover` could not tell whose parameters {shared} are")
    search = [each for each in methods("optimize")[0]["parameters"] if each["name"] in SEARCH]
    searches = [{**method, "parameters": []} for method in methods("optimize")]
    learners = [method for method in methods("learn") if method["method"] != "command"]
    classes = [class_name(method) for method in learners]
    every = [each for method in declared for each in method["parameters"]]
    renamed = {name_of(each): each["name"] for each in every if name_of(each) != each["name"]}
    texts = {
        "_parameters.py": f"{HEADER}{IMPORTS}, TypedDict\n\n"
        f"LEARNERS = {classes!r}\nLOAD_NAMES = {load_names!r}\n"
        f"DECLARED_NAMES = {renamed!r}\n"
        + of_stage("Sample", methods("sample"), [])
        + of_stage("Discover", methods("discover"), load)
        + of_stage("Optimize", searches, search),
        "_learners.py": f"{HEADER}{IMPORTS}\n\nfrom ._regressor import Regressor\n\n"
        f"__all__ = {classes!r}\n" + "".join(map(estimator, learners)),
    }
    for name, text in texts.items():
        (package / name).write_text(text, encoding="utf-8")
    return [package / name for name in texts]
