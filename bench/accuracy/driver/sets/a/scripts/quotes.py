"""A web application that prices a basket of as many items as its path says, and keeps nothing."""

import json
from collections.abc import Callable


def application(environ: dict[str, str], start_response: Callable[..., object]) -> list[bytes]:
    count = int(environ["PATH_INFO"][1:])
    basket = [{"item": f"article {n}", "price": n * 1.25} for n in range(count)]
    start_response("200 OK", [("Content-Type", "text/html")])
    return [f"<html>{json.dumps(basket)}</html>".encode()]
