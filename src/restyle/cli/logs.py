import logging
import sys


def log_as(label: str) -> None:
    """Start each log line with `label`, which tells jobs apart when they share a terminal."""
    handler = logging.StreamHandler()
    prefix = f"[{label}] " if label else ""
    handler.setFormatter(
        logging.Formatter("%(asctime)s %(prefix)s%(message)s", "%H:%M:%S", defaults={"prefix": prefix})
    )
    logger = logging.getLogger("restyle")
    logger.handlers = [handler]
    logger.setLevel(logging.INFO)


def say(message: str) -> None:
    print(message, file=sys.stderr)
