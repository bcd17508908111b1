"""Numbers as they are typed on the command line."""

import re
from decimal import Decimal

from analyzer.support.errors import InputError
from analyzer.support.numbers import parse_number


def parse_rounds(text: str) -> int:
    grouped = re.fullmatch(r"[1-9][0-9]{0,2}([,._ '][0-9]{3})+", text.strip())
    number = parse_number(re.sub("[^0-9]", "", text) if grouped else text.replace("_", ""))
    if number is None or number != int(number):
        raise InputError(f"--rounds {text} is not a count. Write it as 1000000 or 1e6.")
    return int(number)


def parse_share(text: str, option: str) -> float:
    """A number, which may be written as a percentage."""
    number = parse_number(text.strip().removesuffix("%"))
    if number is None or abs(number) > Decimal("1e15"):
        raise InputError(f"{option} {text} is not a usable number. Write it as 0.25 or 25%.")
    return float(number / 100 if "%" in text else number)


def parse_false_alarm_rate(text: str) -> float:
    rate = parse_share(text, "--false-alarm-rate")
    if not 1e-12 <= rate <= 0.5:
        raise InputError(f"--false-alarm-rate is {text}. Give 1e-12 to 0.5, such as 0.01 or 1%.")
    return rate
