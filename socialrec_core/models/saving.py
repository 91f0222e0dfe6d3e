"""Model files: NumPy's ``.npz`` with no pickle in it, written and read the same way for every model.

The archive holds ``socialrec_format``, the version; ``model``, a JSON tree of the model's attributes;
``checksum``, the SHA-256 of that tree; and the arrays, each named by a digest of its content. So equal
arrays are stored once, and any damage shows before a number is used.
"""

import hashlib
import io
import json
import os
import uuid
import zipfile
import zlib
from dataclasses import replace
from pathlib import Path
from typing import IO, Any

import numpy as np
from scipy.sparse import csr_array

from socialrec_core.data.dataset import Dataset, Origin
from socialrec_core.data.ids import Ids
from socialrec_core.errors import DataError, SocialrecError
from socialrec_core.models.method import methods
from socialrec_core.models.scoring import Model
from socialrec_core.models.storable import CLASSES, attributes, stored_name

FORMAT = 1
LARGEST_BYTES = 4 * 2**30
# `save` does not compress. A file that someone has zipped again unpacks to a few times its size.
_MOST_EXPANSION = 20
# What reading a broken archive, array, JSON text or tree can raise.
_DAMAGE = (
    zipfile.BadZipFile,
    zlib.error,
    ArithmeticError,
    AttributeError,
    EOFError,
    LookupError,
    MemoryError,
    OSError,
    RuntimeError,
    TypeError,
    ValueError,
)


def _digest(array: np.ndarray) -> str:
    digest = hashlib.sha256(f"{array.dtype.str} {array.shape}".encode())
    digest.update(np.ascontiguousarray(array).data)
    return digest.hexdigest()[:24]


def _bytes(text: str) -> np.ndarray:
    return np.frombuffer(text.encode(), np.uint8)


class _Writer:
    """Turns a value into JSON, in which a list ``[kind, …]`` stands for anything but a plain value."""

    def __init__(self) -> None:
        self.arrays: dict[str, np.ndarray] = {}

    def tree(self, value: Any, name: str) -> Any:
        if isinstance(value, np.generic):
            value = value.item()
        if value is None or isinstance(value, bool | int | float | str):
            return value
        if isinstance(value, np.ndarray) and not value.dtype.hasobject:
            self.arrays[key := _digest(value)] = value
            return ["array", key]
        if isinstance(value, csr_array):
            ones = value.dtype == np.float64 and (value.data == 1).all()
            parts = None if ones else value.data, value.indices, value.indptr, tuple(value.shape)
            return ["csr", *(self.tree(each, name) for each in parts)]
        if isinstance(value, Ids):
            texts = value.labels.tolist(), None if value.names.equals(value.labels) else value.names.tolist()
            return ["ids", self.tree(_bytes(json.dumps(texts)), name)]
        if type(value) in (list, tuple):
            return [type(value).__name__, *(self.tree(each, name) for each in value)]
        if type(value) is dict:
            return ["dict", *(self.tree(pair, name) for pair in value.items())]
        if isinstance(value, Dataset):
            # No model may read the held-out parts, and paths and notes say nothing about scores.
            value = replace(value, given={}, planted={}, notes=(), origin=Origin())
        if CLASSES.get(stored_name(type(value))) is not type(value):
            raise SocialrecError(
                f"This model cannot be saved, because {name} holds a {type(value).__name__}. A model file "
                "holds only numbers, text, arrays, CSR matrices and objects of classes marked @storable."
            )
        state = value.__getstate__() if isinstance(value, Model) else attributes(value)
        fields = {key: self.tree(each, f"its attribute {key!r}") for key, each in state.items()}
        return ["object", stored_name(type(value)), fields]


