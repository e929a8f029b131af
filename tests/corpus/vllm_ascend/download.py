"""The operators of vllm-ascend and its copy of CATLASS, from its source distribution on PyPI, downloaded once."""

import hashlib
import subprocess
import sys
import tarfile

from workbench.toolchain.cache import built

REQUIREMENT = "vllm-ascend==0.23.0.post1"
SHA256 = "a3b9f4a5dd7aa50c37e03d1f35937c4ae5aeacc49b734cac74d59ce5757738e1"
_SOURCES = "vllm_ascend-0.23.0.post1/csrc"


def sources():
    return built("wheels", SHA256[:28], _download) / _SOURCES


def _download(folder):
    # pip would run the archive's setup.py, which needs CANN.
    command = [sys.executable, "-m", "unearth", "--no-binary", "--download", folder, REQUIREMENT]
    subprocess.run(command, stdout=subprocess.DEVNULL, check=True)
    (file,) = folder.glob("*.tar.gz")
    assert hashlib.sha256(file.read_bytes()).hexdigest() == SHA256, f"{file.name} is not the published file"
    with tarfile.open(file) as archive:
        for member in archive:
            if member.isfile() and member.name.startswith(_SOURCES) and _is_wanted(member.name):
                (folder / member.name).parent.mkdir(parents=True, exist_ok=True)
                (folder / member.name).write_bytes(archive.extractfile(member).read())
    file.unlink()


def _is_wanted(name):
    return "third_party" not in name or "third_party/catlass/" in name
