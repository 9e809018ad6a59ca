"""The names, colours and words by which every picture knows an optimum."""

from operator import attrgetter
from string import ascii_uppercase
from typing import NamedTuple

from mixviz.analysis.optima.grouping import Group, Survey
from mixviz.analysis.optima.run_results import RunResult
from mixviz.plotting import theme
from mixviz.plotting.formatting import objective_text

BEST = theme.ACCENT
# Warm against the best's blue, so that stuck or not is plain to colour-blind eyes too.
_STUCK = ("#d9432f", "#c77d00", "#b5479b", "#8c6239", "#e2708a", "#7f8a1f")
WORSE = "#a8877f"
ASIDE = theme.MUTED
COLOURED = 1 + len(_STUCK)

ASIDE_REASONS = {
    "collapsed": "A component has collapsed",
    "spurious": "A few points fit by chance",
    "unconverged": "Stopped at the iteration limit",
}


class Entry(NamedTuple):
    """An optimum, one of its near twins, or some runs that are set aside."""

    name: str
    colour: str
    group: Group
    rank: int | None = None  # Of its optimum; None if set aside.


def letter(rank: int) -> str:
    """A to Z, then AA: numbers already stand for clusters and seeds."""
    whole, rest = divmod(rank, len(ascii_uppercase))
    return (letter(whole - 1) if whole else "") + ascii_uppercase[rest]


def colour_of(rank: int) -> str:
    return (BEST, *_STUCK)[rank] if rank < COLOURED else WORSE


def ranked(found: Survey, twins: bool = False) -> list[Entry]:
    entries = []
    for rank, group in enumerate(found.optima):
        several = twins and len(group.twins) > 1
        for place, member in enumerate(group.twins if several else [group], 1):
            name = letter(rank) + (str(place) if several else "")
            entries.append(Entry(name, colour_of(rank), member, rank))
    return entries


def aside(found: Survey) -> list[Entry]:
    return [Entry(status.capitalize(), ASIDE, group) for status, group in found.aside.items()]


def legend(found: Survey) -> list[Entry]:
    """For a chart: optima past the last colour are one entry, as are runs aside."""
    entries, rest = ranked(found)[:COLOURED], found.optima[COLOURED:]
    if rest:
        ends = tuple(end for group in rest for end in group.ends)
        entries.append(Entry(f"{len(rest):,} more", WORSE, Group(ends), COLOURED))
    if found.aside:
        ends = tuple(end for group in found.aside.values() for end in group.ends)
        entries.append(Entry("Set aside", ASIDE, Group(ends)))
    return entries


def value(found: Survey, objective: float) -> str:
    return objective_text(found.family, objective)


def objective_name(found: Survey) -> str:
    penalised = getattr(found.family, "remedy", "") == "prior"
    return "penalised " * penalised + found.family.objective_name


def pictured(found: Survey, group: Group) -> RunResult:
    """The lowest seed that ends at the very figure which is printed for the group."""
    best, ends = value(found, group.objective), (group.twins or [group])[0].ends
    return min((end for end in ends if value(found, end.objective) == best), key=attrgetter("seed"))


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun if count == 1 else noun + 's'}"


def percent(share: float) -> str:
    """Never 0% for some, nor 100% for not quite all."""
    return f"{share:.1%}" if 0 < share < 0.01 or 0.99 < share < 1 else f"{share:.0%}"


def headline(found: Survey) -> str:
    """The page's answer, in Markdown."""
    total, name = len(found.ends), objective_name(found)
    apart = " and ".join(f"{len(group.ends):,} {status}" for status, group in found.aside.items())
    if not found.optima:
        return f"**No seed reaches an optimum:** {apart}."
    best, *stuck = found.optima
    wins, losses = len(best.ends), sum(len(group.ends) for group in stuck)
    who = f"{wins:,} of {total:,} seeds" if wins < total else f"All {total:,} seeds"
    text = (
        f"**{who if total > 1 else 'The one seed'} reach{'es' * (wins == 1)} the best fit found**"
    )
    text += f", {name} = {value(found, best.objective)}."
    if stuck:
        verb = "gets" if losses == 1 else "get"
        text += f" **{losses:,} {verb} stuck**, in {counted(len(stuck), 'way')}."
    return f"{text} Set aside: {apart}." if apart else text
