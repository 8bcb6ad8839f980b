import gzip
import random
import tarfile
import zipfile

import pytest

from bot.importers import limits, read
from tests.importers.support import drain, json_lines, read_all, write, zipped


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.txt", random.Random(1).randbytes(2000), "not UTF-8"),
        ("a.txt", "hello there".encode("utf-16"), "not UTF-8"),
        ("a.txt", {"settings": {"tea": True}}, "not JSON that Myna knows"),
        ("a.txt", [{"message": "hi", "sender": "Ada"}], "not JSON that Myna knows"),
        ("a.txt", '{"guild": {"id"', "line 1: the JSON is cut off"),
        ("a.json", "Error 502", "not JSON that Myna knows"),
        ("a.json", "[" * 100_000, "nested too deeply"),
        ("a.csv", "user,message\nAda,hi\n", "no header with the columns author and text"),
        ("a.csv", "author,text,Text\nAda,hi,ho\n", "two columns are named text"),
        ("a.txt", "<!DOCTYPE html><p>Ada: hi", "export it as JSON"),
        ("a.txt", "=" * 62 + "\nGuild: House\nChannel: kitchen\n", "export it as JSON"),
        ("a.zip", zipped({"a.txt": "hello"})[:-30], "cut off or damaged"),
        ("a.zip", zipped({"cat.png": b"\x89PNG"}), "holds no export or text"),
        ("a.zip", zipped({"b.zip": zipped({"c.zip": zipped({"a.txt": "hi"})})}), "a zip inside 2 others"),
        ("a.zip", zipped({"deep/" * 40 + "a.txt": "hi"}), "folders over 32 deep"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_what_cannot_be_read_is_refused_and_never_becomes_a_persona(load, name, content, cause):
    result = load(name, content)
    assert result.messages == []
    assert name in result.error
    assert cause in result.error


@pytest.mark.parametrize("pack", [gzip.compress, lambda data: zipped({"a.txt": data})], ids=["gzip", "zip"])
def test_a_bomb_is_refused_before_anything_is_read(load, pack):
    result = load("bomb", pack(b"a\n" * limits.EXPANSION_GRACE))
    assert result.messages == []
    assert "unpacks to over" in result.error


def test_too_many_members(load, monkeypatch):
    monkeypatch.setattr(limits, "MEMBER_LIMIT", 2)
    assert "over 2 files" in load("a.zip", zipped({f"{n}.txt": "hi" for n in range(3)})).error


@pytest.mark.parametrize("start", ["first\n", '[{"message": "first"},\n{"message": "'])
def test_an_endless_entry_is_refused(load, start):
    result = load("a", start + "x" * (limits.RECORD_LIMIT + limits.MB))
    assert result.texts == ["first"]
    assert "line 2: one entry is over 16 MB" in result.error


def test_a_cut_off_gzip_keeps_its_whole_lines(load):
    packed = gzip.compress("".join(f"line {n} ends here\n" for n in range(1000)).encode())
    result = load("a.txt.gz", packed[: len(packed) // 2])
    assert len(result.texts) > 300
    assert result.texts == [f"line {n} ends here" for n in range(len(result.texts))]
    assert f"line {len(result.texts) + 1}: the archive is cut off" in result.error


def test_a_zip_with_a_password(tmp_path):
    with zipfile.ZipFile(tmp_path / "a.zip", "w") as archive:
        archive.writestr("a.txt", "hello")
        archive.getinfo("a.txt").flag_bits |= 1
    assert "password" in read_all(tmp_path / "a.zip")[0].error


def test_one_bad_file_does_not_lose_the_others(tmp_path):
    write(tmp_path, {"a.json": '{"gui', "b.zip": b"PK\3\4", "deep/c.txt": "kept"})
    results = read_all(tmp_path / "missing.txt", tmp_path)
    assert "missing.txt: no such file" in results[0].error
    assert sorted((r.texts, bool(r.error)) for r in results) == [([], True)] * 3 + [(["kept"], False)]


def test_clutter_and_links_to_folders_are_passed_over(tmp_path):
    clutter = ["cat.png", "README.txt", ".git/a.txt", "._a.txt", "general.json_Files/upload.txt"]
    write(tmp_path, dict.fromkeys(clutter, "clutter") | {"a.txt": "kept"})
    (tmp_path / "loop").symlink_to(tmp_path)
    assert [result.texts for result in read_all(tmp_path)] == [["kept"]]


@pytest.mark.parametrize("content", ["", "\ufeff", "author,text\n", "[]"])
def test_an_empty_export_is_no_error(load, content):
    assert load("a.csv", content)[1:] == ([], "")


def test_sources_can_be_read_in_any_order(tmp_path):
    write(tmp_path, {"a.zip": zipped({"a.txt": "one", "b.zip": zipped({"b.txt": "two"})})})
    assert [drain(source).texts for source in reversed(list(read([tmp_path])))] == [["two"], ["one"]]


def test_progress_rises_to_the_total(tmp_path):
    lines = json_lines(*({"author": "Ada", "text": f"line {n}"} for n in range(20_000)))
    write(tmp_path, {"a.jsonl": lines, "b.gz": gzip.compress(lines.encode())})
    calls = []
    read_all(tmp_path, progress=lambda *call: calls.append(call))
    total = sum(path.stat().st_size for path in tmp_path.iterdir())
    assert calls == sorted(calls)
    assert calls[0][0] < total / 4
    assert calls[-1] == (total, total)


def test_a_tar_archive_never_becomes_a_persona(tmp_path):
    write(tmp_path, {"chat.jsonl": json_lines(*[{"author": "Ada", "text": "hi"}] * 5000)})
    with tarfile.open(tmp_path / "a.tar.gz", "w:gz") as archive:
        archive.add(tmp_path / "chat.jsonl", "café.jsonl")
    [result] = read_all(tmp_path / "a.tar.gz")
    assert result.messages == []
    assert "unpack it" in result.error
