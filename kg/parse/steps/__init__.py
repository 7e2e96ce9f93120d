"""Reads the sentences of a recipe's steps as clauses."""

from kg.parse.steps.arguments import Argument, Role
from kg.parse.steps.clause import Clause
from kg.parse.steps.listing import LineFit, LineMatch
from kg.parse.steps.step_words import Manner, StepWords
from kg.parse.steps.terms import Kind, Term
from kg.parse.steps.verbs import Form

__all__ = ["Argument", "Clause", "Form", "Kind", "LineFit", "LineMatch", "Manner", "Role", "StepWords", "Term"]