class _Reader:
    """The reverse of `_Writer`."""

    def __init__(self, archive: zipfile.ZipFile, name: str) -> None:
        self.archive, self.name = archive, name
        self.arrays: dict[str, np.ndarray] = {}

    def member(self, key: str) -> np.ndarray:
        with self.archive.open(f"{key}.npy") as stream:
            return np.lib.format.read_array(stream, allow_pickle=False)

    def checked(self, key: str, digest: str) -> np.ndarray:
        if key not in self.arrays:
            self.arrays[key] = self.member(key)
            if _digest(self.arrays[key]) != digest:
                raise ValueError("a checksum does not match")
        return self.arrays[key]

    def value(self, tree: Any) -> Any:
        match tree:
            case None | bool() | int() | float() | str():
                return tree
            case ["array", str(key)]:
                return self.checked(key, key)
            case ["csr", *parts]:
                data, indices, indptr, shape = map(self.value, parts)
                matrix = csr_array((np.ones(len(indices)) if data is None else data, indices, indptr), shape)
                matrix.check_format(full_check=True)
                return matrix
            case ["ids", texts]:
                return Ids(*json.loads(self.value(texts).tobytes()))
            case ["list" | "tuple" | "dict" as kind, *parts]:
                return {"list": list, "tuple": tuple, "dict": dict}[kind](map(self.value, parts))
            case ["object", str(name), dict(fields)]:
                if name not in CLASSES:
                    raise DataError(
                        f"{self.name} holds a model of the unknown class {name}. If it came from a plug-in, "
                        "load that first, with sr.register or --plugin."
                    )
                made: Any = object.__new__(CLASSES[name])
                vars(made).update({key: self.value(each) for key, each in fields.items()})
                return made
        raise ValueError("it holds a value of an unknown kind")


def _write(model: Model, stream: IO[bytes]) -> None:
    writer = _Writer()
    tree = _bytes(json.dumps(writer.tree(model, "it")))
    if sum(each.nbytes for each in writer.arrays.values()) > LARGEST_BYTES:
        raise DataError(f"This model is over the limit of {LARGEST_BYTES / 2**30:g} GB for a model file.")
    head = {"socialrec_format": np.array(FORMAT), "model": tree, "checksum": np.array(_digest(tree))}
    members: dict[str, Any] = head | writer.arrays
    np.savez(stream, **members)


def check_savable(model: Model) -> None:
    """Raise what saving would, if the model holds something that a file cannot."""
    _Writer().tree(model, "it")


def model_bytes(model: Model) -> bytes:
    """What `save_model` would write."""
    stream = io.BytesIO()
    _write(model, stream)
    return stream.getvalue()


def save_model(model: Model, path: str | os.PathLike[str]) -> None:
    """Write beside `path` and then rename, so that a failure leaves any earlier file as it was."""
    target = Path(path).expanduser()
    partial = target.parent / f".{uuid.uuid4().hex}.partial"
    try:
        with partial.open("xb") as stream:
            _write(model, stream)
            stream.flush()
            os.fsync(stream.fileno())
        partial.replace(target)
    except OSError as error:
        raise DataError(f"The model could not be saved to {target}: {error.strerror or error}.") from error
    finally:
        if partial.exists():
            partial.unlink()


def _read(stream: IO[bytes], name: str) -> Model:
    size = os.fstat(stream.fileno()).st_size
    if size > LARGEST_BYTES:
        raise DataError(f"{name} is too large: the limit for a model file is {LARGEST_BYTES / 2**30:g} GB.")
    with zipfile.ZipFile(stream) as archive:
        unpacked = sum(member.file_size for member in archive.infolist())
        if unpacked > min(LARGEST_BYTES, _MOST_EXPANSION * size):
            raise DataError(f"{name} is too large: it unpacks to {unpacked:,} bytes, unlike a model file.")
        if "socialrec_format.npy" not in archive.namelist():
            raise DataError(f"{name} is not a model file. Those are written by model.save.")
        reader = _Reader(archive, name)
        if (version := int(reader.member("socialrec_format"))) != FORMAT:
            raise DataError(
                f"{name} has format version {version}, and this release reads version {FORMAT}. "
                "Upgrade socialrec to open it."
            )
        tree = reader.checked("model", str(reader.member("checksum")))
        model = reader.value(json.loads(tree.tobytes()))
    if not isinstance(model, Model):
        raise ValueError("it holds no model")
    return model


def load_model(path: str | os.PathLike[str]) -> Model:
    """Read a model that `Model.save` wrote. It needs no dataset, and gives the same scores as before.

    The file holds arrays and text but no code, and loading it runs none. A plug-in's model loads once the
    plug-in has been registered.

    Raises `DataError` if the file is missing, damaged, over 4 GB or from a newer release.

    Example::

        sr.fit("social-ease", sr.load("films")).save("films.npz")
        sr.load_model("films.npz").recommend_all(n=5)
    """
    methods()  # Imports the built-in models, whose classes the file may name.
    source = Path(path).expanduser()
    try:
        stream = source.open("rb")
    except OSError as error:
        raise DataError(f"The model file {source} cannot be opened: {error.strerror}.") from error
    with stream:
        try:
            return _read(stream, source.name)
        except SocialrecError:
            raise
        except _DAMAGE as error:
            raise DataError(
                f"{source.name} is damaged, or is not a model file ({str(error)[:100]}). "
                "Copy or save the model again."
            ) from error
