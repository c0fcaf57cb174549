"""Everything that programs may rely on, a line each. Run this file to print it."""

import dataclasses
import inspect
from typing import Literal, get_args, get_origin, get_type_hints

import typer
from fastapi.testclient import TestClient

import twinarc
from twinarc import views
from twinarc.cli import app
from twinarc.integrations import ray
from twinarc.runtime.request import ParseOptions
from twinarc.server.app import create_app
from twinarc.settings.training import Settings, flattened, preset_names


def _callable(name, function):
    yield f"python {name}"
    for place, each in enumerate(inspect.signature(function).parameters.values()):
        if each.kind is each.POSITIONAL_OR_KEYWORD:
            yield f"python {name} argument {place} {each.name}"
        elif each.kind is each.KEYWORD_ONLY:
            yield f"python {name} keyword {each.name}"
        if each.default is not each.empty:
            yield f"python {name} optional {each.name}"


def _python():
    named = {name: getattr(twinarc, name) for name in twinarc.__all__}
    named |= {"views.svg": views.svg, "integrations.ray.start_local": ray.start_local}
    for name, value in (named | {"integrations.ray.ParseColumn": ray.ParseColumn}).items():
        # Only twinarc.load makes a parser.
        if inspect.isfunction(value) or ("__init__" in vars(value) and name != "Parser"):
            yield from _callable(name, value)
        if not inspect.isclass(value):
            continue
        yield from (f"python {name} is {base.__name__}" for base in value.__mro__[:-1])
        fields = dataclasses.fields(value) if dataclasses.is_dataclass(value) else ()
        yield from (f"python {name}.{field.name}" for field in fields)
        for key, member in vars(value).items():
            if inspect.isfunction(member) and (key == "__call__" or not key.startswith("_")):
                yield from _callable(f"{name}.{key}", member)
            elif isinstance(member, property):
                yield f"python {name}.{key}"
    yield from (f"python Parser keyword {key}" for key in ParseOptions.__optional_keys__)


def _commands():
    for name, command in typer.main.get_command(app).commands.items():
        hints = get_type_hints(inspect.unwrap(command.callback))
        for parameter in command.params:
            flags = [flag for flag in parameter.opts if flag.startswith("-")]
            for flag in flags or [f"argument {parameter.name}"]:
                yield f"command {name} {flag}"
            hint = hints[parameter.name]
            kinds = (kind for kind in (hint, *get_args(hint)) if get_origin(kind) is Literal)
            choices = [choice for kind in kinds for choice in get_args(kind)]
            yield from (f"command {name} {flags[0]} {choice}" for choice in choices)


def _routes():
    client = TestClient(create_app({"en": twinarc.load("en", threads=1)}))
    schema = client.get("/openapi.json").json()
    yield from (
        f"route GET {path}" for path in ("/", "/openapi.json") if client.get(path).is_success
    )
    for path, methods in schema["paths"].items():
        yield from (f"route {method.upper()} {path}" for method in methods)
    for name, described in schema["components"]["schemas"].items():
        yield from (f"route schema {name}.{field}" for field in described.get("properties", ()))


def interface():
    settings = (f"setting {key}" for key in flattened(Settings()))
    presets = (f"preset {name}" for name in preset_names())
    return sorted({*_python(), *_commands(), *_routes(), *settings, *presets})


if __name__ == "__main__":
    print(*interface(), sep="\n")
