"""Draws what `canvas` was asked for. Runs in a worker."""

import logging

from agent.fonts import DRAWABLE
from agent.media.charts import draw_chart
from agent.media.diagrams import draw_diagram
from agent.media.drawing import Drawing
from agent.media.sheet import Sheet
from agent.media.tables import draw_table


def draw(drawing: Drawing) -> tuple[list[bytes], str]:
    """The PNGs, and the characters that no font could draw."""
    logging.getLogger("matplotlib").setLevel(logging.ERROR)  # it reports each font that has no bold face
    text = drawing.model_dump_json().translate(DRAWABLE)
    drawing, sheet = Drawing.model_validate_json(text), Sheet(text)
    pictures = {"table": draw_table, "chart": draw_chart, "diagram": draw_diagram}[drawing.kind](drawing, sheet)
    return pictures, sheet.missing
