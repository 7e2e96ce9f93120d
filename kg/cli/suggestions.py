"""Substitutes as text."""

from collections.abc import Sequence
from itertools import zip_longest

from kg.cli.output import say, say_table
from kg.substitute.answers import Substitutes


def say_substitutes(answer: Substitutes) -> None:
    """Print the ranking for one ingredient."""
    title, numbers = answer.title, ", ".join(str(step + 1) for step in answer.steps)
    steps = f" (step{'s' * (len(answer.steps) > 1)} {numbers})" if numbers else ""
    job = f", where it {answer.job_label}" if answer.job_label else ""
    say(f"Instead of {answer.line}{f' in {title}' if title else ''}{steps}{job}:")
    for rank, suggestion in enumerate(answer.suggestions, 1):
        say(f"{rank:3}. {suggestion.name} ({suggestion.confidence} confidence)")
        why = "; ".join(suggestion.why)
        say(f"     {why[0].upper()}{why[1:]}.")
        if advice := " ".join(filter(None, (suggestion.amount and f"Use {suggestion.amount}.", suggestion.tip))):
            say(f"     {advice}")
        if suggestion.evidence:
            say(f"     As in: {'; '.join(each.title or each.id for each in suggestion.evidence)}.")
    for note in answer.notes:
        say(note)


def say_comparison(answers: Sequence[Substitutes]) -> None:
    """Print the rankings for an ingredient of several recipes, side by side."""
    columns = ([f"{each.name} ({each.confidence})" for each in answer.suggestions] for answer in answers)
    header = ["rank", *(f"{answer.flow.recipe.title}: {answer.ingredient.food.name}" for answer in answers)]
    say_table(header, ([rank, *row] for rank, row in enumerate(zip_longest(*columns), 1)))
    for note in dict.fromkeys(note for answer in answers for note in answer.notes):
        say(note)
