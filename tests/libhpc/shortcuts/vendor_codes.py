"""vendor_codes.py VENDOR_DATA SHORTCUTS ENCODINGS: see vendor_codes.sh."""

import csv
import functools
import json
import math
import operator
import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Dict, Iterator, List, NamedTuple, Set

DATA, SHORTCUTS, ENCODINGS = map(Path, sys.argv[1:])
GENERIC_TYPES = (0, 1, 3)
REQUIRED = 2
LOADS = r"MEM_LOAD_(UOPS_)?RETIRED\."
FP = r"FP_(ARITH_(INST|OPS)|INST)_RETIRED\."
TOPDOWN = r"TOPDOWN_(RETIRING|BAD_SPECULATION|FE_BOUND|BE_BOUND)\.ALL(_P)?"
READS = r"UNC_M_(CAS_COUNT(_SCH.)?\.RD|RD_DATA)"
WRITES = r"UNC_M_(CAS_COUNT(_SCH.)?\.WR|WR_DATA)"

# Intel's names for the codes of a built-in name. A code may join the unit masks of several.
INTEL_NAMES = {
    "l1-accesses": r"MEM_(INST|UOPS)_RETIRED\.ALL_LOADS",
    "l1-misses": LOADS + "L1_MISS",
    "l2-accesses": LOADS + r"L1_MISS|L2_RQSTS\.(ALL_(DEMAND_DATA_RD|RFO|CODE_RD)|RFO_(HIT|MISS))",
    "l2-misses": LOADS + r"L2_MISS|L2_RQSTS\.(DEMAND_DATA_RD|RFO|CODE_RD)_MISS",
    "dram-loads": LOADS + r"(L3_MISS|DRAM_HIT)|MEM_LOAD_UOPS_(L3_MISS|MISC)_RETIRED\.(ALL|LOCAL_DRAM)",
    "tlb-walks": r"DTLB_LOAD_MISSES\.WALK_COMPLETED",
    "itlb-walks": r"ITLB_MISSES\.WALK_COMPLETED",
    "stalled-cycles": r"CYCLE_ACTIVITY\.(STALLS_TOTAL|CYCLES_NO_EXECUTE)|TOPDOWN_BE_BOUND\.ALL(_P)?",
    "precise-branch-misses": r"BR_MISP_RETIRED\.ALL_BRANCHES(_PEBS)?",
    "precise-tlb-walks": r"MEM_(INST|UOPS)_RETIRED\.STLB_MISS_LOADS",
    "fp-instructions": FP + ".*",
    "fp-operations": FP + r".*|FP_FLOPS_RETIRED\.ALL",
    "p-core-flops": FP + ".*",
    "p-core-fp-percent": FP + ".*",
    "e-core-flops": r"FP_FLOPS_RETIRED\.ALL",
    "p-core-l1-miss-ratio": LOADS + r"L1_MISS|MEM_INST_RETIRED\.ALL_LOADS",
    "p-core-l2-miss-ratio": r"L2_RQSTS\.(ALL_)?(DEMAND_DATA_RD|RFO|CODE_RD)(_MISS|_HIT)?",
    "retired-slots": r"TOPDOWN_RETIRING\.ALL(_P)?",
    "frontend-stalled-slots": r"TOPDOWN_FE_BOUND\.ALL(_P)?",
    "topdown-slots": TOPDOWN,
    "memory-read-bytes": READS,
    "memory-write-bytes": WRITES,
}
SMT_NAMES = {"topdown-smt-factor": r"CPU_CLK_(THREAD_)?UNHALTED\.(ONE_THREAD_ACTIVE|REF_XCLK)"}
CORE_PMUS = {"": "cpu", "Core": "cpu_core", "Atom": "cpu_atom", "LowPower_Atom": "cpu_lowpower"}
LIBPFM_TABLES = {
    **{"spr": "8F", "icx": "6A", "icl": "7E", "clx": "55-[5", "skx": "55-[0", "skl": "5E"},
    **{"bdw_ep": "4F", "bdw": "3D", "hsw_ep": "3F", "hsw": "3C"},
}

ARM_NAMES = {
    "fp-instructions": {"VFP_SPEC"},
    "fp-operations": {"FP_FIXED_OPS_SPEC", "FP_SCALE_OPS_SPEC"},
}
ARM_METRICS = {
    "retiring": "retiring",
    "bad-speculation": "bad_speculation",
    "frontend-bound": "frontend_bound",
    "backend-bound": "backend_bound",
    "memory-bound": "backend_bound * backend_mem_bound / 100",
    "core-bound": "backend_bound * backend_core_bound / 100",
}

