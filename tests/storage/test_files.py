import pytest

from messages.address import Address
from messages.outbound import Outbound
from messages.problems import Problem
from storage import outbox
from storage.files import IN_USE_SECONDS, FileStore, Folder, files


@pytest.fixture
def store(db, tmp_path):
    return FileStore(db, Folder(tmp_path / "files"), quota_mb=1000 / 2**20)


async def put(store, size, document=False, person="a:1"):
    return await store.put(bytes(size), "file", scope=person, person=person, document=document)


async def age(db, table):
    older = table.update().values(created_at=table.c.created_at - IN_USE_SECONDS - 1)
    await db.write(lambda connection: connection.execute(older))


@pytest.mark.parametrize(
    ("given", "kept"), [("a\r\nb\x01c\x7f.txt", "a b c .txt"), ("C:\\x/ნოტი 1.txt", "ნოტი 1.txt"), ("\x1b", "file")]
)
async def test_a_name_loses_its_folders_and_what_no_header_can_hold(store, given, kept):
    assert (await store.put(b"", given, scope="a:1", person="a:1")).name == kept


async def test_temporary_files_count_against_their_persons_quota(store):
    await put(store, 600)
    for document in (True, False):
        with pytest.raises(Problem, match="would pass"):
            await put(store, 600, document)
    await put(store, 600, person="a:2")
    assert len(list(store.contents.path.iterdir())) == 2


async def test_a_quota_full_of_documents_still_takes_a_small_voice_note(store):
    await put(store, 1000, document=True)
    await put(store, 90)
    with pytest.raises(Problem, match="would pass"):
        await put(store, 90)


async def test_the_oldest_temporary_files_make_room_and_documents_never_do(store, db):
    document, _, kept = await put(store, 300, document=True), await put(store, 300), await put(store, 300)
    await age(db, files)
    with pytest.raises(Problem, match="would pass"):
        await put(store, 800, document=True)
    new = await put(store, 300, document=True)
    assert {file.name for file in store.contents.path.iterdir()} == {document.id, kept.id, new.id}


async def test_a_file_that_waits_to_be_sent_does_not_make_room(store, db):
    file = await put(store, 900)
    await db.write(outbox.add, Outbound(Address("a", "1"), media=(file.media,)), "key", "a:1")
    await age(db, files)
    await age(db, outbox.outbox)
    with pytest.raises(Problem, match="would pass"):
        await put(store, 900)
