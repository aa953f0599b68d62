"""A server with every primitive, for the tests of inspect, compare, call, read, prompt and ui."""

import base64
import io

from PIL import Image

from tests.support.app_server import AppServer, RpcError, text_result

MARKUP = "</pre><script>window.injected=1</script><img src=x onerror=window.injected=1>"
BOOKING_SCHEMA = {
    "type": "object",
    "properties": {
        "hotel": {"type": "string", "description": "The hotel's code.", "minLength": 1},
        "nights": {"type": "integer", "description": "How long to stay.", "default": 2},
        "room": {"$ref": "#/$defs/Room"},
        "breakfast": {"anyOf": [{"type": "boolean"}, {"type": "null"}]},
        "guests": {"type": "array", "items": {"type": "string"}},
    },
    "required": ["hotel"],
    "$defs": {"Room": {"type": "string", "enum": ["single", "double"], "description": "The kind of room."}},
}


def png():
    file = io.BytesIO()
    Image.new("RGB", (48, 32), "teal").save(file, "PNG")
    return file.getvalue()


def catalog_server(**options):
    server = AppServer(**options)
    server.add_app("forecast")
    server.add_tool(
        "book",
        lambda arguments: text_result("Booked.", structuredContent=arguments),
        description="Books a hotel room.",
        inputSchema=BOOKING_SCHEMA,
        annotations={"readOnlyHint": False},
    )
    server.add_tool("broken", text_result("Out of rooms.", isError=True), description="Always fails.")

    contents = {
        "data://config": {"mimeType": "application/json", "text": '{"units":"metric"}'},
        "data://logo": {"mimeType": "image/png", "blob": base64.b64encode(png()).decode()},
        "data://city/oslo": {"mimeType": "text/plain", "text": "Oslo is by a fjord."},
    }
    for uri in ("data://config", "data://logo"):
        server.resources.append({"uri": uri, "name": uri[7:], "mimeType": contents[uri]["mimeType"]})
    read_view = server.methods["resources/read"]

    def read(request):
        uri = request.params["uri"]
        return {"contents": [{"uri": uri} | contents[uri]]} if uri in contents else read_view(request)

    def get_prompt(request):
        if request.name != "plan" or "city" not in request.arguments:
            raise RpcError(-32602, "Unknown prompt or missing city")
        days = request.arguments.get("days", "some")
        texts = {"user": f"Plan {days} days in {request.arguments['city']}.", "assistant": "Gladly."}
        return {"messages": [{"role": r, "content": {"type": "text", "text": t}} for r, t in texts.items()]}

    arguments = [{"name": "city", "required": True, "description": "Where to go."}, {"name": "days"}]
    server.capabilities["prompts"] = {}
    server.methods |= {
        "resources/read": read,
        "resources/templates/list": lambda _: {
            "resourceTemplates": [{"uriTemplate": "data://city/{name}", "name": "city"}]
        },
        "prompts/list": lambda _: {
            "prompts": [{"name": "plan", "description": "Plans a trip.", "arguments": arguments}]
        },
        "prompts/get": get_prompt,
    }
    return server
