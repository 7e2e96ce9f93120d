"""Procedural Reasoning Networks (Amac et al., CoNLL 2019) and their baselines. Arrays in, arrays out."""
