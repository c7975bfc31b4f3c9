"""Keeps includes pointing one way, and keeps I/O out of the code that must not have it."""

import graphlib
import re
import sys
from collections.abc import Iterator
from pathlib import Path

# A folder may include itself and those before it. A subfolder belongs to the layer that holds it.
LAYERS = """shm
    brokerd/base brokerd/events brokerd/options brokerd/wire brokerd/config brokerd/seam
    brokerd/metadata brokerd/controller brokerd/log brokerd/net brokerd/raft brokerd/context
    brokerd/replication brokerd/admin brokerd/coordinator brokerd/transactions
    brokerd/api brokerd/zookeeper brokerd/kraft brokerd/server brokerd/io brokerd/main.cpp
    lab/command lab/cluster lab/explain lab/actions lab/script lab/course
    lab/backends/sim lab/backends/process lab/backends/kafka
    lab/search lab/ui lab/classroom lab/app ctl tests""".split()

# Only these may name a back end. The others reach one through the interfaces in lab/cluster.
BACKEND_USERS = ("lab/backends/kafka/", "lab/search/", "lab/classroom/", "lab/app/", "tests/")

# These parts of lab/ have no process, thread or socket, so that they can be built for a browser.
PORTABLE = """lab/command/ lab/cluster/ lab/explain/ lab/actions/ lab/script/ lab/course/
    lab/backends/sim/ lab/search/random_faults. lab/search/seeded/ lab/ui/page/ lab/app/portable/
    lab/app/browser/ brokerd/io/common/""".split()

# The broker's logic may use only what computes. Anything else must come through brokerd/seam.
PURE_LIBRARIES = set(
    """algorithm array bit bitset cassert cctype cerrno charconv chrono cmath compare concepts
    cstddef cstdint cstdlib cstring deque functional iterator limits list map memory numeric
    optional queue ranges set span stdexcept string string_view tuple type_traits unordered_map
    unordered_set utility variant vector fmt/core.h fmt/format.h nlohmann/json.hpp isa-l/crc.h
    lz4frame.h snappy-c.h utf8proc.h zlib.h zstd.h CLI/App.hpp CLI/Config.hpp
    CLI/Formatter.hpp""".split()
)
# Portable code may also read and write files.
PORTABLE_LIBRARIES = PURE_LIBRARIES | set(
    """climits cstdio ctime exception filesystem initializer_list random sstream fmt/ranges.h
    fcntl.h iconv.h poll.h sys/file.h sys/stat.h unistd.h pugixml.hpp simdjson.h""".split()
)
# The registry's vocabulary. A broker that saw the faults or the board would be no model of Kafka.
PURE_SHM = {f"shm/{name}.h" for name in ("event_id", "host_crash", "lab_time", "tree", "znode")}
PORTABLE_SHM = PURE_SHM | {
    f"shm/{name}.h" for name in ("descriptor", "faults", "sessions", "silence", "watches")
}

SYSTEM_CLOCK = re.compile(r"\b(system|steady|high_resolution)_clock::now\b")
INCLUDE = re.compile(r'\s*#\s*include\s*([<"])([^>"]+)')


def layer_of(path: str) -> str | None:
    return next((layer for layer in LAYERS if f"{path}/".startswith(f"{layer}/")), None)


def is_logic(path: str) -> bool:
    return path.startswith("brokerd/") and not path.startswith(("brokerd/io/", "brokerd/main"))


def is_portable(path: str) -> bool:
    return is_logic(path) or path in PORTABLE_SHM or path.startswith(tuple(PORTABLE))


def library_objection(path: str, header: str) -> str | None:
    if is_logic(path) and header not in PURE_LIBRARIES:
        return f"broker logic must not use <{header}>; go through brokerd/seam"
    if is_portable(path) and header not in PORTABLE_LIBRARIES:
        return f"portable code must not use <{header}>; go through the interfaces in lab/cluster"
    return None


def header_objection(path: str, header: str) -> str | None:
    own, other = layer_of(path), layer_of(header)
    if own is None or other is None or ".." in header:
        return f"write {header} as a path from the project's root, in one of the layers"
    if LAYERS.index(other) > LAYERS.index(own):
        return f"{own}/ must not depend on {other}/"
    if other.startswith("lab/backends/") and other != own and not path.startswith(BACKEND_USERS):
        return f"{own}/ must not name a back end; go through the interfaces in lab/cluster"
    if is_logic(path) and not is_logic(header) and header not in PURE_SHM:
        return f"broker logic must not use {header}; go through brokerd/seam"
    if is_portable(path) and not is_portable(header):
        return f"portable code must not use {header}; go through the interfaces in lab/cluster"
    return None


def objections(root: Path) -> Iterator[str]:
    included_folders: dict[str, set[str]] = {}
    for top in ("shm", "brokerd", "lab", "ctl", "tests"):
        for file in sorted([*(root / top).rglob("*.h"), *(root / top).rglob("*.cpp")]):
            path = str(file.relative_to(root))
            folder = str(Path(path).parent)
            if layer_of(path) is None:
                yield f"{path}: its folder is in no layer; add it to LAYERS"
                continue
            for number, line in enumerate(file.read_text().splitlines(), 1):
                reason = None
                if is_logic(path) and SYSTEM_CLOCK.search(line):
                    reason = "broker logic must take the time from its Clock"
                elif is_portable(path) and "system_clock::now" in line:
                    reason = "the simulator has another date, so ask the LabClock"
                elif (include := INCLUDE.match(line)) and include[1] == "<":
                    reason = library_objection(path, include[2])
                elif include:
                    reason = header_objection(path, include[2])
                    included_folders.setdefault(folder, set()).add(str(Path(include[2]).parent))
                if reason:
                    yield f"{path}:{number}: {reason}"

    # Within a layer there is no fixed order, but there must be some order.
    try:
        graph = {folder: others - {folder} for folder, others in included_folders.items()}
        graphlib.TopologicalSorter(graph).prepare()
    except graphlib.CycleError as error:
        yield "these folders include each other: " + " <- ".join(error.args[1])


if __name__ == "__main__":
    sys.exit("\n".join(objections(Path(sys.argv[1] if len(sys.argv) > 1 else "."))) or 0)
