"""A web application that makes a logger for each request. The logging module keeps them all."""

import io
import logging
import uuid
from collections.abc import Callable


def application(environ: dict[str, str], start_response: Callable[..., object]) -> list[bytes]:
    transcript = io.StringIO()
    logger = logging.getLogger(f"request-{uuid.uuid4()}")
    logger.addHandler(logging.StreamHandler(transcript))
    for _ in range(4):
        logger.warning("environment: %r", environ)
    start_response("200 OK", [("Content-Type", "text/html")])
    return [f"<html>{len(transcript.getvalue())}</html>".encode()]
