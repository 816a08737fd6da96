"""Describes the routes and the settings, from their JSON schemas.

A field is known by its place in a request or an answer, since users never see a schema's name.
"""

import re

_BOUNDS = {
    "minimum": "at least",
    "exclusiveMinimum": "at least, exclusively,",
    "maximum": "at most",
    "exclusiveMaximum": "at most, exclusively,",
    "minLength": "at least the length",
    "maxLength": "at most the length",
    "minItems": "at least the length",
    "maxItems": "at most the length",
    "pattern": "matches",
}


def without_parameter_names(path):
    return re.sub(r"\{\w+\}", "{}", path)


def route_items(openapi):
    for path, methods in openapi["paths"].items():
        for method, route in methods.items():
            item = f"route {method.upper()} {without_parameter_names(path)}"
            yield item, ["requires a token"] if route.get("security") else []
            yield from _request(item, path, route, openapi)
            for status, answer in route["responses"].items():
                if status.startswith("2"):
                    yield item, [f"answers {status}"]
                    for schema in _json_schemas(answer):
                        yield from _value(f"{item} answer ", schema, openapi, is_input=False)


def setting_items(service, schema):
    return _value(f"setting {service} ", schema, schema, is_input=True)


def _request(item, path, route, openapi):
    in_path = re.findall(r"\{(\w+)\}", path)
    for parameter in route.get("parameters", ()):
        place, name = parameter["in"], parameter["name"]
        name = f"{place} {in_path.index(name) + 1 if place == 'path' else name}"
        if parameter["required"]:
            yield item, [f"requires {name}"]
        yield from _value(f"{item} {name}", parameter["schema"], openapi, is_input=True)
    body = route.get("requestBody", {})
    if body.get("required"):
        yield item, ["requires a body"]
    for schema in _json_schemas(body):
        yield from _value(f"{item} body ", schema, openapi, is_input=True)


def _json_schemas(message):
    content = message.get("content", {})
    return [content["application/json"]["schema"]] if "application/json" in content else []


def _value(place, schema, document, *, is_input, within=()):
    if reference := schema.get("$ref"):
        if reference not in within:
            for key in reference.split("/")[1:]:
                schema = document[key] if key in ("components", "$defs") else schema[key]
            yield from _value(
                place, schema, document, is_input=is_input, within=(*within, reference)
            )
        return
    yield place.strip(), _input_traits(schema) if is_input else _output_traits(schema)
    parts = [("", choice) for choice in schema.get("anyOf", ())]
    parts += [(f".{name}", field) for name, field in schema.get("properties", {}).items()]
    parts += [("[]", schema.get("items")), (".*", schema.get("additionalProperties"))]
    for suffix, part in parts:
        if isinstance(part, dict):
            yield from _value(place + suffix, part, document, is_input=is_input, within=within)


def _input_traits(schema):
    kinds = schema.get("enum") or ([schema["type"]] if "type" in schema else [])
    yield from (f"takes {kind}" for kind in kinds)
    yield from (f"requires {name}" for name in schema.get("required", ()))
    yield from (f"{words} {schema[key]}" for key, words in _BOUNDS.items() if key in schema)
    if schema.get("additionalProperties") is False:
        yield "refuses unknown fields"


def _output_traits(schema):
    if "type" in schema:
        yield "may be null" if schema["type"] == "null" else f"gives {schema['type']}"
    yield from (f"gives {value}" for value in schema.get("enum", ()))
