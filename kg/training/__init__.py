"""Trains and evaluates the models on a store's recipes."""
