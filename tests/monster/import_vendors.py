"""import_vendors.py PLAN_NAMES FOLDER: imports every chip, and checks the result.

FOLDER has Intel's perfmon files in intel/, Arm's telemetry files in arm/ and, optionally, Linux's
tools/perf/pmu-events/arch in linux/. Encodings and values are worked out here from the files, with
the layout of the registers in the vendors' manuals and Python's own evaluation of the formulas.
"""

import csv
import json
import math
import os
import re
import subprocess
import sys
from dataclasses import dataclass, field
from itertools import zip_longest
from pathlib import Path
from typing import Any, Callable, Dict, Iterable, List, Optional, Tuple

Record = Dict[str, Any]
Encoding = Tuple[int, int]  # config and config1

SECONDS, TSC_HZ, SOCKETS, CORES, THREADS, BOXES = 2, 2.4e9, 2, 4, 2, 3

# The kernel's format/ files, for the newest model that has each PMU.
INTEL_CORE = dict(event="0-7", umask="8-15,40-47", edge="18", any="21", inv="23", cmask="24-31",
                  eq="36", offcore_rsp="1:0-63", ldlat="1:0-15", frontend="1:0-23")
INTEL_BOX = dict(event="0-7", umask="8-15,32-63", edge="18", tid_en="19", inv="23", thresh="24-31")
INTEL_BOXES = {
    "cbox": dict(INTEL_BOX, filter_tid="1:0-5", filter_opc="1:52-60"),
    "iio": dict(INTEL_BOX, umask="8-15", ch_mask="36-47", fc_mask="48-50"),
    "arb": dict(event="0-7", umask="8-15", edge="18", inv="23", cmask="24-28"),
}
BOX_OF_UNIT = {"CBO": "cbox", "SBO": "sbox", "QPI LL": "qpi", "UPI LL": "upi", "NCU": "clock",
               "HAC_CBO": "hac_cbox"}
AMD = {
    "cpu": dict(event="0-7,32-35", umask="8-15", edge="18", inv="23", cmask="24-31"),
    "amd_l3": dict(event="0-7", umask="8-15", enallslices="46", enallcores="47", sliceid="48-50",
                   threadmask="56-57"),
    "amd_df": dict(event="0-7,32-37", umask="8-15,24-27"),
    "amd_umc_0": dict(event="0-7", rdwrmask="8-9"),
}
TOPDOWN = dict(zip(
    "RETIRING BAD_SPECULATION FRONTEND_BOUND BACKEND_BOUND HEAVY_OPERATIONS BRANCH_MISPREDICTS "
    "FETCH_LATENCY MEMORY_BOUND".split(),
    "retiring bad-spec fe-bound be-bound heavy-ops br-mispredict fetch-lat mem-bound".split()))
# By a fixed counter's made-up unit mask, the code that the kernel takes for it.
FIXED = {1: 0xC0, 2: 0x3C, 5: 0x73, 6: 0x19C, 7: 0x2C2}


