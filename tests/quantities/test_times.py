import pytest

from kg.quantities.reading import Quantities

first_duration = Quantities().duration


@pytest.mark.parametrize(
    ("words", "least", "most"),
    [
        ("25 minutes", 25, 25),
        ("20 to 25 mins", 20, 25),
        ("6–8 minutes", 6, 8),
        ("2 or 3 more minutes", 2, 3),
        ("10 and 15 minutes", 10, 15),
        ("30 seconds", 0.5, 0.5),
        ("45 seconds to 1 minute", 0.75, 1),
        ("1 minute and 30 seconds", 1.5, 1.5),
        ("1 minute 30 seconds", 1.5, 1.5),
        ("1 hour 10 minutes", 70, 70),
        ("1 hour and 10 to 15 minutes", 70, 75),
        ("50 minutes to 1 hour 10 minutes", 50, 70),
        ("1h 30m", 90, 90),
        ("1h30", 90, 90),
        ("1 hour 40", 100, 100),
        ("1 day 2 hours", 1560, 1560),
        ("one-and-a-half hours", 90, 90),
        ("1 1/2 to 2 hours", 90, 120),
        ("1-1/4 hours", 75, 75),
        ("1½-2 hrs", 90, 120),
        ("1.5 hours", 90, 90),
        ("2 and 1/2 hours", 150, 150),
        ("1/2 an hour", 30, 30),
        ("half an hour", 30, 30),
        ("a half hour", 30, 30),
        ("a quarter of an hour", 15, 15),
        ("three-quarters of an hour", 45, 45),
        ("an hour and a half", 90, 90),
        ("two and a half hours", 150, 150),
        ("forty-five minutes", 45, 45),
        ("a minute or two", 1, 2),
        ("a couple of minutes", 2, 2),
        ("3 days", 4320, 4320),
        ("3 minutes on each side", 6, 6),
        ("2-3 minutes a side", 4, 6),
        ("5 minutes on one side and 3 minutes", 8, 8),
        ("overnight", 480, 720),
        ("4 hours to overnight", 240, 720),
        ("2 hours, or preferably overnight", 120, 720),
        ("overnight, or at least 4 hours", 240, 720),
        ("2 hours and up to 1 day", 120, 1440),
        ("1 hour (or up to 4 hours)", 60, 240),
        ("up to 3 days", 0, 4320),
    ],
)
def test_a_length_gives_its_words_and_minutes(words, least, most):
    text = f"Leave it for {words}, then serve."
    found = first_duration(text)
    assert (text[found.start : found.end], found.minutes) == (words, (least, most))


@pytest.mark.parametrize(
    "text",
    [
        "stirring every 15 minutes",
        "every 10 to 15 minutes",
        "in 30-second bursts",
        "make it 2 days ahead",
        "for the last 10 minutes",
        "after 5 minutes, turn it",
        "add a second layer",
        "bake for -5 minutes",
        "2 cups minced onion",
    ],
)
def test_other_times_are_no_length(text):
    assert first_duration(text) is None


@pytest.mark.parametrize("words", ["a few minutes", "20 minutes per pound", "0 minutes", "30 to 3 minutes"])
def test_vague_words_rates_and_nonsense_have_no_number(words):
    assert first_duration(f"cook for {words}").minutes is None


def test_vague_words_and_rates_still_give_an_estimate():
    assert first_duration("rest for several hours").roughly == 180
    assert first_duration("roast for 20 minutes per 500g").minutes_per_kilo == 40
