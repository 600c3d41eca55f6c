"""Time zones as people type them and read them. Inside the program a zone is always its IANA name."""

import difflib
import os
import re
import time
import unicodedata
from contextlib import suppress
from datetime import datetime
from typing import Annotated
from zoneinfo import ZoneInfo, available_timezones

from pydantic import AfterValidator

from messages.problems import Problem

OFFSET = r"(?:utc|gmt) ?[-+−] ?\d[\d:.]*"
_OFFSET = re.compile(r"(?:utc|gmt)?([-+−])(\d\d?)(?:[:.]?([0-5]\d))?")
_WHOLE_HOURS = re.compile(r"Etc/GMT([-+])(\d+)")
# For each offset that is not a whole hour, a place that uses it all year.
_PART_HOURS = {
    "-9:30": "Pacific/Marquesas", "+3:30": "Asia/Tehran", "+4:30": "Asia/Kabul", "+5:30": "Asia/Kolkata",
    "+5:45": "Asia/Kathmandu", "+6:30": "Asia/Yangon", "+8:45": "Australia/Eucla", "+9:30": "Australia/Darwin",
}  # fmt: skip
_NO_SUMMER_TIME = {"est": "America/New_York", "mst": "America/Denver or America/Phoenix"}
_UTC = ("utc", "gmt", "z", "etc/utc")


def zone_name(typed: str) -> str:
    """The IANA name for a zone name in any case, a city, or an offset such as UTC+3.

    Blocks, and raises `ValueError`.
    """
    letters = unicodedata.normalize("NFKD", typed.strip(" \t`'\"()."))
    wanted = "_".join("".join(one for one in letters if not unicodedata.combining(one)).lower().split())
    if wanted in _UTC:
        return "UTC"
    if offset := _OFFSET.fullmatch(wanted.replace("_", "")):
        return _at_offset(offset[1].replace("−", "-"), int(offset[2]), offset[3] or "00")
    if place := _NO_SUMMER_TIME.get(wanted):
        raise ValueError(f"the time zone {typed.strip()} has no summer time; name a place instead, such as {place}")
    if "/" in typed:  # an exact name needs no search
        with suppress(KeyError, ValueError, OSError):
            return ZoneInfo(typed).key
    zones = [one for one in available_timezones() if wanted in (one.lower(), one.lower().rpartition("/")[2])]
    if not zones or wanted in ("localtime", "factory"):
        [near] = difflib.get_close_matches(typed, available_timezones(), 1, 0.8) or ["Europe/Istanbul"]
        raise ValueError(f"{typed!r} is not a time zone; use a name such as {near}, or an offset such as UTC+3")
    return min(zones, key=lambda one: (one.lower() != wanted, not one.startswith(("US/", "Europe/")), one))


def read_zone(typed: str) -> str:
    """As `zone_name`, but raises `Problem`."""
    try:
        return zone_name(typed[:100])
    except ValueError as error:
        raise Problem(f"{error}.") from None


ZoneName = Annotated[str, AfterValidator(zone_name)]


def zone_label(name: str) -> str:
    """A zone's name for people. IANA's offsets have the opposite sign: Etc/GMT-3 is UTC+3."""
    if fixed := _WHOLE_HOURS.fullmatch(name):
        return f"UTC{'+' if fixed[1] == '-' else '-'}{fixed[2]}"
    return name


def host_zone() -> str:
    """This machine's zone, or its present offset where the machine has no name for it. Blocks."""
    if time.tzname == ("UTC", "UTC") and not time.timezone:  # as on most servers, which then need no search
        return "UTC"
    import tzlocal

    with suppress(LookupError, OSError, ValueError):
        found = tzlocal.get_localzone_name() or ""
        # tzlocal ignores a TZ that is a rule, such as <+03>-3, so its answer is checked against the real offset.
        if found and (os.environ.get("TZ") == found or f"{datetime.now(ZoneInfo(found)):%z}" == time.strftime("%z")):
            return zone_name(found)
    with suppress(ValueError):
        return zone_name(time.strftime("%z"))
    return "UTC"


def _at_offset(sign: str, hours: int, minutes: str) -> str:
    if minutes == "00" and hours <= (14 if sign == "+" else 12):
        return f"Etc/GMT{'-' if sign == '+' else '+'}{hours}" if hours else "UTC"
    if place := _PART_HOURS.get(offset := f"{sign}{hours}:{minutes}"):
        return place
    raise ValueError(f"no time zone is at UTC{offset} all year; use a name such as America/St_Johns")
