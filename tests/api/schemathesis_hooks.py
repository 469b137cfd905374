import schemathesis

schemathesis.serializer.alias("application/x-ndjson", "text/plain")

HOLD_CLASSES = ("order", "groups", "grave", "alarms", "label")


@schemathesis.hook
def before_load_schema(context, raw_schema):
    """A request may also name a class by a number or a boolean. The description asks for text."""
    for schema in raw_schema["components"]["schemas"].values():
        for name in HOLD_CLASSES:
            widen(schema.get("properties", {}).get(name, {}))


def widen(schema):
    if schema.get("type") == "string":
        schema["type"] = ["string", "number", "boolean"]
    inner = [schema.get("items"), schema.get("additionalProperties"), *schema.get("anyOf", ())]
    for each in filter(None, inner):
        widen(each)