faults: List[str] = []
checked: Set[int] = set()


class Encoding(NamedTuple):
    name: str
    event: str
    pmu: str
    type: int
    config: int
    config1: int
    precision: int
    formula: str


def encodings(files: Dict[str, str], mode: str, names: List[str], **env: str) -> List[Encoding]:
    """What the names open on a machine that has these files."""
    with tempfile.TemporaryDirectory() as root:
        for path, text in files.items():
            Path(root + path).parent.mkdir(parents=True, exist_ok=True)
            Path(root + path).write_text(text + "\n")
        output = subprocess.check_output([ENCODINGS, root, mode, *names], env={**os.environ, **env})
    rows = (line.split("\t") for line in output.decode().splitlines())
    return [Encoding(*row[:3], *map(int, row[3:7]), row[7]) for row in rows]


def pmu_files(name: str, files: Dict[str, str]) -> Dict[str, str]:
    return {f"/sys/bus/event_source/devices/{name}/{path}": text for path, text in files.items()}


def number(event: dict, field: str) -> int:
    return int(event.get(field, "0").split(",")[0] or "0", 0)


def intel_config(event: dict) -> int:
    shifts = {"EventCode": 0, "UMask": 8, "EdgeDetect": 18, "AnyThread": 21, "Invert": 23, "CounterMask": 24}
    return sum(number(event, field) << shift for field, shift in {**shifts, "UMaskExt": 40}.items())


@functools.lru_cache(maxsize=None)
def intel_events(path: str) -> List[dict]:
    return json.loads((DATA / f"intel{path}").read_text())["Events"]


def intel_models() -> Dict[str, Dict[str, str]]:
    """For each model whose files are there, the file of each PMU."""
    models: Dict[str, Dict[str, str]] = {}
    with open(DATA / "intel/mapfile.csv", newline="") as mapfile:
        for row in csv.DictReader(mapfile):
            if row["EventType"] in ("core", "hybridcore", "uncore") and (DATA / f"intel{row['Filename']}").exists():
                pmu = "uncore_imc" if row["EventType"] == "uncore" else CORE_PMUS[row["Core Role Name"]]
                models.setdefault(row["Family-model"], {})[pmu] = row["Filename"]
    return models


def intel_machine(model: str, pmus: List[str]) -> Dict[str, str]:
    """Its sysfs names no event, so that every code comes from libhpc. Its two CPUs share a core."""
    _, family, code, *stepping = model.split("-")
    files = {
        "/proc/cpuinfo": f"vendor_id\t: GenuineIntel\ncpu family\t: {family}\nmodel\t\t: {int(code, 16)}\n"
        f"stepping\t: {stepping[0][1] if stepping else 0}",
        "/sys/devices/system/cpu/online": "0-1",
        **{f"/sys/devices/system/cpu/cpu{cpu}/topology/thread_siblings_list": "0-1" for cpu in (0, 1)},
    }
    for index, pmu in enumerate(pmus):
        cpus = {"uncore_imc": {"cpumask": "0"}, "cpu": {}}.get(pmu, {"cpus": str(index)})
        pmu_type = 4 if pmu in ("cpu", "cpu_core") else 10 + index
        formats = {"format/event": "config:0-7", "format/umask": "config:8-15"}
        files.update(pmu_files(pmu, {"type": str(pmu_type), **formats, **cpus}))
    return files


def check_intel_code(model: str, ours: Encoding, events: List[dict], pattern: str) -> None:
    parts = [
        event
        for event in events
        if re.fullmatch(pattern, event["EventName"])
        and intel_config(event) | (ours.config & 0xFF00) == ours.config
    ]
    parts = [event for event in parts if intel_config(event) == ours.config] or parts
    precision = {number(event, "PEBS") or number(event, "Precise") for event in parts}
    if functools.reduce(operator.or_, map(intel_config, parts), 0) != ours.config:
        faults.append(f"{model}: {ours.name} on {ours.pmu} is {ours.config:#x}, which is not {pattern}")
    elif (ours.precision and 0 in precision) or (REQUIRED in precision and ours.precision != REQUIRED):
        faults.append(f"{model}: {ours.name} on {ours.pmu} has the wrong precision")
    checked.add(ours.config)


