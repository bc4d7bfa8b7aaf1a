"""What the figures share: colours, new axes, users' text, and saving."""

from typing import Any

from matplotlib.axes import Axes
from matplotlib.backend_bases import FigureCanvasBase
from matplotlib.figure import Figure

from paleopace.errors import InputError
from paleopace.files import FilePath, replacing, writable_path
from paleopace.text import printable

# From the palette of Okabe & Ito, which stays distinct under colour blindness.
BLUE, ORANGE, GREEN, RED, PURPLE, SKY = (
    "#0072B2",
    "#E69F00",
    "#009E73",
    "#D55E00",
    "#CC79A7",
    "#56B4E9",
)
GREY, LIGHT = "#666666", "#E8E8E8"
BAYES_FACTOR = "log$_{10}$ Bayes factor against the uniform model"


def axes_or_new(ax: Axes | None, width: float, height: float) -> Axes:
    """The given axes, or new ones on a pyplot figure of this size in inches."""
    return ax or new_figure(width, height).add_subplot()


def new_figure(width: float, height: float) -> Figure:
    import matplotlib.pyplot as plt

    return plt.figure(figsize=(width, height), layout="constrained")


def literal(text: Any) -> str:
    """Text that Matplotlib will not read as mathematics."""
    return printable(str(text)).replace("$", r"\$")


def figure_path(path: FilePath) -> FilePath:
    """Check that a figure can be saved under this name."""
    if writable_path(path).suffix[1:].lower() not in FigureCanvasBase.get_supported_filetypes():
        raise InputError(f"Cannot save a figure as {path}: end the name in .png, .pdf or .svg.")
    return path


def save_figure(figure: Any, path: FilePath) -> None:
    with replacing(figure_path(path)) as draft:
        figure.savefig(draft, dpi=200)
