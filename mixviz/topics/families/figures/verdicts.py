"""What BIC says of the families, as sentences and as a chart."""

import plotly.graph_objects as go

from mixviz.arrays import Floats
from mixviz.engine.trace import Trace
from mixviz.plotting import theme
from mixviz.topics.families.selection import Ranking, nondegenerate_bic

# Kass and Raftery (1995): a difference below 2 is barely worth a mention.
_TIE = 2
_DASHES = ("solid", "dash", "dot")
_ARROW = {"ax": 0, "ay": 26, "arrowcolor": theme.MUTED}


def student_t_verdict(gaussian: Trace, student: Trace, X: Floats) -> str:
    low, high = student.final["freedom"].min(), student.final["freedom"].max()
    span = " to ".join(
        dict.fromkeys(f"{value:.3g}" if value < 100 else "over 100" for value in (low, high))
    )
    tails = f"Degrees of freedom: {span}; the fewer, the heavier the tails."
    plain, heavy = nondegenerate_bic(gaussian, X), nondegenerate_bic(student, X)
    if plain is None or heavy is None:
        return "A component rests on a few or repeated points, so BIC cannot rank these two fits."
    if abs(plain - heavy) < _TIE:
        return f"BIC cannot tell the Gaussian from Student-t. {tails}"
    scores = f"{min(plain, heavy):,.0f} against {max(plain, heavy):,.0f}, lower is better"
    if heavy < plain:
        return f"BIC prefers Student-t ({scores}). {tails}"
    needless = f"Student-t is not needed; its degrees of freedom are {span}."
    return f"BIC prefers the Gaussian ({scores}). {needless}"


def ranking_verdict(ranking: Ranking) -> str:
    if not ranking.entries:
        return "Every fit rests on a few or repeated values, so BIC cannot rank them."
    best, second = ranking.entries[0], ranking.runner_up
    first = f"the {best.title} with K = {best.k}"
    if second is None:
        return f"BIC prefers {first}. No other family can be ranked here."
    runner_up, margin = f"the {second.title} with K = {second.k}", second.bic - best.bic
    if margin < _TIE:
        return f"BIC can hardly tell {first} from {runner_up}."
    return f"BIC prefers {first}, by {margin:,.1f} over {runner_up}."


def ranking_figure(ranking: Ranking) -> go.Figure:
    """BIC against K. Far worse fits lie above the chart, so that close ones can be told apart."""
    lines, bests = [], []
    for place, title in enumerate(
        sorted({entry.title for entry in ranking.entries}, key=str.lower)
    ):
        own = {entry.k: entry.bic for entry in ranking.entries if entry.title == title}
        ks = list(range(1, max(own) + 1))
        bests.append(min(own.values()))
        lines.append(
            go.Scatter(
                x=ks,
                y=[own.get(k) for k in ks],
                name=title[0].upper() + title[1:],
                mode="lines+markers",
                # From the palette's far end, since its first colours stand for clusters above.
                line={"color": theme.colour(4 + place), "dash": _DASHES[place % 3], "width": 2.5},
                marker={"symbol": theme.symbol(place), "size": 9},
                hovertemplate="K = %{x}: %{y:,.1f}",
            )
        )
    best = ranking.entries[0]
    span = max(1.4 * (max(bests) - best.bic), 60)
    return theme.figure(
        *lines,
        xaxis={"title": "components (K)", "dtick": 1},
        yaxis={
            "title": "BIC (lower is better)",
            "tickformat": ",.0f",
            "range": [best.bic - 0.2 * span, best.bic + span],
        },
        showlegend=True,
        annotations=[{"x": best.k, "y": best.bic, "text": "lowest", **_ARROW}],
    )