def check_intel(model: str, files: Dict[str, str]) -> None:
    names = {**INTEL_NAMES, **(SMT_NAMES if re.search("/(HS|BD|SK|CL)", str(files)) else {})}
    for ours in encodings(intel_machine(model, list(files)), "shortcuts", list(names)):
        if ours.type not in GENERIC_TYPES:
            check_intel_code(model, ours, intel_events(files[ours.pmu]), names[ours.name])


def is_comparable(event: dict) -> bool:
    """A fixed counter has no real code, and offcore events have a choice of two."""
    return "Fixed" not in event["Counter"] and "," not in event["EventCode"] + event["UMask"]


def check_libpfm(table: str, model: str, path: str) -> None:
    events = {event["EventName"]: event for event in intel_events(path) if is_comparable(event)}
    found = encodings(intel_machine(model, ["cpu"]), "events", list(events), LIBPFM_FORCE_PMU=table)
    print(f"libpfm's {table} knows {len(found)} of Intel's {len(events)} names")
    for ours in found:
        theirs = intel_config(events[ours.name]), number(events[ours.name], "MSRValue")
        if (ours.config, ours.config1) != theirs:
            faults.append(
                f"{table}: {ours.name} is {ours.config:#x}/{ours.config1:#x}, not {theirs[0]:#x}/{theirs[1]:#x}"
            )


def arm_machine(product: dict, codes: Dict[str, int]) -> Dict[str, str]:
    events = {f"events/{name.lower()}": f"event={code:#06x}" for name, code in codes.items() if code < 0x40}
    return {
        "/proc/cpuinfo": f"CPU implementer\t: 0x41\nCPU variant\t: {product['major_revision']}\n"
        f"CPU part\t: {product['part_num']}\nCPU revision\t: {product['minor_revision']}",
        "/proc/sys/abi/sve_default_vector_length": "16",
        **pmu_files("armv8_pmuv3_0", {"type": "8", "cpus": "0", "format/event": "config:0-15", **events}),
    }


def check_arm(path: Path) -> None:
    """Both sides' formulas must give the same from counts that are all different."""
    theirs = json.loads(path.read_text())
    codes = {name: int(event["code"], 16) for name, event in theirs["events"].items()}
    counts = {name: 1000 + code * 7919 % 9973 for name, code in codes.items()}
    names = {code: name for name, code in codes.items()}
    found = encodings(arm_machine(theirs["product_configuration"], codes), "shortcuts", [*ARM_NAMES, *ARM_METRICS])
    checked.update(ours.config for ours in found)
    for ours in found:
        if ours.name in ARM_NAMES and names.get(ours.config) not in ARM_NAMES[ours.name]:
            faults.append(f"{path.name}: {ours.name} opens {ours.config:#x}")
    for name, formula in ARM_METRICS.items():
        metrics = re.findall("[a-z_]+", formula)
        if not all(metric in theirs["metrics"] for metric in metrics):
            continue
        expected = eval(formula, {metric: eval(theirs["metrics"][metric]["formula"], counts) for metric in metrics})
        inputs = {e.event: counts[names[e.config] if e.type else "CPU_CYCLES"] for e in found if e.name == name}
        text = next((ours.formula for ours in found if ours.name == name), "0")
        value = eval(re.sub("{(.*?)}", lambda match: str(inputs[match[1]]), text))
        if not math.isclose(value, expected):
            faults.append(f"{path.name}: {name} = {text} gives {value}, not {expected}")


def built_in_codes() -> Iterator[int]:
    for name in ("intel.txt", "arm.txt", "memory.txt"):
        text = re.sub("#.*", "", (SHORTCUTS / name).read_text())
        yield from (int(code, 16) for code in re.findall(r"\br([a-f]*[0-9][0-9a-f]*)\b", text))
        for event, umask in re.findall(r"uncore_imc/event=(\w+)(?:,umask=(\w+))?", text):
            yield int(event, 0) | int(umask or "0", 0) << 8


def main() -> None:
    models = intel_models()
    for model, files in models.items():
        check_intel(model, files)
        if "cpu_core" in files:
            check_intel(model, {"cpu_core": files["cpu_core"]})
    for table, code in LIBPFM_TABLES.items():
        for model in (model for model in models if model.startswith(f"GenuineIntel-6-{code}")):
            check_libpfm(table, model, models[model]["cpu"])
    for path in sorted(DATA.glob("arm/*.json")):
        check_arm(path)
    faults.extend(f"no vendor's file confirms {code:#x}" for code in set(built_in_codes()) - checked)
    print(f"{len(checked)} codes on {len(models)} Intel models and the Arm cores")
    sys.exit("\n".join(faults) or None)


main()
