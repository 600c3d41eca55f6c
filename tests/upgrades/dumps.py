"""A database as the SQL that makes it again."""

import re
import sqlite3
import subprocess
from contextlib import closing

from storage.migrate import all_tables
from tests.postgres import programs

_QUOTED = r"'[^']*'|(?P<tag>\$\w*\$)(?s:.*?)(?P=tag)"  # a text or a function's body, whose lines all stay
_NOT_DATA = r"^(?:--|\\(?:un)?restrict|SET (?!check_function)).*\n|^\n"


def sqlite_dump(file):
    with closing(sqlite3.connect(file)) as database:
        empty = [name for name in all_tables().tables if not database.execute(f"SELECT * FROM {name}").fetchone()]
        assert not empty, f"the recording must put something in {empty}"
        # The keyword index is in its shadow tables. Its own rows would be empty.
        text = "".join(f"{one}\n" for one in database.iterdump() if not one.startswith('INSERT INTO "keywords" '))
    return re.sub(r"\b\d\.\d+e\+09\b", lambda time: repr(float(time[0])), text)


def postgres_dump(url):
    command = [programs() / "pg_dump", "--inserts", "--no-owner", "--no-comments", url]
    text = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    return re.sub(f"({_QUOTED})|{_NOT_DATA}", lambda found: found[1] or "", text, flags=re.MULTILINE)
