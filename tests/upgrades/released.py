"""Puts in place what `record.py` saved of a release, as if that release had been killed a few minutes ago."""

import base64
import json
import re
import sqlite3
import time
import zipfile
from contextlib import closing
from datetime import UTC, datetime, timedelta
from pathlib import Path

from sqlalchemy import inspect

from storage.engines import SQLITE_FILE, engine_as_it_is
from tests.upgrades.scenario import WAIT_SECONDS

FORMATS = sorted(folder.name for folder in Path(__file__).parent.glob("[0-9][0-9][0-9][0-9]"))
YEAR_SECONDS = 365 * 24 * 3600


class Released:
    def __init__(self, version, database):
        folder = Path(__file__).with_name(version)
        self.kept = json.loads((folder / f"{database}.json").read_text())
        self._seconds = int(time.time()) - self.kept["at"] - WAIT_SECONDS
        self.dump = self._later((folder / f"{database}.sql").read_text())
        self.posts = json.loads(self._later(json.dumps(self.kept["posts"])))
        self.files = {name: base64.b64decode(text) for name, text in self.kept["files"].items()}

    def _later(self, text):
        """Moves every time, or else the questions and unsent replies would have expired."""

        def number(found):
            near = abs(int(found[0]) - self.kept["at"]) < YEAR_SECONDS
            return str(int(found[0]) + self._seconds * near)

        def stamp(found):
            return str(datetime.fromisoformat(found[0]) + timedelta(seconds=self._seconds))

        text = re.sub(r"(?<![\w.])\d{10}(?!\w)", number, text)
        text = re.sub(r"(?<=')\d{4}-\d\d-\d\d(?=')", str(datetime.now(UTC).date()), text)
        return re.sub(r"(?<=')\d{4}-\d\d-\d\d \d\d:\d\d:\d\d", stamp, text)

    def place(self, data_dir, url=None):
        data_dir.mkdir(mode=0o700, parents=True)
        if url:
            import psycopg

            with psycopg.connect(url) as connection:
                connection.execute(self.dump)
            return
        with closing(sqlite3.connect(data_dir / SQLITE_FILE)) as database:
            database.executescript(self.dump)
            database.execute("PRAGMA journal_mode=WAL")
        (data_dir / "files").mkdir()
        for name, content in self.files.items():
            (data_dir / name).write_bytes(content)

    def back_up(self, archive):
        """The recording checked that the release's backup held exactly its SQLite database and these files."""
        self.place(folder := archive.with_suffix(""))
        with zipfile.ZipFile(archive, "w") as zipped:
            for name in (*self.files, SQLITE_FILE):
                zipped.write(folder / name, name)


def contents(data_dir, url):
    """Every table's rows, by their keys."""
    found, engine = {}, engine_as_it_is(data_dir, url)
    with engine.connect() as connection:
        for (_, name), key in inspect(connection).get_multi_pk_constraint().items():
            rows = connection.exec_driver_sql(f"SELECT * FROM {name}").mappings()
            found[name] = {tuple(map(row.get, key["constrained_columns"] or row)): dict(row) for row in rows}
    engine.dispose()
    return found
