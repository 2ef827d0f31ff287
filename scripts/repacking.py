"""Lay a Windows wheel out so that Blender can remove and install it while its libraries are loaded.

Windows cannot delete a loaded library. So when an add-on is disabled or updated, Blender renames each folder of its
wheels that still holds one, and deletes those at the next start. But it lists a `NAME.libs` folder twice. The second
rename fails, and Blender then marks the original name for deletion, which is where the fresh copy goes when the add-on
is enabled again. A wheel without that folder is safe.
"""

import base64
import csv
import hashlib
import io
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

# ctypes looks for a library's dependencies in the library's own folder.
OLD_FOLDER, NEW_FOLDER = "llvmlite.libs/", "llvmlite/binding/"


def repack(wheel: Path, target: Path) -> None:
    """Write a copy that has the C++ runtime beside llvmlite.dll. Only the list of files gets other contents.

    The version stays, too. Given another one, an update makes Blender unpack it over the loaded library, which fails.
    """
    with ZipFile(wheel) as source:
        members = [member for member in source.infolist() if not member.is_dir()]
        files = {member.filename.replace(OLD_FOLDER, NEW_FOLDER): source.read(member) for member in members}
    record = next(path for path in files if path.endswith(".dist-info/RECORD"))
    del files[record]
    files[record] = _record(files, record)
    with ZipFile(target, "w") as archive:
        for path, content in files.items():
            # A ZipInfo has a fixed date, so that every build gives the same bytes.
            archive.writestr(ZipInfo(path), content, ZIP_DEFLATED)


def _record(files: dict[str, bytes], own_path: str) -> bytes:
    """Return a wheel's list of its files, with their hashes and sizes."""
    text = io.StringIO()
    table = csv.writer(text, lineterminator="\n")
    for path, content in files.items():
        digest = base64.urlsafe_b64encode(hashlib.sha256(content).digest()).decode().rstrip("=")
        table.writerow((path, f"sha256={digest}", len(content)))
    table.writerow((own_path, "", ""))
    return text.getvalue().encode()