@dataclass
class Chip:
    """A stand-in machine, and what the files say should come of the import."""

    id: str
    pmus: List[str] = field(default_factory=list)
    events: Dict[str, str] = field(default_factory=dict)  # as plan_names prints the encoding
    metrics: Dict[str, Optional[float]] = field(default_factory=dict)  # None: not worked out here

    def put(self, path: str, text: str) -> None:
        file = Path(self.id, path)
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(text + "\n")

    def add_pmu(self, name: str, formats: Dict[str, str], files: Dict[str, str]) -> None:
        if name in self.pmus:
            return
        self.pmus.append(name)
        files = dict(files, type=str(4 if name in ("cpu", "cpu_core") else 10 + len(self.pmus)))
        for term, bits in formats.items():
            files[f"format/{term}"] = "config" + (bits if ":" in bits else f":{bits}")
        for path, text in files.items():
            self.put(f"sys/bus/event_source/devices/{name}/{path}", text)

    def add_cpus(self, cpuinfo: str) -> None:
        self.put("proc/cpuinfo", cpuinfo)
        self.put("sys/devices/system/cpu/online", f"0-{CORES * THREADS - 1}")
        for cpu in range(CORES * THREADS):
            at, first = f"sys/devices/system/cpu/cpu{cpu}/topology", cpu - cpu % THREADS
            self.put(f"{at}/physical_package_id", str(cpu * SOCKETS // (CORES * THREADS)))
            self.put(f"{at}/thread_siblings_list", f"{first}-{first + THREADS - 1}")

    def add_x86_cpus(self, vendor: str) -> None:
        family, model, stepping = (int(part, 16) for part in self.id.split("-")[1:])
        self.add_cpus(f"vendor_id\t: {vendor}\ncpu family\t: {family}\nmodel\t\t: {model}\n"
                      f"model name\t: Stand-in @ 2.40GHz\nstepping\t: {stepping}")


def load(path: Path) -> Any:
    return json.loads(path.read_text(encoding="utf-8"))


def number(record: Record, key: str) -> int:
    return int(record.get(key, "0").split(",")[0], 0)


def count_of(encoding: Encoding, mode: str = "") -> float:
    return 1000 + (encoding[0] % 9973 * 7919 + encoding[1] % 9973 * 31 + ord(mode or "\0")) % 9973


def evaluate(formula: str, value_of: Callable[[str], float]) -> Optional[float]:
    """None if it needs a name for which value_of raises KeyError."""
    functions = dict(min=min, max=max, d_ratio=lambda a, b: a / b if b else 0, value_of=value_of)
    text = re.sub(r"(?<![\w.])[A-Za-z#][\w.@\\,=]*@|(?<![\w.])[A-Za-z#][\w.]*", lambda word: (
        word[0] if word[0] in ("if", "else", *functions) else f"value_of({word[0]!r})"), formula)
    try:
        return eval(text.replace("> =", ">="), {"__builtins__": {}}, functions)
    except ZeroDivisionError:
        return math.nan
    except (KeyError, TypeError):
        return None


def own_name(name: str) -> str:
    return name if re.search("[_.]", name) else f"vendor_{name}"


def intel_encoding(event: Record) -> Encoding:
    code, mask = number(event, "EventCode"), number(event, "UMask")
    fixed = event["Counter"].startswith("Fixed") and "PREC_DIST" not in event["EventName"]
    config = FIXED[mask] if fixed and mask in FIXED else code | mask << 8
    for key, bit in dict(EdgeDetect=18, AnyThread=21, Invert=23, CounterMask=24, Equal=36,
                         UMaskExt=40).items():
        config |= number(event, key) << bit
    return config, number(event, "MSRValue") if number(event, "MSRIndex") else 0


def box_encoding(event: Record) -> Encoding:
    if event["Counter"] == "FIXED":
        return 0xFF, 0
    ports = number(event, "PortMask") << 36 | number(event, "FCMask") << 48
    config = ports or number(event, "UMaskExt") << 32
    for key, bit in dict(EventCode=0, UMask=8, ExtSel=21, CounterMask=24).items():
        config |= number(event, key) << bit
    return config, number(event, "FILTER_VALUE") << 32


def counters_of(event: Record) -> int:
    listed = event.get("CounterHTOff", event["Counter"])
    return 0 if "Fixed" in listed else sum(1 << int(counter) for counter in listed.split(","))


def add_intel_core(chip: Chip, pmu: str, events: List[Record]) -> None:
    files = {"cpus": {"cpu_core": "0-3", "cpu_atom": "4-5", "cpu_lowpower": "6-7"}.get(pmu, "0-7")}
    if any(event["EventName"] == "TOPDOWN.SLOTS" for event in events):
        files["events/slots"] = "event=0,umask=4"
        for i, name in enumerate(TOPDOWN.values()):
            files[f"events/topdown-{name}"] = f"event=0,umask={0x80 + i}"
    chip.add_pmu(pmu, INTEL_CORE, files)
    widest = max(map(counters_of, events))
    for event in events:
        name = re.sub(":request=|:response=", ".", event["EventName"])
        required = (number(event, "PEBS") == 2 or number(event, "CollectPEBSRecord") == 3
                    or number(event, "MSRIndex") == 0x3F6)
        precision = 2 if required else number(event, "PEBS") or number(event, "Precise")
        counters = 0 if counters_of(event) == widest else counters_of(event)
        chip.events[f"{pmu}/{name}/"] = "%s:%x:%x::%d:%x" % (
            pmu, *intel_encoding(event), precision, counters)


def intel_count(name: str, events: Dict[str, Record], latencies: Record) -> float:
    name, *modifiers = name.split(":")
    if name.startswith("PERF_METRICS."):
        return count_of(((0x80 + list(TOPDOWN).index(name.split(".")[1])) << 8, 0))
    if name == "TSC":
        return count_of((0, 0))
    if modifiers == ["retire_latency"]:
        return latencies[name]["MEAN"] if name in latencies else -1
    event, mode, boxes, extra = dict(events[name]), "", BOXES, (0, 0)
    keys = {"c": "CounterMask", "e": "EdgeDetect", "i": "Invert", "eq": "Equal", "u": "UMask",
            "ocr_msr_val=": "MSRValue", "filter1=": "FILTER_VALUE"}
    for modifier in modifiers:
        key, value = re.fullmatch(r"(.*?)((?:0x\w+|\d+)?)", modifier).groups()
        if key in keys:
            event[keys[key]] = value
        elif key == "opc=":
            extra = extra[0], extra[1] | int(value, 0) << 52
        elif key == "tid=":
            extra = 1 << 19, extra[1] | int(value, 0)
        mode = {"sup": "k", "user": "u"}.get(key.lower(), mode)
        boxes = 1 if key == "one_unit" else boxes
    if "Unit" not in event:
        return count_of(intel_encoding(event), mode)
    config, config1 = box_encoding(event)
    return (1 if event["Unit"] == "NCU" else boxes) * count_of((config | extra[0], config1 | extra[1]))


def intel_value(metric: Record, events: Dict[str, Record], latencies: Record) -> Optional[float]:
    constants = {
        "HYPERTHREADING_ON": 1, "THREADS_PER_CORE": THREADS, "SOCKET_COUNT": SOCKETS, "20": 20,
        "CORES_PER_SOCKET": CORES / SOCKETS, "CHAS_PER_SOCKET": BOXES,
        "DURATIONTIMEINSECONDS": SECONDS, "DURATIONTIMEINMILLISECONDS": 1000 * SECONDS,
        "SYSTEM_TSC_FREQ": TSC_HZ * (SECONDS if metric["Category"] == "TMA" else 1),
        "system.sockets[0].cpus.count * system.socket_count": CORES * THREADS}
    names = {item["Alias"]: item["Name"] for item in metric["Events"] + metric["Constants"]}

    def value_of(alias: str) -> float:
        name = names.get(alias, alias)
        return constants[name] if name in constants else intel_count(name, events, latencies)

    return evaluate(metric["Formula"], value_of)


def intel_chip(folder: Path, chip: Chip, rows: List[List[str]]) -> Chip:
    chip.add_x86_cpus("GenuineIntel")
    chip.add_pmu("msr", dict(event="0-63"), {"events/tsc": "event=0"})
    events: Dict[str, Record] = {}
    files: Dict[str, Record] = {"metrics": {"Metrics": []}, "retire latency": {"Data": {}}}
    for _, _, path, kind, _, _, role in rows:
        if kind in (*files, "core", "hybridcore", "uncore"):
            files[kind] = load(folder / path[1:])
        if kind in ("core", "hybridcore"):
            pmu = {"Core": "cpu_core", "Atom": "cpu_atom", "LowPower_Atom": "cpu_lowpower"}
            add_intel_core(chip, pmu.get(role, "cpu"), files[kind]["Events"])
        if kind in ("core", "uncore") or (kind, role) == ("hybridcore", "Core"):
            events.update((event["EventName"], event) for event in files[kind]["Events"])
    for unit in {event["Unit"] for event in events.values() if "Unit" in event}:
        box = BOX_OF_UNIT.get(unit, unit.lower())
        for suffix in [""] if box == "clock" else [f"_{i}" for i in range(BOXES)]:
            chip.add_pmu(f"uncore_{box}{suffix}", INTEL_BOXES.get(box, INTEL_BOX), {"cpumask": "0"})
    for metric in files["metrics"]["Metrics"]:
        name = ("tma_" if metric["Category"] == "TMA" else "") + metric["MetricName"]
        chip.metrics[own_name(name)] = intel_value(metric, events, files["retire latency"]["Data"])
    return chip


def intel_chips(folder: Path) -> Iterable[Chip]:
    """One model for each set of files."""
    models: Dict[str, List[List[str]]] = {}
    for row in list(csv.reader((folder / "mapfile.csv").read_text().splitlines()))[1:]:
        models.setdefault(row[0], []).append(row)
    seen = set()
    for model, rows in models.items():
        paths = frozenset(row[2] for row in rows)
        if (folder / rows[0][2][1:]).exists() and paths not in seen:
            seen.add(paths)
            _, family, code, stepping = (model + "-[1]").split("-")[:4]
            yield intel_chip(folder, Chip(f"intel-{int(family):x}-{int(code, 16):02x}-{stepping[1]}"), rows)


def arm_chip(file: Record) -> Chip:
    product = file["product_configuration"]
    part, major, minor = product["part_num"], product["major_revision"], product["minor_revision"]
    chip = Chip(f"arm-41-{part[2:]}-r{major}p{minor}")
    chip.add_cpus(f"CPU implementer\t: 0x41\nCPU variant\t: {major}\nCPU part\t: {part}\n"
                  f"CPU revision\t: {minor}")
    codes = {name: int(event["code"], 0) for name, event in file["events"].items()}
    chip.add_pmu("armv8_pmuv3_0", dict(event="0-15"), {"cpus": "0-7", **{
        f"events/{name.lower()}": f"event={code}" for name, code in codes.items() if code < 0x40}})
    for name, code in codes.items():
        chip.events[own_name(name)] = f"armv8_pmuv3_0:{code:x}:0::0:0"
    for name, metric in file["metrics"].items():
        chip.metrics[own_name(name)] = evaluate(metric["formula"], lambda e: count_of((codes[e], 0)))
    return chip


def amd_config(event: Record) -> int:
    code, mask = number(event, "EventCode"), number(event, "UMask")
    config = code & 0xFF | code >> 8 << 32 | (mask & 0xFF) << 8 | mask >> 8 << 24
    for key, bit in dict(RdWrMask=8, EnAllSlices=46, EnAllCores=47, SliceId=48, ThreadMask=56).items():
        config |= number(event, key) << bit
    return config


def amd_chip(folder: Path, chip: Chip) -> Chip:
    chip.add_x86_cpus("AuthenticAMD")
    for pmu, formats in AMD.items():
        chip.add_pmu(pmu, formats, {} if pmu == "cpu" else {"cpumask": "0"})
    records = [record for path in sorted(folder.glob("*.json")) for record in load(path)]
    events = {record["EventName"]: record for record in records if "EventName" in record}
    metrics: Dict[str, Record] = {}
    for record in filter(lambda record: "MetricName" in record, records):
        metrics[record["MetricName"] + "_2" * (record["MetricName"] in metrics)] = record

    def value_of(name: str) -> Any:
        with_mask = re.fullmatch(r"cpu@(.*)\\,cmask\\=(\w+)@", name)
        if with_mask:
            return count_of((amd_config(events[with_mask[1]]) | int(with_mask[2], 0) << 24, 0))
        if name in events:
            return count_of((amd_config(events[name]), 0))
        if name in metrics:
            return evaluate(metrics[name]["MetricExpr"], value_of)
        return {"duration_time": SECONDS, "instructions": count_of((1, 0))}[name]

    for name, event in events.items():
        pmu = {"L3PMC": "amd_l3", "DFPMC": "amd_df", "UMCPMC": "amd_umc_0"}.get(event.get("Unit"), "cpu")
        chip.events[name] = f"{pmu}:{amd_config(event):x}:0::0:0"
    for name, metric in metrics.items():
        scale = float(re.match(r"[\d.]+(e-?\d+)?", metric.get("ScaleUnit", "1"))[0])
        chip.metrics[own_name(name) + "_metric" * (name in events)] = evaluate(
            f"{scale} * ({metric['MetricExpr']})", value_of)
    return chip


def plan(program: str, chip: Chip, lines: List[str]) -> List[List[str]]:
    output = subprocess.run([program, chip.id], input="".join(f"{line}\n" for line in lines),
                            stdout=subprocess.PIPE, universal_newlines=True, check=True).stdout
    return [line.split("\t")[1:] for line in output.splitlines()]


def plan_all(program: str, chip: Chip, names: List[str], size: int) -> List[str]:
    """A result for each name. They go in lists, so that the import is read seldom."""
    lists = [names[i:i + size] for i in range(0, len(names), size)]
    results = []
    for part, fields in zip(lists, plan(program, chip, [",".join(part) for part in lists])):
        results += {"error": [f"error: {fields[1]}"] * len(part), "value": fields[1].split(),
                    "event": fields[1::2]}[fields[0]]
    return results


def apart(events: List[str], chip: Chip) -> List[List[str]]:
    """Lists with no two names for one encoding, which would share a counter and its attributes."""
    twins: Dict[str, List[str]] = {}
    for name in events:
        twins.setdefault(chip.events[name].split("::")[0], []).append(name)
    return [list(filter(None, part)) for part in zip_longest(*twins.values())]


def is_right(text: str, expected: Optional[float]) -> bool:
    if text.startswith("error") or expected is None:
        return False
    return math.isclose(float(text), expected, rel_tol=1e-9, abs_tol=1e-9) or (
        math.isnan(expected) and math.isnan(float(text)))


def check(program: str, folder: Path, chip: Chip) -> bool:
    """Whatever the report does not name must be right, and that must be nearly everything."""
    report = subprocess.run(["monster", "import", str(folder), "--cpu", chip.id], check=True,
                            stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, universal_newlines=True)
    left_out = {name.lower() for name in re.findall(r"Left out the \w+ (\S+):", report.stdout)}
    events = [name for name in chip.events if name.rstrip("/").split("/")[-1].lower() not in left_out]
    metrics = [name for name in chip.metrics if name.lower() not in left_out]
    wrong: List[Tuple[str, str, Any]] = [
        (name, got, chip.events[name]) for part in apart(events, chip)
        for name, got in zip(part, plan_all(program, chip, part, 200)) if got != chip.events[name]]
    wrong += [(name, got, chip.metrics[name])
              for name, got in zip(metrics, plan_all(program, chip, metrics, 16))
              if not is_right(got, chip.metrics[name])]
    text = Path(os.environ["XDG_CONFIG_HOME"], "libhpc/imported", chip.id).read_text(encoding="utf-8")
    levels = re.findall(r"^set (tma_L\d_group)", text, re.MULTILINE)
    wrong += [(name, got[1], "a plan") for name, got in zip(levels, plan(program, chip, levels))
              if got[0] == "error"]
    print(f"{chip.id}: {len(events)} of {len(chip.events)} events, {len(metrics)} of "
          f"{len(chip.metrics)} metrics, {len(wrong)} wrong")
    for name, got, expected in wrong[:5]:
        print(f"    {name} gave {got}, not {expected}")
    return not wrong and len(events) >= 0.98 * len(chip.events) > 0 and len(metrics) >= 0.9 * len(chip.metrics)


def main(program: str, top: Path) -> int:
    chips = [(top / "intel", chip) for chip in intel_chips(top / "intel")]
    chips += [(top / "arm", arm_chip(load(path))) for path in sorted(top.glob("arm/*.json"))]
    for name, cpu in ("amdzen4", "amd-19-11-1"), ("amdzen5", "amd-1a-02-1"):
        if (top / "linux").exists():
            chips.append((top / "linux", amd_chip(top / "linux/x86" / name, Chip(cpu))))
    results = [check(program, folder, chip) for folder, chip in chips]
    return 0 if results and all(results) else 1


if __name__ == "__main__":
    sys.exit(main(sys.argv[1], Path(sys.argv[2])))
