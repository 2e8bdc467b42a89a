"""One visual language. The colours are Okabe and Ito's, which colour-blind readers can tell apart, light or dark."""

from typing import Any

PALETTE = ("#2b8ccb", "#e69f00", "#009e73", "#cc79a7", "#d55e00", "#56b4e9", "#b8a900", "#8b8f98")
GREY = PALETTE[-1]  # For Bach, and for whatever else a result is measured against.
DASHES = ("solid", "dash", "dot", "dashdot", "longdash", "longdashdot")


def style(figure: Any, height: int = 300) -> Any:
    """Dress a Plotly figure for `st.plotly_chart`, which adds the light or dark theme."""
    legend = {"orientation": "h", "x": 0, "y": 1, "yanchor": "bottom"}
    return figure.update_layout(
        height=height, colorway=PALETTE, legend=legend, margin={"l": 0, "r": 0, "t": 40, "b": 0}
    )
