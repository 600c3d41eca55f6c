import pytest

from tests.upgrades.dumps import postgres_dump

TEXT = "it's\n\n---\n-- a dash\nSET x\n\\restrict y\n$$\n"


@pytest.mark.server
def test_a_dump_of_postgresql_keeps_stored_text_that_looks_like_its_own_lines(postgres):
    import psycopg

    with psycopg.connect(url := postgres.new_database()) as source:
        source.execute("CREATE FUNCTION one() RETURNS int LANGUAGE sql AS $$\n  -- it's one\nSELECT 1 $$")
        source.execute("CREATE TABLE texts (text text)")
        source.execute("INSERT INTO texts VALUES (%s)", [TEXT])
    with psycopg.connect(postgres.new_database()) as copy:
        copy.execute(dump := postgres_dump(url))
        assert copy.execute("SELECT * FROM public.texts").fetchall() == [(TEXT,)] and "-- Name:" not in dump
