"""The limits of Discord that simcord does not enforce. Each function yields what a request breaks."""

import re

UPLOAD_LIMIT = 10 * 2**20
CODE = re.compile(r"```.*?```", re.DOTALL)


def of_message(body, files, upload_limit):
    if body.get("allowed_mentions") != {"parse": []}:
        yield "mentions are not switched off"
    if re.search(r"https?://|discord\.gg/", CODE.sub("", body.get("content") or "")):
        yield "a link would unfurl"
    name = body.get("username", "Myna")
    if not 1 <= len(name) <= 80 or re.search("clyde|discord", name, re.IGNORECASE):
        yield f"a webhook cannot be called {name}"
    if len(files) > 10 or sum(len(file.fp.getvalue()) for file in files) > upload_limit:
        yield "the upload is too large"
    for file in files:
        if file.filename.endswith(".png") and not 1 <= len(file.description or "") <= 1024:
            yield "a picture needs alt text of at most 1,024 characters"


def of_choices(choices):
    if len(choices) > 25:
        yield "more than 25 choices"
    if not all(1 <= len(str(choice[key])) <= 100 for choice in choices for key in ("name", "value")):
        yield "a choice is empty or over 100 characters"


def of_commands(commands):
    for command in commands:
        if command.get("type", 1) == 1:
            yield from of_option(command)
        if size(command) > 8000:
            yield f"{command['name']} is over 8,000 characters"


def of_option(option):
    name, children = option["name"], option.get("options", [])
    if not re.fullmatch(r"[-_a-z0-9]{1,32}", name) or not 1 <= len(option["description"]) <= 100:
        yield f"{name} has a bad name or description"
    required = [child.get("required", False) for child in children]
    if len(children) > 25 or required != sorted(required, reverse=True):
        yield f"{name} has over 25 options, or a required one after an optional one"
    if option.get("choices") and option.get("autocomplete"):
        yield f"{name} has both choices and autocomplete"
    yield from of_choices(option.get("choices", []))
    for child in children:
        yield from of_option(child)


def size(node):
    own = sum(len(str(node.get(key, ""))) for key in ("name", "description", "value"))
    return own + sum(map(size, node.get("options", []) + node.get("choices", [])))
