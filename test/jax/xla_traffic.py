"""The bytes that all devices receive in XLA's partitioned program, if each collective is a ring."""

import math
import re

COLLECTIVE = re.compile(
    r"= (.+?) (all-reduce|all-gather|reduce-scatter|all-to-all|collective-permute)\("
)


def bytes_of(types):
    return sum(
        math.prod(map(int, re.findall(r"\d+", dims))) * int(bits or 8) // 8
        for bits, dims in re.findall(r"(?:pred|[a-z]+(\d+))\[([\d,]*)\]", types)
    )


def group_size(line):
    if listed := re.search(r"replica_groups=\{\{([\d,]+)\}", line):
        return listed[1].count(",") + 1
    if iota := re.search(r"replica_groups=\[\d+,(\d+)\]", line):
        return int(iota[1])
    sizes, axes = re.search(r"replica_groups=mesh\[(.*?)\].*? \{(.*?)\}", line).groups()
    sizes = dict(re.findall(r"'(\w+)'=(\d+)", sizes))
    return math.prod(int(sizes[axis.strip("' ")]) for axis in axes.split(","))


def received(line, devices):
    found = COLLECTIVE.search(line)
    if not found:
        assert "channel_id" not in line, line
        return 0
    size, kind = bytes_of(found[1]), found[2]
    if kind == "collective-permute":
        pairs = re.findall(r"\{(\d+),(\d+)\}", line.partition("source_target_pairs")[2])
        return size * sum(source != target for source, target in pairs)
    group = group_size(line)
    passes = {"all-reduce": 2, "reduce-scatter": group}.get(kind, 1)
    return passes * size * (group - 1) * devices // group


def xla_bytes(function, arguments, devices):
    text = function.lower(*arguments).compile().as_text()
    bodies = dict(re.findall(r"^(ENTRY|%\S+) .*?\{\n(.*?)^\}", text, re.MULTILINE | re.DOTALL))

    def total(name):
        count = 0
        for line in bodies[name].splitlines():
            count += received(line, devices)
            for callee in re.findall(r"(?:body|calls|to_apply)=(%[\w.-]+)", line):
                inside = total(callee)
                if inside and " while(" in line:
                    inside *= int(re.search(r'"known_trip_count":\{"n":"(\d+)"', line)[1])
                count += inside
        return count

    return total("ENTRY")
