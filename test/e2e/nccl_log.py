"""The stand-in's log of calls, which STANDIN_LOG=log turns on."""

import collections

Call = collections.namedtuple("Call", "name fields")


def read_log(dist, rank=0):
    lines = (line.split() for line in (dist.folder / f"log.{rank}").read_text().splitlines())
    return [Call(name, dict(field.split("=") for field in fields)) for name, *fields in lines]


def calls_named(dist, name, rank=0):
    return [call.fields for call in read_log(dist, rank) if call.name == name]
