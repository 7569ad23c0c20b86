"""The front end in one piece of HTML. An import map holds its modules, so there is no step that bundles them."""

import base64
import hashlib
import json
from pathlib import Path
from string import Template

from topoi.report.page_data import PageData, encode

ASSETS = Path(__file__).with_name("assets")
START = 'import "topoi/main.js";'


def page(title: str, data: PageData | None) -> bytes:
    """With no data, the page asks its own server for it. Otherwise it can reach nothing."""
    style = (ASSETS / "page.css").read_text("utf-8")
    modules = {f"topoi/{path.relative_to(ASSETS).as_posix()}": _as_url(path) for path in sorted(ASSETS.rglob("*.js"))}
    import_map = json.dumps({"imports": modules})
    policy = [
        "default-src 'none'",
        f"script-src {_as_source(import_map)} {_as_source(START)} data:",
        f"style-src {_as_source(style)}",
        "img-src data:",
        "base-uri 'none'",
        "form-action 'none'",
        *(["connect-src 'self'"] if data is None else []),
    ]
    template = Template((ASSETS / "page.html").read_text("utf-8"))
    parts = {"policy": "; ".join(policy), "style": style, "import_map": import_map, "start": START}
    return template.substitute(parts, title=title, data=encode(data)).encode(errors="replace")


def _as_url(module: Path) -> str:
    return f"data:text/javascript;base64,{base64.b64encode(module.read_bytes()).decode()}"


def _as_source(inline: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(inline.encode()).digest()).decode()}'"
