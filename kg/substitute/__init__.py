"""Substitutes: ranking, reasons, annotations and feedback."""
