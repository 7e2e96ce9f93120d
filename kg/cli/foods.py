"""`ontology` and `link`."""

from collections.abc import Callable, Sequence
from dataclasses import asdict
from typing import TYPE_CHECKING, Any

import click

from kg.cli.options import CookGraph, format_option, pass_graph
from kg.cli.output import counted, progress_bar, say, say_json, say_table, tell

if TYPE_CHECKING:
    from kg.foods.review import FoodLink


@click.group()
def ontology() -> None:
    """Load FoodOn, or extend the lexicon with your own Turtle."""


@ontology.command()
@click.argument("source", required=False, metavar="[FILE|URL]")
@format_option()
@pass_graph
def load(graph: CookGraph, source: str | None, form: str) -> None:
    """Load FoodOn (RDF/XML, plain or .gz) and relink what is stored. By default, download the official release.

    Example: cookgraph ontology load foodon.owl
    """
    with progress_bar() as progress:
        loaded = graph.load_foodon(source, progress=progress)
    _show([loaded], form, lambda: say(f"Loaded {loaded.classes:,} classes of FoodOn ({loaded.release})."))


@ontology.command()
@click.argument("file", type=click.Path(readable=False))
@format_option()
@pass_graph
def extend(graph: CookGraph, file: str, form: str) -> None:
    """Add your own foods, names, actions or swaps from a Turtle file, and read again the recipes that they touch.

    The store keeps a copy. Run it again after editing the file. Another file of the same name is kept beside it.

    Example: cookgraph ontology extend my-foods.ttl
    """
    with progress_bar() as progress:
        added = graph.extend_lexicon(file, progress=progress)
    held = f"{counted(added.foods, 'food')}, {counted(added.statements, 'statement')}"
    _show([added], form, lambda: say(f"Added {added.name}: {held}."))


@ontology.command("list")
@format_option()
@pass_graph
def list_extensions(graph: CookGraph, form: str) -> None:
    """List the files that extend the lexicon.

    Example: cookgraph ontology list
    """
    found = graph.lexicon_extensions()
    header, rows = ("name", "foods", "statements", "file"), ((e.name, e.foods, e.statements, e.file) for e in found)
    none = "The lexicon has no extensions. Add one with `cookgraph ontology extend FILE`."
    _show(found, form, lambda: say_table(header, rows) if found else tell(none))


@ontology.command()
@click.argument("name")
@pass_graph
def remove(graph: CookGraph, name: str) -> None:
    """Take an extension out of the lexicon.

    Example: cookgraph ontology remove my-foods
    """
    with progress_bar() as progress:
        graph.remove_lexicon_extension(name, progress=progress)
    say(f"Removed {name}.")


@click.command()
@click.argument("words", nargs=-1, metavar="[NAME]")
@click.option("--set", "to", metavar="CLASS", help="Link NAME to this class: an IRI, id or label, or `none`.")
@click.option("--unset", is_flag=True, help="Remove your correction of NAME.")
@click.option("--corrections", is_flag=True, help="List your corrections.")
@click.option("--top", type=click.IntRange(min=1), help="How many candidates or names to list. [default: 5 or 20]")
@format_option()
@pass_graph
def link(
    graph: CookGraph,
    words: tuple[str, ...],
    to: str | None,
    unset: bool,
    corrections: bool,
    top: int | None,
    form: str,
) -> None:
    """Show or correct the FoodOn link of NAME. Without a name, list the most used foods whose link is missing or weak.

    A correction outlives ingesting again and a new FoodOn.

    Example: cookgraph link "rocket" --set FOODON:00003604
    """
    name, changing = " ".join(words), to is not None or unset
    if (to is not None) + unset + corrections > 1:
        raise click.UsageError("Give only one of --set, --unset and --corrections.")
    if (changing and not words) or (corrections and words):
        raise click.UsageError("--set and --unset need a NAME, and --corrections takes none.")
    if not words:
        found = graph.link_corrections() if corrections else graph.doubtful_links(top=top or 20)
        none = "You have set no links." if corrections else "No stored food has a missing or weak link."
        header = "uses", "food", "link", "confidence", "best candidate"
        _show(found, form, lambda: say_table(header, map(_row, found)) if found else tell(none))
        return
    with progress_bar() as progress:
        if to is not None:
            answer = graph.correct_link(name, None if to.lower() == "none" else to, progress=progress)
        elif unset:
            answer = graph.remove_link_correction(name, progress=progress)
        else:
            answer = graph.link(name, candidates=top or 5)
    _show([answer], form, lambda: _say_link(answer))


def _show(results: Sequence[Any], form: str, as_text: Callable[[], None]) -> None:
    if form != "jsonl":
        as_text()
    for result in results if form == "jsonl" else ():
        say_json(asdict(result))


def _say_link(answer: "FoodLink") -> None:
    say(f"{answer.food.name} ({'in' if answer.in_lexicon else 'not in'} the lexicon; {counted(answer.uses, 'use')})")
    if found := answer.link:
        say(f"  {found.match} match: {_named(found.label, found.iri)}")
        say(f"  method: {found.method}; confidence: {found.confidence:g}")
    else:
        say("  no link, by your correction" if answer.corrected else "  no link")
    if answer.candidates:
        say()
        say_table(("cosine", "candidate"), ((f"{c.cosine:.2f}", _named(c.label, c.iri)) for c in answer.candidates))


def _row(answer: "FoodLink") -> tuple[object, ...]:
    found, best = answer.link, next(iter(answer.candidates), None)
    linked = (_named(found.label, found.iri), f"{found.confidence:g}") if found else ("none", "")
    return answer.uses, answer.food.name, *linked, best and _named(best.label, best.iri)


def _named(label: str, iri: str) -> str:
    short = iri.rpartition("/")[2]
    return short if label == short else f"{label} [{short}]"
