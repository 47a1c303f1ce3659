"""Small files that would take far more memory or time than they are worth."""

import gzip
import resource
import zipfile

import numpy as np
import pyarrow
import pyarrow.parquet
import pytest

MEMORY = 400 << 20


def packed(start, repeated, times, end=b""):
    """Writes a gzip file of several members, which is quick to make."""
    return lambda path: path.write_bytes(gzip.compress(start) + gzip.compress(repeated) * times + gzip.compress(end))


def archive_of_zeros(path):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for n in range(3):
            archive.writestr(f"{n}.png", bytes(100 << 20))


def vast_matrix(path):
    with path.open("wb") as file:
        np.lib.format.write_array_header_1_0(file, {"descr": "<f4", "fortran_order": True, "shape": (10**12, 100)})


def one_vast_list(path):
    zeros = pyarrow.array(np.zeros(20_000_000, "i1"))
    pyarrow.parquet.write_table(pyarrow.table({"vector": pyarrow.ListArray.from_arrays([0, len(zeros)], zeros)}), path)


def many_fields(path):
    path.write_text("{" + ",".join(f'"{n}":0' for n in range(3_000_000)) + "}")


FILES = {
    "bomb.csv.gz": (packed(b"text\n", (b"a" * 4095 + b"\n") * 256, 1000), "200 times"),
    "bomb.zip": (archive_of_zeros, "200 times"),
    "row.csv.gz": (packed(b"id,text\n1,", b"a" * (1 << 20), 40), "over 16 MiB"),
    "commas.csv.gz": (packed(b"id,text\n", b"," * 15_000_000 + b"a\n", 10), "over 65536 cells"),
    "nested.json.gz": (packed(b"[" * 100_000, b"]" * 100_000, 1), "recursion limit"),
    "zeros.json.gz": (packed(b"[", b"0," * 1_000_000, 50, b"0]"), "cannot be read"),
    "one-record.json.gz": (packed(b'{"a": [', b"0," * 1_000_000, 50, b'0], "b": 1}'), "values"),
    "zeros.jsonl.gz": (packed(b"[", b"0," * 1_000_000, 8, b"0]"), "values"),
    "fields.json": (many_fields, "columns"),
    "half-edges.edges.gz": (packed(b"1 2\n", b"1\n" * 1_000_000, 50), "cannot be read"),
    "vast.npy": (vast_matrix, "cut short"),
    "list.parquet": (one_vast_list, "200 times"),
}


@pytest.mark.parametrize("name", FILES)
def test_input_past_a_limit_is_refused_within_little_memory(embedded, name):
    make, cause = FILES[name]
    make(embedded.folder / name)

    def cap():
        resource.setrlimit(resource.RLIMIT_DATA, (MEMORY, MEMORY))

    done = embedded.run("ingest", name, "--corpus", "c", "--threads", "2", check=False, preexec_fn=cap)
    assert done.returncode == 1 and cause in done.stderr, done.stderr
    assert embedded.json("corpora", "list") == []
