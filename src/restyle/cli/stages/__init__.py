"""One command for each rule of the workflow. Settings arrive as JSON on standard input."""

from restyle.cli.stages import data, outputs, reports, success, surveys, training
from restyle.cli.stages.options import Device, Threads, app

__all__ = ["Device", "Threads", "app", "data", "outputs", "reports", "success", "surveys", "training"]
