"""Numbers and units as a cook writes them."""

from fractions import Fraction


def mixed_number(value: float) -> str:
    """ "1 1/2" for 1.5, but "0.07" and "0.2", for which no spoon is made."""
    fraction = Fraction(value).limit_denominator(8)
    if abs(fraction - value) > 0.004 or fraction.denominator in (5, 7) or not fraction:
        return f"{value:g}"
    return " ".join(str(part) for part in divmod(fraction, 1) if part)


def unit_for(number: float | Fraction, unit: str) -> str:
    """The unit in the plural, if there is more than one of it."""
    return unit if number <= 1 else unit + ("es" if unit.endswith(("ch", "sh", "x")) else "s")
