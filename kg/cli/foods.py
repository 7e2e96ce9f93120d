"""`ontology` and `link`."""

from typing import TYPE_CHECKING

import click

from kg.cli import CookGraph, GraphCommand, ReportingCommand
from kg.cli.options import count_option
from kg.cli.output import counted, say, say_records, say_table, with_progress

if TYPE_CHECKING:
    from kg.foods.review import FoodLink


@click.group()
def ontology() -> None:
    """Load FoodOn, or extend the lexicon with your own Turtle."""


@ontology.command(cls=ReportingCommand)
@click.argument("source", required=False, metavar="[FILE|URL]")
def load(graph: CookGraph, source: str | None) -> None:
    """Load FoodOn (RDF/XML, plain or .gz) and relink what is stored. By default, download the official release.

    Example: cookgraph ontology load foodon.owl
    """
    say_records([loaded := with_progress(graph.load_foodon, source)])
    say(f"Loaded {loaded.classes:,} classes of FoodOn ({loaded.release}).")


@ontology.command(cls=ReportingCommand)
@click.argument("file", type=click.Path(readable=False))
def extend(graph: CookGraph, file: str) -> None:
    """Add your own foods, names, actions or swaps from a Turtle file, and read again the recipes that they touch.

    The store keeps a copy. Run it again after editing the file. Another file of the same name is kept beside it.

    Example: cookgraph ontology extend my-foods.ttl
    """
    say_records([added := with_progress(graph.extend_lexicon, file)])
    say(f"Added {added.name}: {counted(added.foods, 'food')}, {counted(added.statements, 'statement')}.")


@ontology.command("list", cls=ReportingCommand)
def list_extensions(graph: CookGraph) -> None:
    """List the files that extend the lexicon."""
    say_records(found := graph.lexicon_extensions())
    header, rows = ("name", "foods", "statements", "file"), ((e.name, e.foods, e.statements, e.file) for e in found)
    none = "The lexicon has no extensions. Add one with `cookgraph ontology extend FILE`."
    say_table(header, rows, if_empty=none)


@ontology.command(cls=GraphCommand)
@click.argument("name")
def remove(graph: CookGraph, name: str) -> None:
    """Take an extension out of the lexicon.

    Example: cookgraph ontology remove my-foods
    """
    with_progress(graph.remove_lexicon_extension, name)
    say(f"Removed {name}.")


@click.command(cls=ReportingCommand)
@click.argument("words", nargs=-1, metavar="[NAME]")
@click.option("--set", "to", metavar="CLASS", help="Link NAME to this class: an IRI, id or label, or `none`.")
@click.option("--unset", is_flag=True, help="Remove your correction of NAME.")
@click.option("--corrections", is_flag=True, help="List your corrections.")
@count_option("--top", help="How many candidates or names to list. [default: 5 or 20]")
def link(graph: CookGraph, words: list[str], to: str | None, unset: bool, corrections: bool, top: int | None) -> None:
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
        say_records(found := graph.link_corrections() if corrections else graph.doubtful_links(top=top or 20))
        none = "You have set no links." if corrections else "No stored food has a missing or weak link."
        say_table(("uses", "food", "link", "confidence", "best candidate"), map(_row, found), if_empty=none)
    elif to is not None:
        _say_link(with_progress(graph.correct_link, name, None if to.lower() == "none" else to))
    else:
        _say_link(with_progress(graph.remove_link_correction, name) if unset else graph.link(name, candidates=top or 5))


def _say_link(answer: "FoodLink") -> None:
    say_records([answer])
    say(f"{answer.food.name} ({'in' if answer.in_lexicon else 'not in'} the lexicon; {counted(answer.uses, 'use')})")
    if found := answer.link:
        say(f"  {found.match} match: {_named(found.label, found.iri)}")
        say(f"  method: {found.method}; confidence: {found.confidence:g}")
    else:
        say("  no link, by your correction" if answer.corrected else "  no link")
    if answer.candidates:
        say("")
        say_table(("cosine", "candidate"), ((f"{c.cosine:.2f}", _named(c.label, c.iri)) for c in answer.candidates))


def _row(answer: "FoodLink") -> tuple[object, ...]:
    found, best = answer.link, next(iter(answer.candidates), None)
    linked = (_named(found.label, found.iri), f"{found.confidence:g}") if found else ("none", "")
    return answer.uses, answer.food.name, *linked, best and _named(best.label, best.iri)


def _named(label: str, iri: str) -> str:
    short = iri.rpartition("/")[2]
    return short if label == short else f"{label} [{short}]"
