"""The OpenAPI description, made from the routes and their request models."""

from collections.abc import Sequence
from typing import Any

from pydantic.json_schema import models_json_schema

from blowsh import __version__
from blowsh.serve.http.access import HEALTH_PATH, UPLOAD_PATH
from blowsh.serve.http.calls import Route

_REFERENCE = "#/components/schemas/{model}"


def description(routes: Sequence[Route]) -> dict[str, Any]:
    models = dict.fromkeys(route.body for route in routes if route.body)
    _, found = models_json_schema([(m, "validation") for m in models], ref_template=_REFERENCE)
    paths: dict[str, dict[str, Any]] = {}
    for route in routes:
        paths.setdefault(route.path, {})[route.method.lower()] = _operation(route)
    envelopes = {
        "Success": _object(success="boolean", warning="string"),
        "Failure": _object(success="boolean", error="string", code="string", retryable="boolean"),
    }
    return {
        "openapi": "3.1.0",
        "info": {"title": "blowsh", "version": __version__},
        "paths": paths,
        "security": [{"key": []}],
        "components": {
            "schemas": found["$defs"] | envelopes,
            "securitySchemes": {"key": {"type": "http", "scheme": "bearer"}},
        },
    }


def _operation(route: Route) -> dict[str, Any]:
    query = route.query.input_schema()["properties"] if route.query else {}
    parameters = [{"name": name, "in": "query", "schema": each} for name, each in query.items()]
    if "{id}" in route.path:
        parameters += [{"name": "id", "in": "path", "required": True, "schema": {"type": "string"}}]
    operation: dict[str, Any] = {
        "summary": route.summary,
        "parameters": parameters,
        "responses": {
            "200": {"description": "Done", **_json("Success")},
            "default": {"description": "Refused or failed", **_json("Failure")},
        },
    }
    if route.body:
        operation["requestBody"] = {"required": True, **_json(route.body.__name__)}
    elif route.path == UPLOAD_PATH:
        form: dict[str, Any] = _object(file="string", options="string") | {"required": ["file"]}
        form["properties"]["file"]["format"] = "binary"
        operation["requestBody"] = {"content": {"multipart/form-data": {"schema": form}}}
    elif route.path == HEALTH_PATH:
        operation["security"] = []
    return operation


def _json(model: str) -> dict[str, Any]:
    return {"content": {"application/json": {"schema": {"$ref": _REFERENCE.format(model=model)}}}}


def _object(**types: str) -> dict[str, Any]:
    return {"type": "object", "properties": {name: {"type": kind} for name, kind in types.items()}}
