"""Nutrients and their amounts in words."""


def nutrient_amount(key: str, amount: float) -> str:
    """Write an amount of a nutrient with its unit."""
    return f"{amount:,.{0 if amount >= 10 else 1}f} {key.rpartition('_')[2]}"


def nutrient_name(key: str) -> str:
    """Return a nutrient's name without its unit."""
    return "energy" if key == "kcal" else key.rpartition("_")[0].replace("_", " ")
