"""The gallery of optima and the strip of seeds, as HTML. None of it is users' text."""

from functools import partial

from mixviz.analysis.diagnosis import diagnose, searched_rival
from mixviz.analysis.diagnosis.better_fit import contrast
from mixviz.analysis.diagnosis.finding import Finding
from mixviz.analysis.optima.grouping import Survey
from mixviz.engine.progress import Progress
from mixviz.plotting.formatting import signed
from mixviz.plotting.svg import thumbnail
from mixviz.topics.minima.figures import entries
from mixviz.topics.minima.figures.entries import Entry, counted, percent, value
from mixviz.topics.minima.seed_study import Study

_LISTED_SEEDS = 4
_NUMBERED_SEEDS = 200


def gallery(study: Study, twins: bool, cards: int, progress: Progress | None = None) -> str:
    """`cards` pictures in all, among which those set aside always have a place."""
    found = study.survey
    ranked, apart = entries.ranked(found, twins), entries.aside(found)
    shown = [*ranked[: shown_count(found, cards)], *apart]
    parts = []
    for done, entry in enumerate(shown):
        if progress:
            progress(done / len(shown))
        parts.append(_card(study, entry))
    return f'<div class="mv-cards">{"".join(parts)}</div>{_strip(found, [*ranked, *apart])}'


def shown_count(found: Survey, cards: int) -> int:
    return max(cards - len(found.aside), 1)


def _card(study: Study, entry: Entry) -> str:
    found, group = study.survey, entry.group
    end, share = entries.pictured(found, group), len(group.ends) / len(found.ends)
    # The others are measured against the best, and the best against a search.
    rival = partial(searched_rival, found.family, found.X, found.k) if entry.rank == 0 else None
    finding = diagnose(study.trace(end.seed), found.X, rival)
    ringed = [pointer.components for pointer in finding.pointers] if finding else []
    ids = found.ids(end.params, study.reference)
    if entry.rank is None:
        badge, title, figures = "–", entry.name, "Set aside, not ranked"
        verdict = entries.ASIDE_REASONS[end.status]
        if finding and not finding.failure:
            verdict = finding.title
    else:
        badge, title, figures = entry.name, _standing(found, entry, finding), _range(found, entry)
        verdict = _verdict(found, entry, finding)
    twins = f"{len(group.twins)} similar optima" if len(group.twins) > 1 else ""
    seeds = ", ".join(map(str, group.seeds[:_LISTED_SEEDS]))
    seeds += " …" * (len(group.seeds) > _LISTED_SEEDS)
    kind = "mv-aside" if entry.rank is None else "mv-faulty" if finding else ""
    return f"""
      <button class="mv-card {kind}" style="--colour:{entry.colour};--share:{share:.3f}"
          data-seed="{end.seed}" data-name="{entry.name}" title="Replay seed {end.seed}">
        <span class="mv-row"><b class="mv-letter">{badge}</b><b>{title}</b>
          <b class="mv-end">{percent(share)}</b></span>
        <span class="mv-share"></span>
        {thumbnail(study.view, found.family, end.params, ids, ringed)}
        <span class="mv-finding">{verdict}</span>
        <span>{figures}</span>
        <span class="mv-row mv-quiet"><span>Seed{"s" * (len(group.seeds) > 1)} {seeds}</span>
          <span class="mv-end">{twins}</span></span>
      </button>"""


def _verdict(found: Survey, entry: Entry, finding: Finding | None) -> str:
    """A worse optimum with no fault of its own is told by how it differs from the best."""
    if finding or not entry.rank:
        return finding.title if finding else "No fault found"
    fits = entry.group.example.params, found.optima[0].example.params
    moved = contrast(found.family, found.X, *fits).moved
    return (
        f"Differs from A on {percent(moved)} of points" if moved else "A’s clusters, other shapes"
    )


def _standing(found: Survey, entry: Entry, finding: Finding | None) -> str:
    gap = found.gap(entry.group.objective)
    if entry.group.ends[0] is found.optima[0].ends[0]:
        return "Best of these" if finding and (finding.move or finding.better) else "Best found"
    size = f"{gap:.1f}" if 1 <= gap < 1e6 else signed(f"{gap:.2g}")
    return f"Worse by {size}"


def _range(found: Survey, entry: Entry) -> str:
    best, worst = (value(found, end) for end in (entry.group.objective, entry.group.worst))
    symbol = "J" if found.family.hard else "ℓ"
    return f"{symbol} = {best}" + (f" to {worst}" if worst != best else "")


def _strip(found: Survey, every: list[Entry]) -> str:
    """A tile for each seed, in order. Cards and the seed box serve the keyboard."""
    homes = {seed: entry for entry in every for seed in entry.group.seeds}
    numbered, tiles = len(found.ends) <= _NUMBERED_SEEDS, []
    for end in found.ends:
        home = homes[end.seed]
        kind = "mv-aside" if home.rank is None else "mv-stuck" if home.rank else "mv-best"
        fate = home.name.lower() if home.rank is None else f"optimum {home.name}"
        label = f"Seed {end.seed}: {fate}, {value(found, end.objective)}"
        tiles.append(
            f'<button class="{kind}" style="--colour:{home.colour}" data-seed="{end.seed}" '
            f'data-name="{home.name}" title="{label}" aria-label="{label}" tabindex="-1">'
            f"{end.seed if numbered else ''}</button>"
        )
    return (
        f'<div class="mv-seeds {"" if numbered else "mv-many"}" role="group" '
        f'aria-label="{counted(len(tiles), "seed")}">{"".join(tiles)}</div>'
    )
