"""Charts as data, and their three forms: PNG, PDF and CSV. Matplotlib is imported only to draw."""

import csv
import io
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import cycle
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from verify.language.errors import InputError
from verify.runtime.files import replacing, write_text

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

Numbers = Sequence[float] | np.ndarray

# Okabe and Ito's colours, which colour-blind readers can tell apart; the markers and dashes survive a grey print.
_COLOURS = ("#E69F00", "#009E73", "#0072B2", "#CC79A7", "#D55E00", "#56B4E9")
_MARKERS = "s^oDvPX"
_DASHES = ("-", "--", ":", "-.")
_STYLE = {
    "font.family": "STIXGeneral",
    "mathtext.fontset": "stix",
    "font.size": 11,
    "pdf.fonttype": 42,
    "axes.spines.top": False,
    "axes.spines.right": False,
}
_LEGEND_WIDTH = 84  # in characters
_MARKUP = re.compile(r"\\[a-z]+|[$_^{}]")
_FORMATS = (".png", ".pdf", ".svg")


@dataclass(frozen=True)
class Curve:
    label: str
    x: Numbers
    y: Numbers


@dataclass(frozen=True)
class ErrorBars:
    label: str
    x: Numbers
    y: Numbers
    low: Numbers
    high: Numbers


@dataclass(frozen=True)
class Histogram:
    label: str
    values: np.ndarray


@dataclass(frozen=True)
class Chart:
    """`table` is what the CSV holds; without one it lists the points of the series."""

    name: str
    x_label: str
    y_label: str
    series: Sequence[Curve | ErrorBars | Histogram]
    title: str = ""
    log_x: bool = False
    log_y: bool = False
    x_names: Sequence[str] = ()
    table: Sequence[dict[str, Any]] = ()

    def write(self, folder: Path) -> list[Path]:
        png, pdf, table = (folder / f"{self.name}.{suffix}" for suffix in ("png", "pdf", "csv"))
        self.save(png, pdf)
        write_text(table, _csv(list(self.table or self._points())))
        return [png, pdf, table]

    def save(self, *paths: Path) -> None:
        import matplotlib

        for path in paths:
            if path.suffix.lower() not in _FORMATS:
                raise InputError(f"{path}: a figure's name must end in one of {', '.join(_FORMATS)}.")
        with matplotlib.rc_context(_STYLE):  # type: ignore[arg-type]
            figure = self._figure()
            for path in paths:
                with replacing(path) as scratch:
                    figure.savefig(scratch, dpi=200)

    def _points(self) -> Iterator[dict[str, Any]]:
        for series in self.series:
            if isinstance(series, Histogram):
                yield from ({"series": series.label, "value": value} for value in series.values)
            else:
                yield from ({"series": series.label, "x": x, "y": y} for x, y in zip(series.x, series.y, strict=True))

    def _figure(self) -> "Figure":
        from matplotlib.figure import Figure

        figure = Figure(figsize=(6, 4), layout="constrained")
        axes = figure.add_subplot(xlabel=self.x_label, ylabel=self.y_label)
        axes.set(xscale="log" if self.log_x else "linear", yscale="log" if self.log_y else "linear")
        axes.set_title(self.title, fontsize=10)
        axes.grid(alpha=0.25, linewidth=0.5)
        axes.set_axisbelow(True)
        axes.tick_params(axis="x", which="minor", labelbottom=False)  # on a logarithmic axis they overlap
        if self.x_names:
            axes.set_xticks(range(len(self.x_names)), self.x_names)
        _draw_bars(axes, [series for series in self.series if isinstance(series, ErrorBars)])
        _draw_curves(axes, [series for series in self.series if isinstance(series, Curve)])
        _draw_histograms(axes, [series for series in self.series if isinstance(series, Histogram)])
        if len(self.series) > 1:
            columns = max(1, _LEGEND_WIDTH // (6 + max(len(_MARKUP.sub("", each.label)) for each in self.series)))
            figure.set_figheight(4 + len(self.series) // columns / 5)
            figure.legend(loc="outside lower center", ncols=columns, frameon=False, fontsize=10)
        return figure


def as_text(text: object) -> str:
    """A user's name, kept out of Matplotlib's mathematics."""
    return str(text).replace("$", r"\$")


def _draw_bars(axes: "Axes", series: list[ErrorBars]) -> None:
    for bars, colour, marker in zip(series, cycle(_COLOURS if len(series) > 1 else _COLOURS[2:]), cycle(_MARKERS)):
        extent = np.maximum([np.subtract(bars.y, bars.low), np.subtract(bars.high, bars.y)], 0)
        axes.errorbar(
            bars.x, bars.y, extent, label=bars.label, color=colour, marker=marker, ms=3, lw=0.8, capsize=2, capthick=0.8
        )


def _draw_curves(axes: "Axes", series: list[Curve]) -> None:
    for curve, dashes in zip(series, cycle(_DASHES)):
        style: dict[str, Any] = {"label": curve.label, "color": "black", "ls": dashes, "lw": 1.3, "zorder": 3}
        if len(curve.x) == 1:
            axes.axhline(curve.y[0], **style)
        else:
            axes.plot(curve.x, curve.y, **style)


def _draw_histograms(axes: "Axes", series: list[Histogram]) -> None:
    if not series:
        return
    edges = np.histogram_bin_edges(np.concatenate([each.values for each in series]), "rice").tolist()
    for histogram, colour in zip(series, (_COLOURS[2], _COLOURS[0]), strict=True):
        label = f"{histogram.label} ({len(histogram.values)})"
        axes.hist(histogram.values, edges, label=label, histtype="stepfilled", fc=(colour, 0.35), ec=colour)


def _csv(rows: list[dict[str, Any]]) -> str:
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerows(_as_cells(line) for line in [*rows[:1], *(row.values() for row in rows)])
    return text.getvalue()


def _as_cells(values: Iterable[Any]) -> list[Any]:
    """A spreadsheet would run a string that begins like a formula."""
    return [f"'{v}" if isinstance(v, str) and v.startswith(("=", "+", "-", "@", "\t", "\r")) else v for v in values]
