"""Substitutes and adapted recipes as text."""

from collections.abc import Sequence
from itertools import zip_longest

from kg.cli.output import say, say_table
from kg.substitute.answers import Adaptation, Substitutes, Suggestion


def say_substitutes(answer: Substitutes) -> None:
    """The ranking for one ingredient."""
    title = answer.flow.recipe.title
    say(f"Instead of {answer.line}{f' in {title}' if title else ''}{_steps(answer)}:")
    for rank, suggestion in enumerate(answer.suggestions, 1):
        say(f"{rank:3}. {suggestion.name} ({suggestion.confidence} confidence)")
        _say_details(suggestion)
    for note in answer.notes:
        say(note)


def say_comparison(answers: Sequence[Substitutes]) -> None:
    """The rankings for an ingredient of several recipes, side by side."""
    columns = ([f"{each.name} ({each.confidence})" for each in answer.suggestions] for answer in answers)
    header = ["rank", *(f"{answer.flow.recipe.title}: {answer.ingredient.food.name}" for answer in answers)]
    say_table(header, ([rank, *row] for rank, row in enumerate(zip_longest(*columns), 1)))
    for note in dict.fromkeys(note for answer in answers for note in answer.notes):
        say(note)


def say_adaptation(adaptation: Adaptation) -> None:
    """The recipe in Markdown, ready to print, and then what was changed and what was not."""
    recipe = adaptation.flow.recipe
    say(f"# {recipe.title or 'Recipe'}\n\n## Ingredients\n")
    for line in recipe.ingredients:
        say(f"- {line}")
    if recipe.steps:
        say("\n## Steps\n")
    for number, step in enumerate(recipe.steps, 1):
        say(f"{number}. {step}")
    say("\n## Notes\n")
    for swap in adaptation.swaps:
        chosen = swap.suggestions[0]
        say(f"- Swapped: {swap.line} -> {chosen.name} ({chosen.confidence} confidence). {chosen.tip or ''}".rstrip())
    for left in adaptation.unsolved:
        say(f"- {'NOT SOLVED' if left.verdict == 'conflict' else 'CHECK'}: {left.text}: {left.why}")
    for note in adaptation.notes:
        say(f"- {note}")
    if adaptation.saved_as:
        say(f"- Saved as {adaptation.saved_as}.")


def _say_details(suggestion: Suggestion) -> None:
    why = "; ".join(suggestion.why)
    say(f"     {why[0].upper()}{why[1:]}.")
    if advice := " ".join(filter(None, (suggestion.amount and f"Use {suggestion.amount}.", suggestion.tip))):
        say(f"     {advice}")


def _steps(answer: Substitutes) -> str:
    numbers = ", ".join(str(step + 1) for step in answer.steps)
    return f" (step{'s' * (len(answer.steps) > 1)} {numbers})" if numbers else ""
